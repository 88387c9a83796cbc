"""How well a set of decisions agrees with the labels."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.evaluation.intervals import Resampled, effective_speakers, estimates, resampled_metrics
from hearwhy.evaluation.protocol.repeats import Repeats
from hearwhy.model.model import Decisions
from hearwhy.results.anonymity import is_group, neighbourhoods
from hearwhy.results.records import DIGITS, Estimate, Record, rounded
from hearwhy.training import metrics

CURVE_GRID = np.linspace(0, 1, 101)
BINS = 10


class ClassScore(Record, frozen=True):
    """`roc` is the hit rate at false-alarm rates of 0, 0.01, ... 1, and `pr` the precision at those recalls."""

    name: str
    metrics: dict[str, Estimate]
    roc: list[float]
    pr: list[float]


class Bin(Record, frozen=True):
    """A group of recordings: what the model said on average, and what was so."""

    predicted: float
    observed: float
    low: float
    high: float
    recordings: int


class Reliability(Record, frozen=True):
    """`error` is the expected calibration error. `coverage` is how often the 90% set or interval held the truth."""

    error: float | None
    coverage: Estimate
    uncertain: float
    unfamiliar: float
    bins: list[Bin]


class Scores(Record, frozen=True):
    """`confusion` counts recordings, with a row for each true class.

    `peer_metrics` are of the decision among people of the same age and sex, over the `peer_recordings` that have one.
    `shows_peers` says that each class is a group among those, so that their figures may be shared.
    """

    recordings: int
    speakers: int
    metrics: dict[str, Estimate]
    speaker_metrics: dict[str, Estimate]
    peer_metrics: dict[str, Estimate]
    peer_recordings: int
    shows_peers: bool
    per_class: list[ClassScore]
    confusion: list[list[int]]
    reliability: Reliability

    @property
    def headline(self) -> Estimate:
        return self.metrics["uar" if "uar" in self.metrics else "spearman"]

    @property
    def has_small_class(self) -> bool:
        """Then the figures of the other classes, or the accuracy, would give away that one's beside the UAR."""
        return len(self.per_class) < sum(map(any, self.confusion))


def score(outcome: Outcome, truth: Array, decisions: Decisions, speakers: Array, resamples: Array) -> Scores:
    return score_repeated(outcome, truth, Repeats([decisions]), speakers, resamples)


def score_repeated(outcome: Outcome, truth: Array, repeats: Repeats, speakers: Array, resamples: Array) -> Scores:
    decisions = repeats.decisions
    classes = len(outcome.classes)
    matrix = metrics.confusion(resamples[:1], truth, decisions.predicted, classes) if classes else np.zeros((1, 0, 0))
    has_peers = decisions.has_peers

    def over_repeats(figures: Callable[..., dict[str, Resampled]]) -> dict[str, Estimate]:
        return estimates(repeats.resampled(partial(figures, outcome, truth, speakers), resamples))

    return Scores(
        recordings=len(truth),
        speakers=len(np.unique(speakers)),
        metrics=over_repeats(_per_recording),
        speaker_metrics=over_repeats(_per_speaker),
        peer_metrics=over_repeats(_among_peers),
        peer_recordings=int(has_peers.sum()),
        shows_peers=all(is_group(speakers[has_peers & (truth == index)]) for index in np.unique(truth)),
        per_class=[
            _class_score(name, truth == index, decisions.scores[:, index], over_repeats(partial(_of_class, index)))
            for index, name in enumerate(outcome.classes)
            if is_group(speakers[truth == index])
        ],
        confusion=matrix[0].astype(int).tolist(),
        reliability=_reliability(truth, decisions, speakers, resamples),
    )


def _per_recording(
    outcome: Outcome, truth: Array, speakers: Array, decisions: Decisions, resamples: Array
) -> dict[str, Resampled]:
    return resampled_metrics(outcome, resamples, truth, decisions.scores, speakers)


def _among_peers(
    outcome: Outcome, truth: Array, speakers: Array, decisions: Decisions, resamples: Array
) -> dict[str, Resampled]:
    rows = decisions.has_peers
    if not rows.any():
        return {}
    return resampled_metrics(outcome, resamples[:, rows], truth[rows], decisions.peer_scores[rows], speakers[rows])


