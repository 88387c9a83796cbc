"""The explanation methods by name, and their use on a whole recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from hearwhy.attribution.integrated_gradients import integrated_gradients
from hearwhy.attribution.occlusion import occlusion
from hearwhy.attribution.probe import Probe
from hearwhy.attribution.target import Target
from hearwhy.core.attribution import Attribution
from hearwhy.core.errors import unknown
from hearwhy.core.view import Axis, Views
from hearwhy.model.batching import window_shares
from hearwhy.networks.base import Network
from hearwhy.networks.measured import MeasureNetwork


@dataclass(frozen=True)
class Method:
    """`needs` names the attributes that a network must declare for the method to work on it."""

    explain: Callable[[Probe, Views, Target], Attribution]
    needs: tuple[str, ...] = ("explained_view",)


METHODS = {"integrated-gradients": Method(integrated_gradients), "occlusion": Method(occlusion)}


SHAPLEY = "shapley"  # explains the measures, so it gives no map


def supported_methods(network: Network) -> list[str]:
    maps = [name for name, method in METHODS.items() if all(hasattr(network, need) for need in method.needs)]
    return maps + [SHAPLEY] * isinstance(network, MeasureNetwork)


def require_method(name: str, network: Network) -> None:
    if name not in supported_methods(network):
        raise unknown("method that this model supports named", name, supported_methods(network))


def usual_methods(network: Network, preferred: str) -> list[str]:
    """A model that reads measures is always explained by them too."""
    return list(dict.fromkeys([*[SHAPLEY] * isinstance(network, MeasureNetwork), preferred]))


def attribute(probe: Probe, windows: Sequence[Views], target: Target, method: Method) -> Attribution:
    """One map over all windows. Each is explained while the others' outputs are held at their true values."""
    shares = window_shares(windows)
    outputs = [share * probe.outputs(w, [probe.view(w).values]) for share, w in zip(shares, windows, strict=True)]
    whole = torch.stack(outputs).sum(dim=0)
    parts = [
        method.explain(probe, views, _within(target, share, whole - own))
        for views, share, own in zip(windows, shares, outputs, strict=True)
    ]
    time = Axis(np.concatenate([part.axes[-1].centres for part in parts]), "s")
    values = np.concatenate([part.values for part in parts], axis=-1)
    return replace(parts[0], values=values, axes=(*parts[0].axes[:-1], time))


def _within(target: Target, share: float, others: Tensor) -> Target:
    return replace(target, score=lambda outputs: target.score(others + share * outputs))
