"""What a study needs of any way of fitting a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from scipy.special import softmax

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.model.card import Card, Limits
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.model.peers import People
from hearwhy.networks.base import Network
from hearwhy.training.augmented_examples import AugmentedExample
from hearwhy.training.calibration import calibrate, conformal_bound, plausible_from
from hearwhy.training.peers import fit_peers, represented
from hearwhy.training.ridge import Sample


@dataclass(frozen=True, eq=False)
class Part:
    """Some of a study's recordings to fit on. All else describes these rows only."""

    rows: Array
    truth: Array
    groups: Array
    weights: Array
    people: People

    def __getitem__(self, chosen: Array) -> Part:
        return Part(
            self.rows[chosen], self.truth[chosen], self.groups[chosen], self.weights[chosen], self.people[chosen]
        )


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


def calibrated(
    outcome: Outcome,
    held_out: Array,
    part: Part,
    unfamiliar_above: float,
    *,
    trained: Part | None = None,
    centred: bool = True,
) -> tuple[Array, Array, Limits, float]:
    """From held-out scores: the matrix and offset that make outputs of them, their limits and their squared error.

    `trained` is all that the model learned from, if that is more than the `part` that was held out. Unless they are
    `centred` anew, the scores only change in scale, and so keep their decisions.
    """
    if outcome.is_number:
        matrix = np.eye(1)
        offset = np.zeros(1)
        outputs = held_out
        errors = np.abs(held_out[:, 0] - part.truth)
        limits = Limits(margin=min(conformal_bound(errors), float(errors.max())), unfamiliar_above=unfamiliar_above)
    else:
        matrix, offset = calibrate(
            held_out, part.truth, part.weights, ordered=outcome.kind == "ordered", centred=centred
        )
        logits = held_out @ matrix + offset
        outputs = softmax(logits, axis=1)
        trained = trained or part
        classes = represented(outcome, trained.truth, trained.groups, trained.people)
        limits = Limits(
            plausible_from=plausible_from(outputs, part.truth),
            unfamiliar_above=unfamiliar_above,
            peers=fit_peers(outcome, logits, part.truth, part.groups, part.people, classes),
        )
    squared_errors = np.square(outputs - targets_of(outcome, part.truth)).mean(axis=1)
    loss = np.average(squared_errors, weights=part.weights)
    return matrix, offset, limits, float(loss)


def label_scale(outcome: Outcome, truth: Array) -> tuple[float, float]:
    """The centre and spread of a numeric label. Classes are not scaled."""
    if not outcome.is_number:
        return 0.0, 1.0
    return float(truth.mean()), float(truth.std()) or 1.0


def fitted_card(outcome: Outcome, front_end: FrontEnd, network: Network, limits: Limits, truth: Array) -> Card:
    centre, spread = label_scale(outcome, truth)
    return Card(outcome=outcome, front_end=front_end, network=network.spec, limits=limits, centre=centre, spread=spread)


def targets_of(outcome: Outcome, truth: Array) -> Array:
    return truth[:, None] if outcome.is_number else np.eye(len(outcome.classes))[truth]


def with_augmented(
    outcome: Outcome, part: Part, augmented: Sequence[AugmentedExample], count: int
) -> tuple[Array, Sample]:
    """The part's rows, then those of its own augmented examples. Of the `count` rows in all, `augmented` are last."""
    rows = part.rows
    position = {row: at for at, row in enumerate(rows)}
    used = [index for index, example in enumerate(augmented) if example.source in position]
    sources = np.array([*range(len(rows)), *(position[augmented[index].source] for index in used)])
    kept = np.array([1.0] * len(rows) + [augmented[index].kept for index in used])[:, None]
    targets = targets_of(outcome, part.truth)
    neutral = np.average(targets, axis=0, weights=part.weights)
    sample = Sample(
        targets=neutral + kept * (targets[sources] - neutral),
        groups=part.groups[sources],
        weights=part.weights[sources],
        judged=np.arange(len(sources)) < len(rows),
    )
    first_augmented = count - len(augmented)
    return np.array([*rows, *(first_augmented + index for index in used)]), sample
