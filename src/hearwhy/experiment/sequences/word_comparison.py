"""Recognisers set against each other and against word classifiers, as in the GTSO paper's tables 1 to 4."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Corpus
from hearwhy.core.words import plain
from hearwhy.data.prepare import Clip
from hearwhy.evaluation.comparison import Contender, contenders
from hearwhy.evaluation.word_errors import RecogniserFindings, WordComparisonFindings, WordCounts, score_transcripts
from hearwhy.experiment.base import Experiment, StudyData
from hearwhy.experiment.cohort import Cohort
from hearwhy.experiment.combined.cohorts import decide
from hearwhy.experiment.corpora import StudyCorpora
from hearwhy.experiment.learners import learner_for
from hearwhy.experiment.options import StudyOptions
from hearwhy.experiment.pipelines import Pipeline, fitted_to, load_pipeline
from hearwhy.experiment.results import contender_rows
from hearwhy.experiment.sequences.base import SequenceValidation
from hearwhy.experiment.sequences.recogniser_study import RecogniserExperiment
from hearwhy.inference.private import save_private
from hearwhy.model.batching import pick_device
from hearwhy.model.model import Model
from hearwhy.model.storage import save_model
from hearwhy.narrative.recognition import word_comparison_finding
from hearwhy.recipe.schema import Recipe
from hearwhy.report.manifest_columns import with_manifest_columns
from hearwhy.report.notebook import WithReport
from hearwhy.report.study import word_comparison_page
from hearwhy.results.output import write_files
from hearwhy.results.progress_bar import tracked
from hearwhy.results.tables import Row, write_csv, write_skipped
from hearwhy.training.folds import short_of_training, speaker_groups
from hearwhy.training.splits import Splits, fit_each, out_of_fold


class WordComparison(WithReport, WordComparisonFindings, frozen=True):
    def told(self) -> list[str]:
        return [word_comparison_finding(self)]

    def metric_rows(self) -> list[Row]:
        return contender_rows(self.recipes)


@dataclass(frozen=True, eq=False)
class Entrant:
    """What it wrote for each recording, out of fold and in any test corpus, and what there is to save of it."""

    heard: list[str]
    heard_in_test: list[str]
    trained: Model | SequenceValidation[RecogniserFindings]


class WordComparisonExperiment(Experiment[dict[str, Entrant]]):
    """For a classifier, each distinct transcript is a class."""

    def __init__(self, options: StudyOptions, recipes: Mapping[str, Recipe], corpora: StudyCorpora) -> None:
        super().__init__(options, recipes, corpora)
        texts = tuple(sorted(set(map(plain, corpora.training.column(corpora.column)))))
        self.outcome = Outcome(corpora.column, "classes", texts, texts[-1] if len(texts) == 2 else None)
        self.recognisers: dict[str, RecogniserExperiment] = {}
        self.classifiers: dict[str, Pipeline] = {}
        for name, recipe in recipes.items():
            if recipe.network.study == "transcripts":
                own_options = options.model_copy(update={"out": options.out / name})
                self.recognisers[name] = RecogniserExperiment(own_options, {name: recipe}, corpora)
            else:
                device = pick_device(options.device)
                pipeline = load_pipeline(name, recipe, corpora.training, self.outcome, device, seed=options.seed)
                self.classifiers[name] = pipeline

    def cohort(self, corpus: Corpus, prepared: Iterable[Clip | UnusableAudio]) -> Cohort:
        return next(iter(self.recognisers.values())).cohort(corpus, prepared)

    def cross_validate(self, data: StudyData) -> dict[str, Entrant]:
        found = {}
        if self.classifiers:
            splits = self._word_splits(data)
            found = {name: self._classified(each, data, splits) for name, each in self.classifiers.items()}
        for name, experiment in self.recognisers.items():
            validation = experiment.cross_validate(data)
            heard, in_test = (
                [str(row["prediction"]) for row in validation.tables.get(table, ())]
                for table in ("predictions.csv", "test_predictions.csv")
            )
            found[name] = Entrant(heard, in_test, validation)
        return {name: found[name] for name in self.recipes}

    def write(self, found: dict[str, Entrant], data: StudyData, stage: Path) -> WordComparison:
        for name, entrant in found.items():
            if isinstance(entrant.trained, Model):
                card = save_model(entrant.trained, stage / name / "model")
                save_private(data.cohort.clips, card.weights_sha256, stage / name)
            else:
                self.recognisers[name].write(entrant.trained, data, stage / name)
        heard = {name: each.heard for name, each in found.items()}
        write_csv(stage / "predictions.csv", self._rows(data.cohort, heard, data.splits))
        in_test = {name: each.heard_in_test for name, each in found.items()}
        if data.test:
            write_csv(stage / "test_predictions.csv", self._rows(data.test, in_test, None))
        write_skipped(stage, data.skipped)
        findings = self._findings(data, heard, in_test)
        page = word_comparison_page(findings, word_comparison_finding(findings))
        write_files(stage, {"results.json": findings, "report.html": page})
        return WordComparison(**dict(findings), folder=self.options.out)

    def _word_splits(self, data: StudyData) -> Splits:
        classes = {text: index for index, text in enumerate(self.outcome.classes)}
        truth = np.array([classes[plain(text)] for text in data.cohort.corpus.column(self.outcome.column)])
        splits = replace(data.splits, outcome=self.outcome, truth=truth)
        for trained, _ in splits.train_test:
            short = short_of_training(self.outcome, truth[trained], splits.groups[trained])
            if short or len(classes) < 2:
                raise InputError(
                    "A word classifier needs two transcripts or more, each said by two speakers in every training "
                    f"fold, but {short or 'there is one'}. Leave those rows out with --where, or drop the classifiers."
                )
        return splits

    def _classified(self, pipeline: Pipeline, data: StudyData, splits: Splits) -> Entrant:
        clips = data.cohort.clips
        pipeline = fitted_to(pipeline, max(clip.quality.speech_s for clip in clips))
        learner = learner_for(pipeline, self.outcome, clips, splits.seed)
        parts = data.training_rows
        final, *fits = tracked(fit_each(learner, splits, parts, None), "Fitting", len(parts))
        about = {
            "recipe": pipeline.name,
            "method": pipeline.recipe.method,
            "features": pipeline.features,
            "simulated": data.cohort.simulated,
        }
        model = replace(final.model, card=final.model.card.model_copy(update=about))
        heard = out_of_fold(learner, splits, fits).predicted
        in_test: Iterable[int] = decide(model, data.test).predicted if data.test else []
        texts = self.outcome.classes
        return Entrant([texts[index] for index in heard], [texts[index] for index in in_test], model)

    def _findings(
        self, data: StudyData, heard: Mapping[str, Sequence[str]], in_test: Mapping[str, Sequence[str]]
    ) -> WordComparisonFindings:
        splits = data.splits
        corpus = data.cohort.corpus
        column = self.corpora.column

        def compared(said: Corpus, texts: Mapping[str, Sequence[str]], groups: Array) -> list[Contender]:
            counts = {name: WordCounts(said.column(column), own, groups, splits.seed) for name, own in texts.items()}
            return contenders({name: each.resampled() for name, each in counts.items()})

        test = data.test.corpus if data.test else None
        return WordComparisonFindings(
            simulated=data.simulated,
            recordings=len(corpus),
            speakers=len(set(corpus.speakers)),
            folds=len(splits.train_test),
            seed=splits.seed,
            protocol=data.scheme,
            recipes=compared(corpus, heard, splits.groups),
            classifiers=list(self.classifiers),
            word_scores={
                name: score_transcripts(corpus, column, own, splits.groups, splits.seed) for name, own in heard.items()
            },
            test=compared(test, in_test, speaker_groups(test.speakers)) if test else [],
            test_speakers=len(set(test.speakers)) if test else 0,
            warnings=next(iter(self.recognisers.values())).notices(data),
            call=data.call,
        )

    def _rows(self, cohort: Cohort, heard: Mapping[str, Sequence[str]], splits: Splits | None) -> list[Row]:
        rows = []
        for at, recording in enumerate(cohort.corpus):
            row: Row = {"file": recording.file, "speaker": recording.speaker}
            row["label"] = recording.columns[self.corpora.column]
            row.update({f"prediction_{name}": own[at] for name, own in heard.items()})
            if splits:
                row["fold"] = int(splits.folds[at]) + 1
            rows.append(row)
        return with_manifest_columns(rows, cohort.corpus.recordings)
