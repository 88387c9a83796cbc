"""Running a network over many recordings, in padded batches of like length."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError
from hearwhy.core.view import Views
from hearwhy.networks.base import Network

CPU_BATCH_FRAMES = 3000  # larger batches fall out of the processor's cache
GPU_BATCH_FRAMES = 60_000
SORTED_FRAMES = 60_000


def pick_device(name: str) -> torch.device:
    """`auto` is a CUDA GPU when there is one."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).cpu().to(name).device
    except (RuntimeError, AssertionError, NotImplementedError, ImportError):
        raise InputError(f"The device '{name}' is not available here. Use --device auto or --device cpu.") from None


def batch_frames(device: torch.device) -> int:
    return CPU_BATCH_FRAMES if device.type == "cpu" else GPU_BATCH_FRAMES


def frames_of(views: Views) -> int:
    return next(iter(views.values())).values.shape[-1]


def collate(windows: Sequence[Views], device: torch.device) -> dict[str, Tensor]:
    lengths = [frames_of(views) for views in windows]
    tensors = {"frames": torch.tensor(lengths)}
    for row, views in enumerate(windows):
        for view_name, view in views.items():
            for name, values in {view_name: view.values, **view.companions}.items():
                if name not in tensors:
                    tensors[name] = torch.zeros(len(windows), *values.shape[:-1], max(lengths))
                tensors[name][row, ..., : lengths[row]] = torch.from_numpy(values)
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
                waiting, whole, frames = [], [], 0
        whole.append(mean)
    _run(network, waiting)
    yield from (each.value for each in whole)


@torch.no_grad()
def _run(network: Network, waiting: list[tuple[_Mean, Views]]) -> None:
    device = network.head.weight.device
    queue = sorted(waiting, key=lambda pair: -frames_of(pair[1]))
    while queue:
        size = max(1, batch_frames(device) // frames_of(queue[0][1]))
        batch, queue = queue[:size], queue[size:]
        embeddings = network.embed(collate([views for _, views in batch], device)).cpu().numpy()
        for (mean, views), embedding in zip(batch, embeddings, strict=True):
            mean.total += embedding.astype(np.float64) * frames_of(views)
            mean.frames += frames_of(views)
