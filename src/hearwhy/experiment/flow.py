"""The steps of a study, which are the same whether it learns labels, syllables or transcripts."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from hearwhy.core.errors import UnusableAudio
from hearwhy.data.leaks import require_other_audio
from hearwhy.data.prepare import Clip, prepare_all
from hearwhy.evaluation.protocol.call import Call
from hearwhy.experiment.corpora import read_corpora, require_cells
from hearwhy.experiment.options import StudyOptions
from hearwhy.experiment.study_recipes import leading_recipe, stored_recipes, study_recipes
from hearwhy.model.cache_space import keep_within_limit
from hearwhy.parallel.resources import library_threads, using
from hearwhy.parallel.workers import LOADING_S
from hearwhy.results.output import output_folder

if TYPE_CHECKING:
    from hearwhy.experiment.base import Experiment, StudyData
    from hearwhy.experiment.results import Comparison, Study
    from hearwhy.experiment.sequences.recogniser_study import RecogniserStudy
    from hearwhy.experiment.sequences.segmenter_study import SegmenterStudy
    from hearwhy.experiment.sequences.word_comparison import WordComparison

type StudyResult = "Study | Comparison | SegmenterStudy | RecogniserStudy | WordComparison"

SHARED = ("report.html", "results.json")
MODEL = ("model/card.json", "model/weights.safetensors", "private/index.json", "private/fingerprints.safetensors")
PER_RECIPE = (*SHARED, *MODEL, "predictions.csv", "skipped.csv")
PER_KIND = {"labels": ("examples.html", "private/cases.json"), "transcripts": ("speakers.csv",), "syllables": ()}
RATER = ("model/intelligibility/card.json", "model/intelligibility/weights.safetensors")


def run_study(options: StudyOptions, stored: Call | None = None, *, must_match: bool = True) -> StudyResult:
    """With the `stored` call of an earlier study, its recipes are used, and by default its inputs are insisted on."""
    recipes = stored_recipes(stored.recipes) if stored else study_recipes(options)
    first = leading_recipe(recipes)
    names = file_names(
        list(recipes), first.network.study, tested=options.test is not None, rated=bool(options.intelligibility)
    )
    with (
        using(options.jobs, options.cluster),
        output_folder(options.out, "study", names, overwrite=options.overwrite, inputs=options.inputs) as stage,
    ):
        keep_within_limit()
        corpora = read_corpora(options, first)
        require_cells(corpora, options, recipes.values())
        prepared = prepare_all(corpora.training.recordings, busy_s=LOADING_S)
        # This brings in torch, which takes seconds that the workers spend on reading the recordings.
        kind = _experiment_class(first.network.study, len(recipes))
        with library_threads(options.jobs):  # again, for the libraries that were just loaded
            experiment = kind(options, recipes, corpora)
            data = _study_data(experiment, prepared, stored if must_match else None)
            found = experiment.cross_validate(data)
            return experiment.write(found, data, stage)


def file_names(recipes: Sequence[str], study: str, *, tested: bool = False, rated: bool = False) -> list[str]:
    """The files that a study of these recipes is going to write."""
    own = [*PER_RECIPE, *PER_KIND[study]]
    if tested:
        own.append("test_predictions.csv")
    if rated:
        own += RATER
    if len(recipes) == 1:
        return own
    joint = ("examples.html", "cases.csv") if study == "labels" else ("predictions.csv", "skipped.csv")
    return [*SHARED, *joint, *(f"{recipe}/{name}" for recipe in recipes for name in own)]


def _study_data(
    experiment: Experiment[Any], prepared: Iterable[Clip | UnusableAudio], earlier: Call | None
) -> StudyData:
    from hearwhy.experiment.base import StudyData
    from hearwhy.experiment.study_call import call_record, require_unchanged
    from hearwhy.experiment.study_folds import dev_rows, fold_scheme, study_splits

    corpora = experiment.corpora
    options = experiment.options
    call = call_record(options, experiment.recipes, corpora.training, corpora.test)
    require_unchanged(call, earlier)
    cohort = experiment.cohort(corpora.training, prepared)
    test = None
    if corpora.test is not None:
        test = experiment.cohort(corpora.test, prepare_all(corpora.test.recordings))
        require_other_audio(cohort.sounds, test.sounds, corpora.sides)
    duplicates = cohort.duplicates()
    scheme = fold_scheme(options, corpora, cohort, experiment.recipes.values())
    splits = study_splits(options, scheme, cohort, duplicates)
    is_dev = dev_rows(cohort, splits, corpora.split)
    return StudyData(
        cohort=cohort, test=test, duplicates=duplicates, splits=splits, scheme=scheme, is_dev=is_dev, call=call
    )


def _experiment_class(study: str, recipes: int) -> type[Experiment[Any]]:
    """Only the kind that is needed is imported."""
    if study == "syllables":
        from hearwhy.experiment.sequences.segmenter_study import SegmenterExperiment

        return SegmenterExperiment
    if study == "transcripts" and recipes > 1:
        from hearwhy.experiment.sequences.word_comparison import WordComparisonExperiment

        return WordComparisonExperiment
    if study == "transcripts":
        from hearwhy.experiment.sequences.recogniser_study import RecogniserExperiment

        return RecogniserExperiment
    from hearwhy.experiment.label_study import LabelExperiment

    return LabelExperiment
