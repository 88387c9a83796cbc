"""A cross-validation that is repeated with other folds, so that its score does not hang on one draw of them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.evaluation.intervals import Resampled
from hearwhy.model.model import Decisions
from hearwhy.results.records import Record, rounded
from hearwhy.training.folds import repeat_seeds
from hearwhy.training.metrics import all_metrics, mean_of_known
from hearwhy.training.splits import Splits

Figures = Callable[[Decisions, Array], dict[str, Resampled]]  # of some decisions, under these resamples


@dataclass(frozen=True, eq=False)
class Repeats:
    """Each repeat's decisions on the same recordings.

    The mean of linear heads is a linear head again, so theirs are averaged and then scored. The mean of trained
    networks is an ensemble, which would flatter the one network that is saved. So their scores are averaged instead.
    """

    singles: Sequence[Decisions]
    averages_decisions: bool = False

    @cached_property
    def decisions(self) -> Decisions:
        """Those that are reported for each recording."""
        return _averaged(self.singles) if self.averages_decisions and len(self.singles) > 1 else self.singles[0]

    def resampled(self, figures: Figures, counts: Array) -> dict[str, Resampled]:
        """The repeats take turns at the resamples, so that an interval includes the spread between them."""
        repeats = len(self.singles)
        if repeats == 1:
            return figures(self.decisions, counts)
        values: dict[str, Array] = defaultdict(lambda: np.full(len(counts), np.nan))
        single_values = defaultdict(list)
        for repeat, decisions in enumerate(self.singles):
            turns = np.arange(1 + repeat, len(counts), repeats)
            for name, each in figures(decisions, counts[[0, *turns]]).items():
                single_values[name].append(each.values[0])
                values[name][turns] = each.values[1:]
        pooled = {}
        for name, each in figures(self.decisions, counts[:1]).items():
            values[name][0] = (
                each.values[0] if self.averages_decisions else mean_of_known(np.array(single_values[name]))
            )
            pooled[name] = replace(each, values=values[name])
        return pooled


class Spread(Record, frozen=True):
    """One metric in each repeat."""

    mean: float
    sd: float
    values: list[float]


class RepeatScores(Record, frozen=True):
    """Repeat i has the folds of a study with `seeds[i]` and no repeats."""

    seeds: list[int]
    averages_decisions: bool
    metrics: dict[str, Spread]


def score_repeats(splits: Splits, repeats: Repeats) -> RepeatScores | None:
    if len(repeats.singles) == 1:
        return None
    each_once = np.ones((1, len(splits.truth)))
    singles = [all_metrics(splits.outcome, each_once, splits.truth, each.scores) for each in repeats.singles]
    metrics = {}
    for name in singles[0]:
        values = np.concatenate([each[name] for each in singles])
        if np.isfinite(values).all():
            spread = rounded(values.std(ddof=1))
            metrics[name] = Spread(mean=rounded(values.mean()), sd=spread, values=list(map(rounded, values)))
    seeds = repeat_seeds(splits.seed, len(singles))
    return RepeatScores(seeds=seeds, averages_decisions=repeats.averages_decisions, metrics=metrics)


def _averaged(singles: Sequence[Decisions]) -> Decisions:
    """Scores and intervals are means. What is either so or not goes by the majority."""
    scores = np.mean([each.scores for each in singles], axis=0)
    plausible = np.mean([each.plausible for each in singles], axis=0)
    if not singles[0].is_number:
        plausible = (plausible >= 0.5) | (scores == scores.max(axis=1, keepdims=True))
    unfamiliar = np.mean([each.unfamiliar for each in singles], axis=0) > 0.5
    peer_scores = mean_of_known(np.stack([each.peer_scores for each in singles], axis=-1))
    peer_scores[np.mean([each.has_peers for each in singles], axis=0) < 0.5] = np.nan
    return Decisions(scores, plausible, unfamiliar, peer_scores)
