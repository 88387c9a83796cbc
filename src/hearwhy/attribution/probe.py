"""The one way in which explainers reach a network."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from hearwhy.attribution.target import Target
from hearwhy.core.audio import Array
from hearwhy.core.view import View, Views
from hearwhy.model.batching import batch_frames, collate, frames_of
from hearwhy.networks.base import Network


@dataclass(frozen=True)
class Probe:
    """Scores versions of one window's explained view, while its other inputs stay as they are."""

    network: Network

    @property
    def view_name(self) -> str:
        return self.network.explained_view

    def view(self, views: Views) -> View:
        return views[self.view_name]

    @torch.no_grad()
    def outputs(self, views: Views, versions: Iterable[Array]) -> Tensor:
        return torch.cat([self.network(inputs) for inputs in self._batches(views, versions)])

    def gradients(self, views: Views, versions: Iterable[Array], target: Target) -> Iterator[Array]:
        """The target's gradient at each version. No weight gets a gradient."""
        for inputs in self._batches(views, versions):
            with torch.enable_grad():
                values = inputs[self.view_name].requires_grad_()
                (gradient,) = torch.autograd.grad(target.score(self.network(inputs)).sum(), values)
            yield from gradient.cpu().numpy()

    def _batches(self, views: Views, versions: Iterable[Array]) -> Iterator[dict[str, Tensor]]:
        device, remaining = self.network.device, iter(versions)
        fixed, size = collate([views], device), max(1, batch_frames(device) // frames_of(views))
        while batch := list(islice(remaining, size)):
            inputs = {name: tensor.expand(len(batch), *tensor.shape[1:]) for name, tensor in fixed.items()}
            yield inputs | {self.view_name: torch.from_numpy(np.stack(batch, dtype=np.float32)).to(device)}


@contextmanager
def probing(network: Network) -> Iterator[Probe]:
    """Whatever is changed on the network, or in torch's modes, is undone on exit."""
    modes = {module: module.training for module in network.modules()}
    try:
        with torch.inference_mode(False):
            yield Probe(network.eval())
    finally:
        for module, training in modes.items():
            module.training = training
