"""From held-out ridge scores to probabilities, prediction sets and intervals."""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from hearwhy.core.audio import Array
from hearwhy.model.card import COVERAGE

SLOPE_RANGE = (0.01, 200.0)  # never negative: a model that has learned nothing must not be turned upside down
BIAS_PENALTY = 1e-3


def calibrate(
    held_out: Array, truth: Array, weights: Array, *, ordered: bool, centred: bool = True
) -> tuple[Array, Array]:
    """A matrix and a bias that turn class scores into logits (Platt scaling, with one slope for all classes).

    Ordered classes may instead be read off one scale, if that fits the held-out speakers better. Unless `centred`,
    only the slope is fitted.
    """
    count = held_out.shape[1]
    shapes = [np.eye(count)]
    if ordered and centred:
        ranks = np.linspace(-1, 1, count)
        shapes.append(np.outer(ranks, ranks))
    fits = [_fit_slope(shape, held_out, truth, weights, centred=centred) for shape in shapes]
    _, matrix, bias = min(fits, key=lambda fit: fit[0])
    return matrix, bias


def _fit_slope(
    shape: Array, held_out: Array, truth: Array, weights: Array, *, centred: bool
) -> tuple[float, Array, Array]:
    count = held_out.shape[1]
    centre = np.average(held_out @ shape, axis=0, weights=weights) if centred else np.zeros(count)
    scores = held_out @ shape - centre
    share = (weights / weights.sum())[:, None]
    # Platt's softened targets stop a small, perfectly separated corpus from claiming certainty.
    doubt = (1 / (np.bincount(truth)[truth] + 2))[:, None]
    wanted = np.where(np.eye(count, dtype=bool)[truth], 1 - doubt, doubt / (count - 1))

    def loss(parameters: Array) -> tuple[float, Array]:
        slope = parameters[0]
        bias = parameters[1:]
        probabilities = softmax(slope * scores + bias, axis=1)
        error = share * (probabilities - wanted)
        value = -(share * wanted * np.log(probabilities + 1e-300)).sum() + BIAS_PENALTY * bias @ bias / 2
        slope_gradient = (error * scores).sum()
        bias_gradient = error.sum(axis=0) + BIAS_PENALTY * bias
        return value, np.concatenate([[slope_gradient], bias_gradient])

    start = np.concatenate([[2.0], np.zeros(count)])
    bounds = [SLOPE_RANGE] + [(None, None) if centred else (0, 0)] * count
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
    slope = best.x[0]
    return float(best.fun), slope * shape, best.x[1:] - slope * centre


def conformal_bound(values: Array, coverage: float = COVERAGE) -> float:
    """What a new value stays at or below with this probability. Infinite when there are too few to say."""
    rank = math.ceil((len(values) + 1) * coverage)
    return float(np.sort(values)[rank - 1]) if rank <= len(values) else math.inf


def plausible_from(probabilities: Array, truth: Array) -> tuple[float, ...]:
    """For each class, the probability that nine in ten of its recordings reach, so that rare ones are covered too."""
    own = [probabilities[truth == index, index] for index in range(probabilities.shape[1])]
    return tuple(max(0.0, -conformal_bound(-values)) for values in own)
