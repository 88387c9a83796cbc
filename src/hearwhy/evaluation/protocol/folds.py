"""How the folds were made, and how the model did in each one that a column names."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from hearwhy.evaluation.intervals import estimates, resampled_metrics
from hearwhy.model.model import Decisions
from hearwhy.results.anonymity import showable
from hearwhy.results.records import Estimate, Record
from hearwhy.training.splits import Splits


class FoldScheme(Record, frozen=True):
    """Folds are `drawn` at random, leave out one speaker each, or are `given` by the column `by`.

    `split` is the column that says which rows are for training. Only labels can be `stratified`.
    """

    kind: Literal["drawn", "loso", "given"] = "drawn"
    by: str | None = None
    repeats: int = 1
    split: str | None = None
    stratified: bool = True

    def told(self, folds: int, seed: int) -> str:
        """Completes "Scores are out of fold, from ..."."""
        if self.kind == "loso":
            return f"leaving out one speaker at a time ({folds} folds)"
        if self.kind == "given":
            return f"leaving out one value of “{self.by}” at a time ({folds} folds)"
        repeated = f", drawn {self.repeats} times" if self.repeats > 1 else ""
        kind = "stratified folds" if self.stratified else "folds"
        return f"{folds} {kind} grouped by speaker{repeated} (seed {seed})"


class FoldScores(Record, frozen=True):
    """Of the recordings that one fold left out. `is_shown` if a shared page may give them."""

    name: str
    recordings: int
    speakers: int
    metrics: dict[str, Estimate]
    is_shown: bool


def score_folds(splits: Splits, decisions: Decisions, names: Sequence[str]) -> list[FoldScores]:
    parts = {name: splits.folds == fold for fold, name in enumerate(names)}
    kinds = None if splits.outcome.is_number else splits.truth
    shown = showable(parts, np.ones(len(splits.truth), dtype=bool), splits.groups, kinds)
    found = []
    for name, rows in parts.items():
        truth = splits.truth[rows]
        figures = resampled_metrics(
            splits.outcome, splits.resamples[:, rows], truth, decisions.scores[rows], splits.groups[rows]
        )
        if len(set(truth)) < 2:  # the others would be those of one class, or of nothing
            figures = {metric: each for metric, each in figures.items() if metric in ("accuracy", "mae", "rmse")}
        found.append(
            FoldScores(
                name=name,
                recordings=int(rows.sum()),
                speakers=splits.speakers_in(rows),
                metrics=estimates(figures),
                is_shown=name in shown,
            )
        )
    return found