def _per_speaker(
    outcome: Outcome, truth: Array, speakers: Array, decisions: Decisions, resamples: Array
) -> dict[str, Resampled]:
    """Scores are averaged over each speaker's recordings of one label: some people occur in several classes."""
    pairs = np.stack([np.unique(speakers, return_inverse=True)[1], truth], axis=1)
    _, first, unit = np.unique(pairs, axis=0, return_index=True, return_inverse=True)
    means = metrics.totals(decisions.scores.T, unit, len(first)).T / np.bincount(unit)[:, None]
    return resampled_metrics(outcome, resamples[:, first], truth[first], means, speakers[first])


def _of_class(
    index: int, outcome: Outcome, truth: Array, speakers: Array, decisions: Decisions, resamples: Array
) -> dict[str, Resampled]:
    matrix = metrics.confusion(resamples, (truth == index).astype(int), (decisions.predicted == index).astype(int), 2)
    members = effective_speakers(speakers[truth == index])
    called = effective_speakers(speakers[decisions.predicted == index])
    return {
        metric: Resampled(values[:, 1], called if metric == "precision" else members)
        for metric, values in metrics.class_metrics(matrix).items()
    }


def _class_score(name: str, is_own: Array, scores: Array, own: dict[str, Estimate]) -> ClassScore:
    order = np.argsort(-scores, kind="stable")
    ends = np.diff(scores[order], append=-1) != 0
    is_member = is_own[order]
    hits = np.cumsum(is_member)[ends]
    alarms = np.cumsum(~is_member)[ends]
    hit_rate = hits / hits[-1]
    alarm_rate = alarms / max(1, alarms[-1])
    roc = np.interp(CURVE_GRID, np.append(0, alarm_rate), np.append(0, hit_rate))
    precision = (hits / (hits + alarms))[np.searchsorted(hit_rate, CURVE_GRID)]
    return ClassScore(name=name, metrics=own, roc=roc.round(DIGITS).tolist(), pr=precision.round(DIGITS).tolist())


def decisions_cover(decisions: Decisions, truth: Array) -> Array:
    """Whether each recording's 90% set or interval holds its truth."""
    if decisions.is_number:
        return np.asarray((decisions.plausible[:, 0] <= truth) & (truth <= decisions.plausible[:, 1]))
    return np.asarray(decisions.plausible[np.arange(len(truth)), truth])


def _reliability(truth: Array, decisions: Decisions, speakers: Array, resamples: Array) -> Reliability:
    if decisions.is_number:
        error = None
        bins = _number_bins(truth, decisions.scores, speakers)
    else:
        error, bins = _probability_bins(truth, decisions.scores, speakers, resamples)
    return Reliability(
        error=error,
        coverage=Resampled.mean(resamples, decisions_cover(decisions, truth), speakers).estimate,
        uncertain=rounded(decisions.uncertain.mean()),
        unfamiliar=rounded(decisions.unfamiliar.mean()),
        bins=bins,
    )


def _probability_bins(truth: Array, scores: Array, speakers: Array, resamples: Array) -> tuple[float, list[Bin]]:
    """Of the second class if there are two, else of the predicted one. Classes count equally, as in training."""
    about = np.ones(len(truth), dtype=int) if scores.shape[1] == 2 else scores.argmax(axis=1)
    said = scores[np.arange(len(truth)), about]
    was = truth == about
    weights = resamples / np.bincount(truth)[truth]
    steps = np.minimum((said * BINS).astype(int), BINS - 1)
    error = 0.0
    bins = []
    for step in np.unique(steps):
        rows = steps == step
        predicted = np.average(said[rows], weights=weights[0, rows])
        observed = Resampled.mean(weights[:, rows], was[rows], speakers[rows]).estimate
        error += abs(predicted - observed.value) * weights[0, rows].sum() / weights[0].sum()
        if is_group(speakers[rows]):
            bins.append(_bin(predicted, observed.value, observed.low, observed.high, int(rows.sum())))
    return rounded(error), bins


def _number_bins(truth: Array, scores: Array, speakers: Array) -> list[Bin]:
    """`low` and `high` are one SD of the true values either side of their mean."""
    bins = []
    for rows in neighbourhoods(scores, speakers, most=16):
        observed = truth[rows].mean()
        spread = truth[rows].std()
        bins.append(_bin(scores[rows].mean(), observed, observed - spread, observed + spread, len(rows)))
    return bins


def _bin(predicted: float, observed: float, low: float, high: float, recordings: int) -> Bin:
    return Bin(
        predicted=rounded(predicted),
        observed=rounded(observed),
        low=rounded(low),
        high=rounded(high),
        recordings=recordings,
    )
