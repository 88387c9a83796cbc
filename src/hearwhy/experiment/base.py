"""What each kind of study supplies to the flow, and what the flow gives it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import sklearn.model_selection  # noqa: F401  # for the folds, while the workers still read

from hearwhy.core.audio import Array
from hearwhy.core.errors import UnusableAudio
from hearwhy.core.recording import Corpus, Recording, Skipped
from hearwhy.data.prepare import Clip
from hearwhy.evaluation.protocol.call import Call
from hearwhy.evaluation.protocol.folds import FoldScheme
from hearwhy.experiment.cohort import Cohort, gather_cohort
from hearwhy.experiment.corpora import StudyCorpora
from hearwhy.experiment.options import StudyOptions
from hearwhy.recipe.schema import Recipe
from hearwhy.training.splits import Splits

if TYPE_CHECKING:
    from hearwhy.experiment.flow import StudyResult


@dataclass(frozen=True, eq=False)
class StudyData:
    """The usable recordings and their folds. `duplicates` pairs the rows of `cohort` that hold the same sound."""

    cohort: Cohort
    test: Cohort | None
    duplicates: list[tuple[int, int]]
    splits: Splits
    scheme: FoldScheme
    is_dev: Array
    call: Call

    @property
    def cohorts(self) -> list[Cohort]:
        return [self.cohort, self.test] if self.test else [self.cohort]

    @property
    def clips(self) -> list[Clip]:
        """Those of the test corpus too."""
        return [clip for cohort in self.cohorts for clip in cohort.sounds]

    @property
    def skipped(self) -> list[Skipped]:
        return [each for cohort in self.cohorts for each in cohort.corpus.skipped]

    @property
    def recordings(self) -> list[Recording]:
        """Of both corpora."""
        return [*self.cohort.corpus, *(self.test.corpus if self.test else ())]

    @property
    def simulated(self) -> bool:
        return any(cohort.simulated for cohort in self.cohorts)

    @property
    def training_rows(self) -> list[Array]:
        """The rows that the final model is fitted to, then those of each fold's model."""
        return [np.arange(len(self.cohort.clips)), *(trained for trained, _ in self.splits.train_test)]


class Experiment[Found](ABC):
    """A kind of study. It loads its pretrained parts when it is made, so that a fault in them stops it early."""

    def __init__(self, options: StudyOptions, recipes: Mapping[str, Recipe], corpora: StudyCorpora) -> None:
        self.options = options
        self.recipes = recipes
        self.corpora = corpora

    def cohort(self, corpus: Corpus, prepared: Iterable[Clip | UnusableAudio]) -> Cohort:
        """The recordings that this kind of study can use, now that their audio has been read."""
        return gather_cohort(corpus, prepared, self.corpora.outcome)

    @abstractmethod
    def cross_validate(self, data: StudyData) -> Found:
        """Fits a model for each fold and a final one, and scores them."""

    @abstractmethod
    def write(self, found: Found, data: StudyData, stage: Path) -> StudyResult:
        """Writes into `stage` what is going to be in `options.out`."""
