"""The check that a map depends on what the network has learned (Adebayo et al. 2018)."""

import copy

import torch

from hearwhy.core.audio import Array
from hearwhy.networks.base import Network


@torch.no_grad()
def randomised(network: Network) -> Network:
    """A copy in which every matrix and kernel is noise of its own size."""
    twin = copy.deepcopy(network)
    generator = torch.Generator().manual_seed(0)
    for weights in twin.parameters():
        if weights.ndim > 1:
            size = weights.square().mean().sqrt().item()
            weights.copy_(torch.randn(weights.shape, generator=generator) * size)
    return twin


def rank_correlation(first: Array, second: Array) -> float:
    """The rank correlation of two maps' cells. A flat map is like no other."""
    from scipy import stats  # slow to import, and only a contest needs it

    return float(stats.spearmanr(first.ravel(), second.ravel()).statistic) if first.std() and second.std() else 0.0
