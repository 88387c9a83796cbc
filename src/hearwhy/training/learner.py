"""What a study needs of any way of fitting a model."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.model.card import Limits
from hearwhy.model.model import Model, softmax
from hearwhy.training.calibration import calibrate, conformal_bound, plausible_from


@dataclass(frozen=True, eq=False)
class Part:
    """Some of a study's recordings to fit on. `truth`, `groups` and `weights` describe these rows only."""

    rows: Array
    truth: Array
    groups: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class Fitted:
    """`inner_loss` is on training speakers that were held out. `curves` hold a value for each epoch."""

    model: Model
    inner_loss: float
    curves: dict[str, list[float]] = field(default_factory=dict)


class Learner(Protocol):
    """Every choice is made on the rows it is given, and on no others.

    A `closed_form` learner fits only a head, so its embeddings know no label and its fits can run side by side.
    """

    closed_form: bool

    def fit(self, part: Part) -> Fitted: ...

    def embeddings(self, model: Model, rows: Array) -> Array:
        """What this fitted model's head reads of these recordings."""


def calibrated(outcome: Outcome, held_out: Array, part: Part, unfamiliar_above: float) -> tuple[Array, Array, Limits]:
    """From held-out scores: the matrix and offset that turn scores into outputs, and where those become doubtful."""
    if outcome.is_number:
        errors = np.abs(held_out[:, 0] - part.truth)
        margin = min(conformal_bound(errors), float(errors.max()))
        return np.eye(1), np.zeros(1), Limits(margin=margin, unfamiliar_above=unfamiliar_above)
    matrix, offset = calibrate(held_out, part.truth, part.weights, ordered=outcome.kind == "ordered")
    thresholds = plausible_from(softmax(held_out @ matrix + offset), part.truth)
    return matrix, offset, Limits(plausible_from=thresholds, unfamiliar_above=unfamiliar_above)


def label_scale(outcome: Outcome, truth: Array) -> dict[str, float]:
    return {"centre": float(truth.mean()), "spread": float(truth.std()) or 1.0} if outcome.is_number else {}


def targets_of(outcome: Outcome, truth: Array) -> Array:
    return truth[:, None] if outcome.is_number else np.eye(len(outcome.classes))[truth]
