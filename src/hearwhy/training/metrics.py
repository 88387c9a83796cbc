"""Metrics under many weightings of the recordings at once, so that a thousand resamples cost one matrix product.

`counts` is shaped (resamples, recordings). A metric that a resample cannot give is NaN.
"""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome

RESAMPLES = 1000


def resample_speakers(groups: Array, seed: int, resamples: int = RESAMPLES) -> Array:
    """How often each recording is drawn when speakers are drawn with replacement. Row 0 is the corpus as it is."""
    speakers = np.unique(groups, return_inverse=True)[1]
    count = speakers.max() + 1
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), size=resamples)
    return np.vstack([np.ones(count), draws])[:, speakers]


def ratio(top: Array, bottom: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(bottom > 0, top / bottom, np.nan)


def mean_of_known(values: Array) -> Array:
    known = ~np.isnan(values)
    return ratio(np.where(known, values, 0).sum(axis=-1), known.sum(axis=-1))


def totals(counts: Array, bins: Array, size: int) -> Array:
    """The counts summed within each bin."""
    membership = csr_array((np.ones(len(bins)), (bins, np.arange(len(bins)))), shape=(size, len(bins)))
    return np.asarray(membership @ counts.T).T


def confusion(counts: Array, truth: Array, predicted: Array, classes: int) -> Array:
    """Shaped (resamples, true class, predicted class)."""
    return totals(counts, truth * classes + predicted, classes**2).reshape(-1, classes, classes)


def recalls(counts: Array, truth: Array, predicted: Array, classes: int) -> Array:
    return ratio(totals(counts * (truth == predicted), truth, classes), totals(counts, truth, classes))


def headline(outcome: Outcome, counts: Array, truth: Array, predicted: Array) -> Array:
    """The one score that chance and shortcuts are judged by: UAR, or Spearman's correlation for a number."""
    if outcome.is_number:
        return spearman(counts, truth, predicted)
    return mean_of_known(recalls(counts, truth, predicted, len(outcome.classes)))


def all_metrics(outcome: Outcome, counts: Array, truth: Array, scores: Array) -> dict[str, Array]:
    if outcome.is_number:
        return _number_metrics(counts, truth, scores[:, 0])
    classes = len(outcome.classes)
    predicted = scores.argmax(axis=1)
    matrix = confusion(counts, truth, predicted, classes)
    right, actual, called = _margins(matrix)
    total = actual.sum(axis=1)
    per_class = class_metrics(matrix)
    areas = [curve_areas(counts, truth == index, scores[:, index]) for index in range(classes)]
    roc_areas, pr_areas = np.stack(areas, axis=-1)
    positive = outcome.index(outcome.positive) if outcome.positive is not None else None
    covariance = right.sum(axis=1) * total - (called * actual).sum(axis=1)
    spread = np.sqrt((total**2 - (called**2).sum(axis=1)) * (total**2 - (actual**2).sum(axis=1)))
    metrics = {
        "uar": mean_of_known(per_class["recall"]),
        "auc": mean_of_known(roc_areas),
        "accuracy": ratio(right.sum(axis=1), total),
        "precision": mean_of_known(per_class["precision"]),
        "recall": mean_of_known(per_class["recall"]),
        "f1": mean_of_known(per_class["f1"]),
        "mcc": np.nan_to_num(ratio(covariance, spread)),
        "pr_auc": pr_areas[:, positive] if classes == 2 and positive is not None else mean_of_known(pr_areas),
    }
    if positive is not None:
        true_negatives = total - actual[:, positive] - called[:, positive] + right[:, positive]
        metrics |= {
            "sensitivity": per_class["recall"][:, positive],
            "specificity": ratio(true_negatives, total - actual[:, positive]),
            "ppv": ratio(right[:, positive], called[:, positive]),
            "npv": ratio(true_negatives, total - called[:, positive]),
            "prevalence": ratio(actual[:, positive], total),
        }
    if outcome.kind == "ordered":
        levels = np.array(outcome.classes, dtype=float)
        metrics["mae"] = mean(counts, np.abs(levels[truth] - levels[predicted]))
        metrics["spearman"] = spearman(counts, truth, scores @ levels)
    return metrics


def class_metrics(matrix: Array) -> dict[str, Array]:
    """Per class. A class that occurs but is never predicted has precision 0."""
    right, actual, called = _margins(matrix)
    occurs = np.where(actual > 0, 1.0, np.nan)
    return {
        "precision": np.nan_to_num(ratio(right, called)) * occurs,
        "recall": ratio(right, actual),
        "f1": ratio(2 * right, actual + called) * occurs,
    }


def _margins(matrix: Array) -> tuple[Array, Array, Array]:
    """For each class, how many recordings are rightly predicted as it, belong to it, and are predicted as it."""
    return np.einsum("bii->bi", matrix), matrix.sum(axis=2), matrix.sum(axis=1)


def curve_areas(counts: Array, positive: Array, score: Array) -> Array:
    """The area under the ROC curve, and the average precision."""
    # Only the scores that positives take matter, so the negatives between two of them are summed at once.
    steps = np.unique(-score[positive])
    if not len(steps):
        return np.full((2, len(counts)), np.nan)
    hits = totals(counts[:, positive], np.searchsorted(steps, -score[positive]), len(steps))
    negatives = counts[:, ~positive]

    def negatives_so_far(side: Literal["left", "right"]) -> Array:
        bins = np.searchsorted(steps, -score[~positive], side)
        return totals(negatives, bins, len(steps) + 1).cumsum(axis=1)

    higher = negatives_so_far("right")
    as_high = negatives_so_far("left")
    found = hits.cumsum(axis=1)
    pairs = hits.sum(axis=1) * higher[:, -1]
    misordered = (hits * (higher + as_high)[:, :-1] / 2).sum(axis=1)
    precision = np.nan_to_num(ratio(found, found + as_high[:, :-1]))
    roc_area = 1 - ratio(misordered, pairs)
    average_precision = ratio((hits * precision).sum(axis=1), found[:, -1])
    return np.stack([roc_area, average_precision])


def spearman(counts: Array, first: Array, second: Array) -> Array:
    covariance, first_variance, second_variance = _moments(counts, ranks(counts, first), ranks(counts, second))
    return np.nan_to_num(ratio(covariance, np.sqrt(first_variance * second_variance)))


def _number_metrics(counts: Array, truth: Array, predicted: Array) -> dict[str, Array]:
    covariance, truth_variance, predicted_variance = _moments(counts, truth, predicted)
    offset = mean(counts, truth - predicted)
    return {
        "spearman": spearman(counts, truth, predicted),
        "mae": mean(counts, np.abs(truth - predicted)),
        "ccc": ratio(2 * covariance, truth_variance + predicted_variance + offset**2),
        "rmse": np.sqrt(mean(counts, (truth - predicted) ** 2)),
    }


def mean(counts: Array, values: Array) -> Array:
    return ratio((counts * values).sum(axis=1), counts.sum(axis=1))


def _moments(counts: Array, first: Array, second: Array) -> tuple[Array, Array, Array]:
    first = first - mean(counts, first)[:, None]
    second = second - mean(counts, second)[:, None]
    return mean(counts, first * second), mean(counts, first**2), mean(counts, second**2)


def ranks(counts: Array, values: Array) -> Array:
    distinct, step = np.unique(values, return_inverse=True)
    tied = totals(counts, step, len(distinct))
    return np.asarray((tied.cumsum(axis=1) - tied / 2)[:, step])
