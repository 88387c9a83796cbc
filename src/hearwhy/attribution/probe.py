"""The one way in which explainers reach a network."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hearwhy.attribution.target import Target
from hearwhy.core.audio import Array
from hearwhy.core.view import View, Views
from hearwhy.model.batching import batch_size, collate, frames_of
from hearwhy.networks.base import FeatureMap, Network, seeded


@dataclass(frozen=True, eq=False)
class ProbeInput:
    """One window to explain."""

    views: Views
    target: Target


@dataclass(frozen=True, eq=False)
class LayerTrace:
    """A batch's feature maps, and the targets' gradients, which are 0 beyond the unpadded widths in `columns`."""

    layer: FeatureMap
    activation: Tensor
    gradient: Tensor
    columns: Tensor

    def mean(self, values: Tensor) -> Tensor:
        """Over each channel's rows and unpadded columns."""
        return values.sum(dim=(2, 3), keepdim=True) / (values.shape[2] * self.columns[:, None, None, None])


@dataclass(eq=False)
class Probe:
    """Scores versions of a window's explained view, while its other inputs stay as they are.

    `shared` keeps what several methods need of the same cases. `is_rough` is for maps that are only averaged or
    compared, and never shown.
    """

    network: Network
    is_rough: bool = False
    shared: dict[Any, Any] = field(default_factory=dict)

    @property
    def view_name(self) -> str:
        return self.network.explained_view

    def view(self, views: Views) -> View:
        return views[self.view_name]

    @torch.no_grad()
    def outputs(self, views: Views, versions: Iterable[Array]) -> Tensor:
        return torch.cat([self.network(inputs) for inputs in self._batches(views, versions)])

    def gradients(self, views: Views, versions: Iterable[Array], target: Target) -> Iterator[tuple[float, Array]]:
        """The target's score and gradient at each version. No weight gets a gradient."""
        for inputs in self._batches(views, versions):
            with torch.enable_grad():
                values = inputs[self.view_name].requires_grad_()
                scores = target.score(self.network(inputs))
                (gradient,) = torch.autograd.grad(scores.sum(), values)
            yield from zip(scores.tolist(), gradient.cpu().numpy(), strict=True)

    def groups(self, cases: Sequence[ProbeInput]) -> Iterator[list[int]]:
        """The cases that can run as one batch."""
        shapes = [self.view(case.views).values.shape for case in cases]
        by_rows_then_longest = sorted(range(len(cases)), key=lambda index: (shapes[index][0], -shapes[index][1]))
        group: list[int] = []
        for index in by_rows_then_longest:
            if group:
                rows, frames = shapes[group[0]]
                is_alike = shapes[index] == (rows, frames) if self.network.frozen else shapes[index][0] == rows
                has_room = len(group) < batch_size(self.network, frames)
                if not (is_alike and has_room):
                    yield group
                    group = []
            group.append(index)
        yield group

    def traces(
        self, cases: Sequence[ProbeInput], layers: Sequence[FeatureMap], *, runs: int = 0
    ) -> Iterator[list[LayerTrace]]:
        """Of one batch: once as the network is, or else for so many `runs` with its dropout, and nothing else, awake.

        What lies before the first dropout runs once, and what lies before the first layer keeps no graph.
        """
        inputs = collate([case.views for case in cases], self.network.device)
        seen = {}

        def keep(module: nn.Module, _: object, output: Tensor) -> Tensor:
            seen[module] = output if output.requires_grad else output.requires_grad_()
            return seen[module]

        modules = [self.network.get_submodule(layer.module) for layer in layers]
        with self.hooked(modules, keep), torch.enable_grad():
            steady = self.network.before_dropout(inputs)
        for run in range(runs or 1):
            with self.hooked(modules, keep), torch.enable_grad(), self._dropout(awake=runs > 0), seeded(run):
                outputs = self.network.head(self.network.after_dropout(steady))
                maps = [seen[module] for module in modules]
                gradients = torch.autograd.grad(_total_score(cases, outputs), maps, retain_graph=run + 1 < runs)
            yield [self._trace(*each, inputs["frames"]) for each in zip(layers, maps, gradients, strict=True)]

    def recorded(
        self, views: Views, modules: Sequence[nn.Module]
    ) -> tuple[Tensor, dict[nn.Module, tuple[Tensor, Tensor]]]:
        """One window's outputs, and each module's input and output, in a graph though no weight asks for one."""
        seen = {}

        def keep(module: nn.Module, arguments: tuple[Tensor, ...], output: Tensor) -> None:
            if not output.requires_grad:
                output.requires_grad_()
            seen[module] = (arguments[0], output)

        with self.hooked(modules, keep), torch.enable_grad():
            return self.network(collate([views], self.network.device)), seen

    @contextmanager
    def hooked(
        self, modules: Iterable[nn.Module], hook: Callable[[nn.Module, Any, Tensor], Tensor | None]
    ) -> Iterator[None]:
        with ExitStack() as hooks:
            for module in modules:
                hooks.callback(module.register_forward_hook(hook).remove)
            yield

    @contextmanager
    def _dropout(self, *, awake: bool) -> Iterator[None]:
        layers = []
        if awake:
            frozen = set(self.network.frozen.modules())
            layers = [each for each in self.network.modules() if isinstance(each, nn.Dropout) and each not in frozen]
        try:
            for layer in layers:
                layer.train()
            yield
        finally:
            for layer in layers:
                layer.eval()

    def _trace(self, layer: FeatureMap, activation: Tensor, gradient: Tensor, frames: Tensor) -> LayerTrace:
        activation = layer.on_grid(activation)
        gradient = layer.on_grid(gradient)
        frames = torch.full_like(frames, layer.size[1]) if layer.size else frames
        columns = (frames / layer.time.stride).ceil().long().clamp(max=activation.shape[-1])
        real = torch.arange(activation.shape[-1], device=frames.device) < columns[:, None, None, None]
        return LayerTrace(layer, activation.detach(), gradient * real, columns)

    def _batches(self, views: Views, versions: Iterable[Array]) -> Iterator[dict[str, Tensor]]:
        device = self.network.device
        fixed = collate([views], device)
        size = batch_size(self.network, frames_of(views))
        remaining = iter(versions)
        while batch := list(islice(remaining, size)):
            inputs = {name: tensor.expand(len(batch), *tensor.shape[1:]) for name, tensor in fixed.items()}
            yield inputs | {self.view_name: torch.from_numpy(np.stack(batch, dtype=np.float32)).to(device)}


@contextmanager
def probing(network: Network, *, rough: bool = False) -> Iterator[Probe]:
    """Whatever is changed on the network, or in torch's modes, is undone on exit."""
    modes = {module: module.training for module in network.modules()}
    try:
        with torch.inference_mode(False):
            yield Probe(network.eval(), rough)
    finally:
        for module, training in modes.items():
            module.training = training


def _total_score(cases: Sequence[ProbeInput], outputs: Tensor) -> Tensor:
    rows: dict[Target, list[int]] = {}
    for row, case in enumerate(cases):
        rows.setdefault(case.target, []).append(row)
    return torch.stack([target.score(outputs[own]).sum() for target, own in rows.items()]).sum()
