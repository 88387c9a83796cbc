"""What the model listens to across a corpus, from a sample of recordings that it had not heard."""

from collections.abc import Sequence

import numpy as np

from hearwhy.attribution.faithfulness import Faithfulness, mean_scores
from hearwhy.core.audio import Array
from hearwhy.core.stft import RATE
from hearwhy.evaluation.intervals import SHARE, mean_of_speakers
from hearwhy.evaluation.phone_relevance import CorpusUnits, corpus_units
from hearwhy.inference.explanation import Explained
from hearwhy.model.masking import BAND_EDGES_HZ
from hearwhy.model.model import Decisions
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.records import Estimate, Record, rounded
from hearwhy.training.splits import Splits

PROFILED = 16  # recordings in all, or five for each class where that is more
PROFILED_WITH_PHONES = 60
MOST_CLASSES = 20
SHOWN = 6


class Profile(Record, frozen=True):
    """Each band's mean share of a map, whose absolute values add up to 1."""

    target: str
    speakers: int
    relevance: list[float]


class MapAgreement(Record, frozen=True):
    """Between two folds' maps of the same `recordings`: the mean correlation, and how many top regions meet."""

    recordings: int
    correlation: float
    same_region: int


class CorpusRelevance(Record, frozen=True):
    """`faithfulness` is the mean over the `tested` recordings."""

    method: str
    band_edges_hz: list[int]
    profiles: list[Profile]
    faithfulness: Faithfulness | None
    tested: int
    spread: Estimate | None
    units: CorpusUnits | None
    agreement: MapAgreement | None = None


def sample_rows(
    splits: Splits, decisions: Decisions, profiled: int = PROFILED
) -> tuple[list[int], list[int], list[int]]:
    """Recordings to show (right ones from each class in turn, then a mistake), further ones, and all the right ones."""
    truth = splits.truth
    predicted = decisions.predicted
    if splits.outcome.is_number:
        middle = truth.mean()
        truth = truth >= middle
        predicted = predicted >= middle
    order = np.random.default_rng(splits.seed).permutation(len(truth))
    classes = np.unique(truth)[:MOST_CLASSES]
    per_class = max(SMALLEST_GROUP, profiled // len(classes))
    columns = []
    for label in classes:
        is_right = (truth[order] == label) & (predicted[order] == label)
        columns.append(_one_per_speaker(order[is_right], splits)[:per_class])
    right = [int(column[turn]) for turn in range(per_class) for column in columns if turn < len(column)]
    wrong = order[truth[order] != predicted[order]][:1].tolist()
    shown = right[: SHOWN - len(wrong)]
    return shown + wrong, right[len(shown) :], right


def sample_speakers(splits: Splits, most: int) -> list[int]:
    """One recording each of up to this many speakers, whatever was predicted for them."""
    order = np.random.default_rng(splits.seed).permutation(len(splits.truth))
    return list(_one_per_speaker(order, splits)[:most].tolist())


def corpus_relevance(right: Sequence[Explained], shown: Sequence[Explained], shown_speakers: int) -> CorpusRelevance:
    """`right` are recordings that were predicted rightly, of different speakers within a target."""
    profiles = []
    for target in sorted({each.explanation.target for each in right}):
        bands = [_by_band(each) for each in right if each.explanation.target == target]
        if len(bands) >= SMALLEST_GROUP and right[0].attribution and right[0].attribution.axes[0].unit == "Hz":
            profiles.append(
                Profile(target=target, speakers=len(bands), relevance=list(map(rounded, np.mean(bands, axis=0))))
            )
    tests = [each.explanation.faithfulness for each in shown if each.explanation.faithfulness]
    overall = None
    if len(tests) >= SMALLEST_GROUP and shown_speakers >= SMALLEST_GROUP:
        random = mean_scores([test.random for test in tests])
        loudness = mean_scores([test.loudness for test in tests])
        overall = Faithfulness.of(mean_scores(tests), random, loudness)
    explanations = [each.explanation for each in right]
    spreads = np.array([each.spread for each in explanations if each.spread is not None])
    spread = None
    if len(spreads) >= SMALLEST_GROUP:
        spread = mean_of_speakers(spreads, 0, SHARE)
    aligned = [(each.target, each.alignment) for each in explanations if each.alignment and not each.empty]
    return CorpusRelevance(
        method=shown[0].explanation.method,
        band_edges_hz=[*BAND_EDGES_HZ, RATE // 2],
        profiles=profiles,
        faithfulness=overall,
        tested=len(tests),
        spread=spread,
        units=corpus_units(aligned, 0),
    )


def map_agreement(own: Sequence[Explained], others: Sequence[Explained]) -> MapAgreement | None:
    correlations = []
    same_region = 0
    for first, second in zip(own, others, strict=True):
        if (
            first.relevance is None
            or second.relevance is None
            or not (first.relevance.std() and second.relevance.std())
        ):
            continue
        correlations.append(np.corrcoef(first.relevance.ravel(), second.relevance.ravel())[0, 1])
        tops = [each.explanation.regions[0] for each in (first, second) if each.explanation.regions]
        same_region += len(tops) == 2 and tops[0].meets(tops[1])
    if len(correlations) < SMALLEST_GROUP:
        return None
    return MapAgreement(
        recordings=len(correlations), correlation=rounded(np.mean(correlations)), same_region=same_region
    )


def _one_per_speaker(rows: Array, splits: Splits) -> Array:
    _, firsts = np.unique(splits.groups[rows], return_index=True)
    return rows[np.sort(firsts)]


def _by_band(explained: Explained) -> Array:
    assert explained.attribution
    values = explained.attribution.values
    rows, _ = explained.attribution.axes
    band_of_row = np.digitize(rows.centres, BAND_EDGES_HZ) - 1
    shares = values.sum(axis=1) / (np.abs(values).sum() or 1)
    return np.bincount(band_of_row, weights=shares, minlength=len(BAND_EDGES_HZ))
