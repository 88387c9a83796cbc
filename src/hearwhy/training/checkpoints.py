"""How far a training run has come, kept in the cache so that it can go on after an interruption."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from hearwhy.model.cache import content_key, write_private
from hearwhy.model.cache_space import cache_folder, mark_used
from hearwhy.networks.base import FROZEN, Network

CURVES = ("training_loss", "validation_loss", "validation_score")
SAVE_EVERY_S = 15.0


@dataclass(eq=False)
class Checkpoint:
    network: Network
    optimisers: list[torch.optim.Optimizer]
    path: Path
    curves: dict[str, list[float]] = field(default_factory=lambda: {name: [] for name in CURVES})
    best: dict[str, Tensor] = field(default_factory=dict)
    saved_at: float = field(default_factory=time.monotonic)
    is_finished: bool = False

    @classmethod
    def resume(cls, network: Network, optimisers: list[torch.optim.Optimizer], about: object) -> Self:
        key = content_key(about, network.spec, _trained_state(network))
        checkpoint = cls(network, optimisers, cache_folder("training") / key / "progress.safetensors")
        mark_used(checkpoint.path.parent)
        with suppress(OSError, SafetensorError):
            checkpoint._restore(load(checkpoint.path.read_bytes()))
        return checkpoint

    @property
    def epochs(self) -> int:
        return len(self.curves["training_loss"])

    @property
    def epochs_without_gain(self) -> int:
        """Since the score or the loss was last at its best."""
        losses = self.curves["validation_loss"]
        if not losses:
            return 0
        last_gain = max(best_epoch(self.curves), losses.index(min(losses)))
        return self.epochs - 1 - last_gain

    def end_epoch(self, *values: float, keep: bool = False) -> None:
        """The weights are kept if they are the best so far, or with `keep`."""
        for name, value in zip(CURVES, values, strict=True):
            self.curves[name].append(value)
        if keep or best_epoch(self.curves) == self.epochs - 1:
            self.best = {name: tensor.clone() for name, tensor in _trained_state(self.network).items()}
        if time.monotonic() - self.saved_at >= SAVE_EVERY_S:
            self._save(now=_trained_state(self.network), optimiser=self._optimiser_state())

    def finish(self) -> None:
        self.network.load_state_dict(self.best, strict=False)
        if not self.is_finished:
            self._save()

    def _optimiser_state(self) -> dict[str, Tensor]:
        tensors = {}
        for number, optimiser in enumerate(self.optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                for name, value in state.items():
                    tensors[f"{number}/{index}/{name}"] = value
        return tensors

    def _save(self, **more: dict[str, Tensor]) -> None:
        curves = {name: torch.tensor(values, dtype=torch.float64) for name, values in self.curves.items()}
        parts = {"curves": curves, "best": self.best, **more}
        tensors = {}
        for prefix, part in parts.items():
            for name, tensor in part.items():
                tensors[f"{prefix}:{name}"] = tensor.detach().cpu().contiguous()
        write_private(self.path, save(tensors))
        self.saved_at = time.monotonic()

    def _restore(self, tensors: dict[str, Tensor]) -> None:
        def part(prefix: str) -> dict[str, Tensor]:
            return {name.removeprefix(prefix): each for name, each in tensors.items() if name.startswith(prefix)}

        self.curves = {name: part("curves:")[name].tolist() for name in CURVES}
        self.best = part("best:")
        self.is_finished = not part("now:")
        self.network.load_state_dict(part("now:"), strict=False)
        for number, optimiser in enumerate(self.optimisers):
            indices = {name.partition("/")[0] for name in part(f"optimiser:{number}/")}
            state = {int(index): part(f"optimiser:{number}/{index}/") for index in indices}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def best_epoch(curves: dict[str, list[float]]) -> int:
    """Counted from 0. A small validation set ties often, and the loss then decides."""
    scores = curves["validation_score"]
    losses = curves["validation_loss"]
    return max(range(len(scores)), key=lambda epoch: (scores[epoch], -losses[epoch]))


def _trained_state(network: Network) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in network.state_dict().items() if not name.startswith(FROZEN)}
