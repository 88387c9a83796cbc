"""Integrated gradients (Sundararajan, Taly and Yan 2017)."""

import numpy as np

from hearwhy.attribution.probe import Probe
from hearwhy.attribution.target import Target
from hearwhy.core.attribution import Map
from hearwhy.core.view import Views
from hearwhy.model.masking import removed

STEPS = 16


def integrated_gradients(probe: Probe, views: Views, target: Target, *, steps: int = STEPS) -> Map:
    """(x - absent) times the mean gradient along the line from absent to x, by Gauss-Legendre quadrature."""
    view = probe.view(views)
    nodes, weights = np.polynomial.legendre.leggauss(steps)
    path = (removed(view, float(1 - node) / 2) for node in nodes)
    gradients = probe.gradients(views, path, target)
    mean_gradient = sum(
        np.float32(weight / 2) * gradient for weight, (_, gradient) in zip(weights, gradients, strict=True)
    )
    return Map((view.values - view.absent) * mean_gradient)
