"""From a study's options to its folds, its repeats and its dev rows."""

from collections.abc import Iterable

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError
from hearwhy.data.subsets.split import part_of
from hearwhy.evaluation.protocol.folds import FoldScheme
from hearwhy.experiment.cohort import Cohort
from hearwhy.experiment.corpora import ONE_CLASS, StudyCorpora
from hearwhy.experiment.options import StudyOptions
from hearwhy.recipe.schema import Recipe
from hearwhy.training.folds import short_of_training
from hearwhy.training.splits import Splits

USUAL_REPEATS = 5
# Beyond these the draw of the folds matters less, and a fit costs more.
SMALL_SPEAKERS = 100
SMALL_RECORDINGS = 200


def fold_scheme(options: StudyOptions, corpora: StudyCorpora, cohort: Cohort, recipes: Iterable[Recipe]) -> FoldScheme:
    if corpora.folds_by:
        return FoldScheme(kind="given", by=corpora.folds_by, split=corpora.split)
    if options.folds == "loso":
        return FoldScheme(kind="loso", split=corpora.split)
    is_small = len(set(cohort.corpus.speakers)) <= SMALL_SPEAKERS and len(cohort.corpus) <= SMALL_RECORDINGS
    is_cheap = all(recipe.network.fits_head_only for recipe in recipes)
    usual = USUAL_REPEATS if is_small and is_cheap else 1
    return FoldScheme(repeats=options.repeats or usual, split=corpora.split, stratified=corpora.outcome != ONE_CLASS)


def study_splits(
    options: StudyOptions, scheme: FoldScheme, cohort: Cohort, duplicates: list[tuple[int, int]]
) -> Splits:
    if scheme.by:
        return cohort.column_splits(duplicates, column=scheme.by, seed=options.seed)
    if options.drawn_folds:
        return cohort.splits(duplicates, folds=options.drawn_folds, seed=options.seed, repeats=scheme.repeats)
    return cohort.speaker_splits(duplicates, seed=options.seed)


def dev_rows(cohort: Cohort, splits: Splits, column: str | None) -> Array:
    """True for the rows that the corpus sets aside for development."""
    is_dev = np.array([column is not None and part_of(each, column) == "dev" for each in cohort.corpus])
    if is_dev.any():
        cohort.require_apart(splits.groups, is_dev.tolist(), f"both the train and the dev rows of '{column}'")
        short = short_of_training(splits.outcome, splits.truth[~is_dev], splits.groups[~is_dev])
        if short:
            raise InputError(f"The train rows have too few speakers: {short}. Move some there, or give --split none.")
    return is_dev
