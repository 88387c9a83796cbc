"""A study of a label: each recipe from its pretrained parts to its files."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.core.recording import Corpus
from hearwhy.data.prepare import Clip
from hearwhy.experiment.base import Experiment, StudyData
from hearwhy.experiment.cohort import Cohort
from hearwhy.experiment.combined.people import combined, tasks_in
from hearwhy.experiment.context import StudyContext, balancing_cue, control_notices, data_notices, try_shortcuts
from hearwhy.experiment.corpora import StudyCorpora
from hearwhy.experiment.cross_validation import CrossValidation, cross_validate
from hearwhy.experiment.options import StudyOptions
from hearwhy.experiment.pipelines import Pipeline, fitted_to, load_pipeline, started_from
from hearwhy.experiment.results import Comparison, Study
from hearwhy.experiment.study_files import write_comparison, write_study
from hearwhy.experiment.time_estimate import announce_time
from hearwhy.inference.learned_parts import open_rater, require_unheard
from hearwhy.inference.saved_model import open_model, with_usable_marks
from hearwhy.measures.catalogue import not_given
from hearwhy.model.batching import pick_device
from hearwhy.recipe.schema import Recipe
from hearwhy.results.records import Notice


class LabelExperiment(Experiment[dict[str, CrossValidation]]):
    """`rater` is the model of --intelligibility, and `start` that of --init."""

    def __init__(self, options: StudyOptions, recipes: Mapping[str, Recipe], corpora: StudyCorpora) -> None:
        super().__init__(options, recipes, corpora)
        self.rater = open_rater(options.intelligibility, options.device) if options.intelligibility else None
        self.start = open_model(options.init, options.device) if options.init else None
        self.tasks = tasks_in(corpora.training) if options.combine_tasks else ()
        self.pipelines = [self._pipeline(name, recipe) for name, recipe in recipes.items()]
        if self.rater and not any(each.rater for each in self.pipelines):
            raise InputError(
                "No recipe of this study reads intelligibility. Drop --intelligibility, or use --recipe clinic."
            )

    @property
    def measured_task(self) -> str | None:
        """The task of the rows that name none, if the recordings are measured at all."""
        for pipeline in self.pipelines:
            if pipeline.front_end.measures:
                return pipeline.front_end.task
        if self.options.measures:
            return self.options.task or "speech"
        return None

    def cohort(self, corpus: Corpus, prepared: Iterable[Clip | UnusableAudio]) -> Cohort:
        measured_task = self.measured_task
        usable = with_usable_marks(prepared, measured_task) if measured_task else prepared
        cohort = super().cohort(corpus, usable)
        return combined(cohort, self.tasks) if self.tasks else cohort

    def cross_validate(self, data: StudyData) -> dict[str, CrossValidation]:
        context = self._context(data)
        longest_s = max(clip.quality.speech_s for clip in data.cohort.clips)
        pipelines = [fitted_to(each, longest_s) for each in self.pipelines]
        announce_time(pipelines, context)
        return {each.name: cross_validate(each, context) for each in pipelines}

    def write(self, found: dict[str, CrossValidation], data: StudyData, stage: Path) -> Study | Comparison:
        first, *others = found.values()
        if others:
            return write_comparison(found, stage, self.options.out)
        return write_study(first, stage, self.options.out)

    def _pipeline(self, name: str, recipe: Recipe) -> Pipeline:
        pipeline = load_pipeline(
            name,
            recipe,
            self.corpora.training,
            self.corpora.outcome,
            pick_device(self.options.device),
            seed=self.options.seed,
            task=self.options.task,
            rater=self.rater.model if self.rater else None,
            table_features=self.corpora.features,
            tasks=self.tasks,
        )
        if self.start and not recipe.network.fits_head_only:
            return started_from(pipeline, self.start.model)
        return pipeline

    def _context(self, data: StudyData) -> StudyContext:
        notices = self.corpora.notices + data_notices(data.cohort, data.duplicates, data.test)
        notices += self._overlap_notices(data.clips)
        if self.measured_task and not self.tasks:
            notices += control_notices(data.cohort.outcome)
        balance = [balancing_cue(data.cohort.corpus, column) for column in self.corpora.balance]
        return StudyContext(
            cohort=data.cohort,
            test=data.test,
            duplicates=data.duplicates,
            splits=data.splits,
            scheme=data.scheme,
            is_dev=data.is_dev,
            call=data.call,
            trials=try_shortcuts(data.cohort, data.splits, self.corpora.restates) if self.options.is_audited else None,
            balance=balance,
            stressed=self.options.stressed,
            reasons=self.options.reasons,
            is_quick=self.options.quick,
            notices=notices,
            measured_task=self.measured_task,
        )

    def _overlap_notices(self, clips: list[Clip]) -> list[Notice]:
        """Stops the study if a model that it builds on has heard its speakers, and warns if nobody can tell."""
        notices = []
        if self.start:
            notices += require_unheard(self.start, clips, "--init", "Pre-train on other speakers")
        if self.rater:
            unrated = [clip for clip in clips if not_given(clip.recording, ["intelligibility"])]
            cure = "Put their listeners' ratings in the manifest"
            notices += require_unheard(self.rater, unrated, "--intelligibility", cure)
        return notices
