"""Cross-validation: a model for each fold, and every recording's decision from the one that never heard its speaker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.model.model import Decisions
from hearwhy.model.peers import People
from hearwhy.parallel.workers import in_threads, in_turn
from hearwhy.training.learner import Fitted, Learner, Part
from hearwhy.training.metrics import resample_speakers
from hearwhy.training.weights import training_weights

MOST_SIDE_BY_SIDE = 3000  # recordings; larger fits take too much memory together
Confounds = Callable[[Array], Array]  # training rows -> their confounds as numbers


@dataclass(frozen=True, eq=False)
class Splits:
    """What every recipe and every shortcut of a study shares: labels, speakers, folds and resamples.

    `repeated_folds` are those of each repeat after the first.
    """

    outcome: Outcome
    truth: Array
    groups: Array
    folds: Array
    seed: int
    people: People
    repeated_folds: Sequence[Array] = ()

    @property
    def repeats(self) -> list[Splits]:
        """The same with each later repeat's folds."""
        return [replace(self, folds=folds, repeated_folds=()) for folds in self.repeated_folds]

    @cached_property
    def resamples(self) -> Array:
        return resample_speakers(self.groups, self.seed)

    @property
    def train_test(self) -> list[tuple[Array, Array]]:
        """The training rows and the tested rows of each fold."""
        return [(np.flatnonzero(self.folds != k), np.flatnonzero(self.folds == k)) for k in np.unique(self.folds)]

    @property
    def chance(self) -> float:
        return 0.0 if self.outcome.is_number else 1 / len(np.unique(self.truth))

    def speakers_in(self, rows: Array) -> int:
        return len(np.unique(self.groups[rows]))

    @property
    def fold_order(self) -> Array:
        """Puts rows that were gathered fold by fold back into the corpus's order."""
        return np.argsort(np.argsort(self.folds, kind="stable"))


def fit_rows(learner: Learner, splits: Splits, rows: Array, balance: Confounds | None) -> Fitted:
    truth = splits.truth[rows]
    weights = training_weights(splits.outcome, truth, balance(rows) if balance else None)
    return learner.fit(Part(rows, truth, splits.groups[rows], weights, splits.people[rows]))


def fit_each(learner: Learner, splits: Splits, parts: Sequence[Array], balance: Confounds | None) -> Iterator[Fitted]:
    """A model for each set of rows."""
    side_by_side = learner.closed_form and len(splits.truth) <= MOST_SIDE_BY_SIDE
    spread = in_threads if side_by_side else in_turn
    return spread(lambda rows: fit_rows(learner, splits, rows, balance), parts)


def out_of_fold(learner: Learner, splits: Splits, fits: Sequence[Fitted]) -> Decisions:
    parts = [
        fit.model.decide(learner.embeddings(fit.model, tested), splits.people[tested])
        for fit, (_, tested) in zip(fits, splits.train_test, strict=True)
    ]
    return Decisions.join(parts)[splits.fold_order]
