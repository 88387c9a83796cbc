"""The model's score with a confound held fixed: each recording is compared only with others that are like it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.evaluation.cues import Cue
from hearwhy.evaluation.intervals import Resampled, effective_speakers
from hearwhy.results.anonymity import is_group
from hearwhy.results.records import Estimate, Record, rounded
from hearwhy.training.metrics import mean_of_known, ratio
from hearwhy.training.splits import Splits

AGE_WITHIN_YEARS = 2.0
OTHERS_WITHIN_SD = 0.2
BLOCK = 1000
WIDEST = 0.7  # an interval of the AUC that is wider says nothing


class Matched(Record, frozen=True):
    """`auc` is 0.5 if the confound is all that the model knows. `unmatched` is the same measure over all pairs."""

    on: tuple[str, ...]
    auc: Estimate
    unmatched: float
    recordings: int


@dataclass(frozen=True, eq=False)
class MatchedAuc:
    """`recordings` had a match with a lower label. `is_of_groups` if both they and their matches are a group's."""

    resampled: Resampled
    recordings: int
    is_of_groups: bool

    @property
    def can_compare(self) -> bool:
        if not self.is_of_groups:
            return False
        auc = self.resampled.estimate
        return auc.high - auc.low <= WIDEST


def matched(splits: Splits, scores: Array, cues: Sequence[Cue]) -> Matched | None:
    """None if so few speakers have a match that nothing can be compared."""
    found = matched_auc(splits, scores, cues, splits.resamples)
    if not found.can_compare:
        return None
    auc = found.resampled.estimate
    unmatched = matched_auc(splits, scores, (), splits.resamples[:1]).resampled.values[0]
    return Matched(on=tuple(c.title for c in cues), auc=auc, unmatched=rounded(unmatched), recordings=found.recordings)


def matched_auc(splits: Splits, scores: Array, cues: Sequence[Cue], counts: Array) -> MatchedAuc:
    """The share of its matches with a lower label that a recording outscores, averaged over those that have any.

    For two classes, that is each patient against the matching controls. More classes are each taken against the
    rest.
    """
    outcome = splits.outcome
    truth = splits.truth
    if outcome.is_number:
        contrasts = [(truth, scores[:, 0])]
    elif outcome.kind == "ordered":
        contrasts = [(truth, scores @ np.arange(len(outcome.classes)))]
    else:
        about = [outcome.index(outcome.positive or "")] if len(outcome.classes) == 2 else range(len(outcome.classes))
        contrasts = [((truth == index).astype(int), scores[:, index]) for index in about]
    results = [_concordance(level, score, cues, counts.astype(np.float32)) for level, score in contrasts]
    aucs, cases, loads = zip(*results, strict=True)
    higher = splits.groups[np.concatenate(cases)]
    load = np.sum(loads, axis=0)
    # Many patients who all match the same control tell little more than one would.
    speakers = min(effective_speakers(higher), effective_speakers(splits.groups, load))
    return MatchedAuc(
        resampled=Resampled(mean_of_known(np.stack(aucs, axis=1)), speakers),
        recordings=len(higher),
        is_of_groups=is_group(higher) and is_group(splits.groups[load > 0]),
    )


def _concordance(level: Array, score: Array, cues: Sequence[Cue], counts: Array) -> tuple[Array, Array, Array]:
    """Also gives the rows that had a match, and how much of the comparison each row bore as a match."""
    cases = np.flatnonzero(level > level.min())
    others = np.flatnonzero(level < level.max())
    total = np.zeros(len(counts))
    weight = np.zeros(len(counts))
    found = []
    load = np.zeros(len(level))
    for rows in np.array_split(cases, len(cases) // BLOCK + 1):
        pairs = level[rows, None] > level[others]
        for cue in cues:
            pairs &= _alike(cue, rows, others)
        wins = pairs * (1 + np.sign(score[rows, None] - score[others], dtype=np.float32)) / 2
        share = ratio(counts[:, others] @ wins.T, counts[:, others] @ pairs.T.astype(np.float32))
        total += np.nansum(counts[:, rows] * share, axis=1)
        weight += (counts[:, rows] * ~np.isnan(share)).sum(axis=1)
        found.append(rows[pairs.any(axis=1)])
        load[others] += (1 / pairs.sum(axis=1).clip(min=1)) @ pairs
    return ratio(total, weight), np.concatenate(found), load


def _alike(cue: Cue, rows: Array, others: Array) -> Array:
    first = cue.values[rows, None]
    second = cue.values[others]
    if cue.is_text:
        return np.asarray((first == second) & (first != ""))
    within = AGE_WITHIN_YEARS if cue.name == "age" else OTHERS_WITHIN_SD * np.nanstd(cue.values)
    return np.asarray(np.abs(first - second) <= within)
