"""Class activation maps on a layer's own grid. Equation numbers are those of Usha and Alex (2024).

Each takes a batch's trace, and gives maps shaped (batch, rows, columns).
"""

import torch
from torch import Tensor

from hearwhy.attribution.probe import LayerTrace

EPSILON = 1e-8


def plain_cam(layer: LayerTrace) -> Tensor:
    """Eq. 25-26: channels weighed by their mean gradient."""
    return _weighted(layer, layer.mean(layer.gradient))


def grad_cam(layer: LayerTrace) -> Tensor:
    """Selvaraju et al. 2017."""
    return plain_cam(layer).relu()


def grad_cam_plus_plus(layer: LayerTrace) -> Tensor:
    """Chattopadhyay et al. 2018, eq. 19, in which the square of the gradient cancels."""
    rising = layer.gradient.relu()
    alpha = 1 / (2 + layer.activation.sum(dim=(2, 3), keepdim=True).relu() * rising)
    return _weighted(layer, (alpha * rising).sum(dim=(2, 3), keepdim=True)).relu()


def directional_cam(layer: LayerTrace) -> Tensor:
    """ED-GCAM, eq. 3-6: the gradients that support the class, normalised for each channel."""
    guided = _guided(layer)
    return _weighted(layer, layer.mean(guided) / (layer.mean(guided.square()) + EPSILON).sqrt())


def filtered_cam(layer: LayerTrace) -> Tensor:
    """EH-FCAM, eq. 11-13, for one layer."""
    return _weighted(layer, layer.mean(layer.activation.relu() * layer.gradient.relu())).relu()


def stochastic_cam(layer: LayerTrace) -> Tensor:
    """SGD-GCAM, eq. 18-21, for one layer and one run: normalised over the whole layer."""
    guided = _guided(layer)
    scale = (layer.mean(guided.square()).mean(dim=1, keepdim=True) + EPSILON).sqrt()
    return _weighted(layer, layer.mean(guided) / scale).relu()


def _guided(layer: LayerTrace) -> Tensor:
    return layer.gradient.relu() * (layer.activation > 0)


def _weighted(layer: LayerTrace, weights: Tensor) -> Tensor:
    return torch.einsum("bchw,bc->bhw", layer.activation, weights[:, :, 0, 0])
