"""The one training loop."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from hearwhy.core.errors import InputError
from hearwhy.networks.base import Inputs, Network, seeded
from hearwhy.training.checkpoints import Checkpoint
from hearwhy.training.settings import TrainingSettings
from hearwhy.training.stepping import Stepper

Track = Callable[[range], Iterable[int]]


class TrainingTask(Protocol):
    """What a network is to learn. `key` names its data, so that an interrupted run can be found again."""

    key: str
    steps: int

    def batches(self, random: np.random.Generator) -> Iterable[Inputs]:
        """One epoch, of `steps` batches."""

    def loss(self, network: Network, batch: Inputs) -> Tensor: ...

    def validate(self, network: Network) -> tuple[float, float]:
        """The loss on the validation speakers, and the score that an epoch is chosen by: higher is better."""


def train(
    network: Network,
    task: TrainingTask,
    settings: TrainingSettings,
    *,
    seed: int,
    track: Track = iter,
    keep_last: bool = False,
) -> dict[str, list[float]]:
    """Leaves the network with its best epoch's weights, or its last's, and returns the learning curves.

    Each epoch has a random stream of its own, so a run that resumes ends as one that was never interrupted.
    """
    stepper = Stepper(network, settings)
    checkpoint = Checkpoint.resume(network, stepper.optimisers, (task.key, settings, seed, stepper.precision))
    for epoch in track(range(checkpoint.epochs, settings.epochs)):
        if checkpoint.epochs_without_gain >= settings.patience and not keep_last:
            break
        random = np.random.default_rng([seed, epoch])
        losses = []
        network.train()
        with seeded(int(random.integers(2**32))), torch.enable_grad():
            for step, batch in enumerate(task.batches(random), start=epoch * task.steps):
                done = (step + 0.5) / (settings.epochs * task.steps)
                losses.append(stepper.step(partial(task.loss, network, batch), done))
        with torch.no_grad():
            validation_loss, score = task.validate(network.eval())
        if not math.isfinite(validation_loss):
            raise InputError(f"Training diverged in epoch {epoch + 1}. Lower training.learning_rate in the recipe.")
        checkpoint.end_epoch(float(torch.stack(losses).mean()), validation_loss, score, keep=keep_last)
    checkpoint.finish()
    network.eval().requires_grad_(False).zero_grad()
    return checkpoint.curves
