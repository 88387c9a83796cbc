"""Running a network over many recordings, in padded batches of like length."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError
from hearwhy.core.view import Views
from hearwhy.networks.base import Example, Network
from hearwhy.parallel.workers import in_threads, in_turn

CPU_BATCH_FRAMES = 3000  # larger batches fall out of the processor's cache
GPU_BATCH_FRAMES = 60_000
SORTED_FRAMES = 60_000
BATCH_COST_FRAMES = 100  # starting a batch on a CPU takes as long as so many frames


def pick_device(name: str) -> torch.device:
    """`auto` is a CUDA GPU when there is one."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).cpu().to(name).device
    except RuntimeError, AssertionError, NotImplementedError, ImportError:
        raise InputError(f"The device '{name}' is not available here. Use --device auto or --device cpu.") from None


def batch_frames(device: torch.device) -> int:
    return CPU_BATCH_FRAMES if device.type == "cpu" else GPU_BATCH_FRAMES


def batch_size(network: Network, frames: int) -> int:
    """How many windows of this length run at once."""
    return _batch_size(network.device, max(frames, network.padded_frames))


def _batch_size(device: torch.device, frames: int) -> int:
    return max(1, batch_frames(device) // frames)


def spread_for(network: Network) -> Callable[..., Iterator[Any]]:
    """The `map` for work that runs this network, and hooks nothing to it."""
    return in_threads if network.is_light and network.device.type == "cpu" else in_turn


def frames_of(views: Views) -> int:
    return next(iter(views.values())).values.shape[-1]


def window_shares(windows: Sequence[Views]) -> list[float]:
    """Each window's weight in the recording's score."""
    frames = [frames_of(views) for views in windows]
    return [count / sum(frames) for count in frames]


def as_example(views: Views) -> dict[str, Array]:
    example = {}
    for name, view in views.items():
        example[name] = view.values
        example.update(view.companions)
    return example


def collate(windows: Sequence[Views], device: torch.device) -> dict[str, Tensor]:
    return pad([as_example(views) for views in windows], device)


def pad(examples: Sequence[Example], device: torch.device) -> dict[str, Tensor]:
    tensors: dict[str, Tensor] = {}
    for name, first in examples[0].items():
        lengths = [each[name].shape[-1] for each in examples]
        batch = np.zeros((len(examples), *first.shape[:-1], max(lengths)), dtype=np.float32)
        for row, each in zip(batch, examples, strict=True):
            row[..., : each[name].shape[-1]] = each[name]
        tensors[name] = torch.from_numpy(batch)
        tensors[f"{name}_frames"] = torch.tensor(lengths)
        tensors.setdefault("frames", tensors[f"{name}_frames"])
    return {name: tensor.to(device) for name, tensor in tensors.items()}


@dataclass(eq=False)
class _Mean:
    total: Array | float = 0.0
    frames: int = 0

    @property
    def value(self) -> Array:
        return np.asarray(self.total / self.frames, dtype=np.float32)


def embed(network: Network, recordings: Iterable[Iterable[Views]]) -> Iterator[Array]:
    """One embedding for each recording, in order: the mean over its windows, weighted by their length."""
    waiting: list[tuple[_Mean, Views]] = []
    whole: list[_Mean] = []
    frames = 0
    for windows in recordings:
        mean = _Mean()
        for views in windows:
            waiting.append((mean, views))
            frames += frames_of(views)
            if frames >= SORTED_FRAMES:
                _run(network, waiting)
                yield from (each.value for each in whole)
                waiting = []
                whole = []
                frames = 0
        whole.append(mean)
    _run(network, waiting)
    yield from (each.value for each in whole)


@torch.no_grad()
def _run(network: Network, waiting: list[tuple[_Mean, Views]]) -> None:
    device = network.device
    queue = sorted(waiting, key=lambda pair: -frames_of(pair[1]))
    lengths = [frames_of(views) for _, views in queue]
    for rows in like_lengths(lengths, device, network.padded_frames):
        batch = queue[rows]
        embeddings = network.embed(collate([views for _, views in batch], device)).cpu().numpy()
        for (mean, views), embedding in zip(batch, embeddings, strict=True):
            mean.total += embedding.astype(np.float64) * frames_of(views)
            mean.frames += frames_of(views)


def like_lengths(lengths: Sequence[int], device: torch.device, padded_frames: int) -> Iterator[slice]:
    """The batches of windows with these frames, which come longest first."""
    first = 0
    while first < len(lengths):
        size = _batch_size(device, max(lengths[first], padded_frames))
        if device.type == "cpu" and not padded_frames:
            size = _with_little_padding(lengths[first : first + size])
        yield slice(first, first + size)
        first += size


def _with_little_padding(lengths: Sequence[int]) -> int:
    """How many of these, longest first, run together: the rest go apart if that spares more than a batch costs."""
    spared = [(lengths[0] - length) * (len(lengths) - at) for at, length in enumerate(lengths)]
    return int(np.argmax(spared)) if max(spared) > BATCH_COST_FRAMES else len(lengths)
