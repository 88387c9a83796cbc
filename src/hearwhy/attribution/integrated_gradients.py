"""Integrated gradients (Sundararajan, Taly and Yan 2017)."""

import numpy as np

from hearwhy.attribution.probe import Probe
from hearwhy.attribution.target import Target
from hearwhy.core.attribution import Map
from hearwhy.core.view import Views
from hearwhy.model.masking import removed

STEPS, MOST_STEPS = 10, 24
ROUGH_STEPS = 6  # such a map correlates at 0.98 or more with the exact one, but need not add up
MOST_MISSING = 0.03  # of the score's rise along the path, or of 1 where that is less


def integrated_gradients(probe: Probe, views: Views, target: Target) -> Map:
    """With more steps only if the map does not add up to the score's rise from absent to present."""
    if probe.is_rough:
        return integrated(probe, views, target, ROUGH_STEPS)
    view = probe.view(views)
    whole, nothing = target.score(probe.outputs(views, [view.values, removed(view, 1.0)])).tolist()
    found = integrated(probe, views, target, STEPS)
    is_complete = abs(found.values.sum() - (whole - nothing)) <= MOST_MISSING * max(1.0, abs(whole - nothing))
    return found if is_complete else integrated(probe, views, target, MOST_STEPS)


def integrated(probe: Probe, views: Views, target: Target, steps: int) -> Map:
    """(x - absent) times the mean gradient along the line from absent to x, by Gauss-Legendre quadrature."""
    view = probe.view(views)
    nodes, weights = np.polynomial.legendre.leggauss(steps)
    path = (removed(view, float(1 - node) / 2) for node in nodes)
    gradients = probe.gradients(views, path, target)
    mean_gradient = sum(
        np.float32(weight / 2) * gradient for weight, (_, gradient) in zip(weights, gradients, strict=True)
    )
    return Map((view.values - view.absent) * mean_gradient)
