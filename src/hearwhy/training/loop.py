"""The one training loop."""

import math
from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from hearwhy.core.errors import InputError
from hearwhy.networks.base import Inputs, Network
from hearwhy.networks.kinds import seeded
from hearwhy.training.progress import Progress
from hearwhy.training.settings import TrainingSettings

Track = Callable[[range], Iterable[int]]
LARGEST_GRADIENT = 5.0
ONE_CYCLE_RISE, ONE_CYCLE_START = 0.3, 1 / 25


class Course(Protocol):
    """What a network is to learn. `key` names its data, so that an interrupted run can be found again."""

    key: str
    steps: int

    def batches(self, random: np.random.Generator) -> Iterable[Inputs]:
        """One epoch, of `steps` batches."""

    def loss(self, network: Network, batch: Inputs) -> Tensor: ...

    def validate(self, network: Network) -> tuple[float, float]:
        """The loss on the validation speakers, and the score that an epoch is chosen by: higher is better."""


def train(
    network: Network, course: Course, settings: TrainingSettings, *, seed: int, track: Track = iter
) -> dict[str, list[float]]:
    """Leaves the network with its best epoch's weights, and returns the learning curves.

    Each epoch has a random stream of its own, so a run that resumes ends as one that was never interrupted.
    """
    optimiser, precision = _optimiser(network, settings), _low_precision(network.device, settings)
    scaler = torch.amp.GradScaler(network.device.type, enabled=precision == torch.float16)
    progress = Progress.resume(network, optimiser, (course.key, settings, seed, precision))
    for epoch in track(range(progress.epochs, settings.epochs)):
        if progress.epochs_without_gain >= settings.patience:
            break
        random, losses = np.random.default_rng([seed, epoch]), []
        network.train()
        with seeded(int(random.integers(2**32))), torch.enable_grad():
            for step, batch in enumerate(course.batches(random), start=epoch * course.steps):
                for group in optimiser.param_groups:
                    group["lr"] = settings.learning_rate * rate_factor(
                        settings, (step + 0.5) / (settings.epochs * course.steps)
                    )
                with torch.autocast(network.device.type, precision, enabled=precision is not None):
                    loss = course.loss(network, batch)
                optimiser.zero_grad()
                scaler.scale(loss).backward()
                scaler.unscale_(optimiser)
                torch.nn.utils.clip_grad_norm_(network.parameters(), LARGEST_GRADIENT)
                scaler.step(optimiser)
                scaler.update()
                losses.append(loss.detach())
        with torch.no_grad():
            validation_loss, score = course.validate(network.eval())
        if not math.isfinite(validation_loss):
            raise InputError(f"Training diverged in epoch {epoch + 1}. Lower training.learning_rate in the recipe.")
        progress.end_epoch(float(torch.stack(losses).mean()), validation_loss, score)
    progress.finish()
    network.eval().requires_grad_(False).zero_grad()
    return progress.curves


def rate_factor(settings: TrainingSettings, done: float) -> float:
    """The learning rate's share of its peak, when this share of all steps is done."""
    if settings.schedule == "one-cycle" and done < ONE_CYCLE_RISE:
        return ONE_CYCLE_START + (1 - ONE_CYCLE_START) * math.sin(math.pi / 2 * done / ONE_CYCLE_RISE) ** 2
    rise = ONE_CYCLE_RISE if settings.schedule == "one-cycle" else settings.warm_up
    if done < rise:
        return done / rise
    fallen = (done - rise) / (1 - rise)
    return {"constant": 1.0, "linear": 1 - fallen}.get(settings.schedule, math.cos(math.pi / 2 * fallen) ** 2)


def _optimiser(network: Network, settings: TrainingSettings) -> torch.optim.Optimizer:
    trained = [weights for weights in network.parameters() if weights.requires_grad]
    kind = torch.optim.AdamW if settings.optimiser == "adamw" else torch.optim.Adam
    groups = [
        {"params": [weights for weights in trained if weights.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [weights for weights in trained if weights.ndim <= 1], "weight_decay": 0.0},
    ]
    return kind(groups, lr=settings.learning_rate, fused=network.device.type in ("cpu", "cuda"))


def _low_precision(device: torch.device, settings: TrainingSettings) -> torch.dtype | None:
    if device.type == "cuda" and settings.mixed_precision != "off":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    is_fast = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if is_fast and settings.mixed_precision == "wherever-faster" else None
