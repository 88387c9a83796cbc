"""A study of a recogniser, whose labels are transcripts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.core.recording import Corpus, Recording
from hearwhy.data.languages import language_of
from hearwhy.data.prepare import Clip
from hearwhy.evaluation.word_errors import RecogniserFindings, error_counts, score_transcripts
from hearwhy.experiment.base import StudyData
from hearwhy.experiment.cohort import Cohort
from hearwhy.experiment.corpora import StudyCorpora
from hearwhy.experiment.options import StudyOptions
from hearwhy.experiment.sequences.base import SequenceExperiment, SequenceValidation, fit_folds
from hearwhy.experiment.sequences.recogniser_training import LONGEST_S, RecogniserTrainer, speech_pipeline
from hearwhy.inference.recognisers import transcribed
from hearwhy.inference.transcript import Transcript
from hearwhy.inference.transcription import Transcriber
from hearwhy.narrative.recognition import recogniser_finding
from hearwhy.networks.speech_transformer import LONGEST_TEXT
from hearwhy.recipe.schema import Recipe
from hearwhy.recognition.trained import TrainedRecogniser
from hearwhy.report.notebook import WithModel
from hearwhy.report.study import recogniser_page
from hearwhy.results.progress_bar import tracked
from hearwhy.results.tables import Row
from hearwhy.training.folds import speaker_groups


class RecogniserStudy(WithModel, RecogniserFindings, frozen=True):
    def told(self) -> list[str]:
        return [recogniser_finding(self)]


class RecogniserExperiment(SequenceExperiment[RecogniserFindings]):
    def __init__(self, options: StudyOptions, recipes: Mapping[str, Recipe], corpora: StudyCorpora) -> None:
        super().__init__(options, recipes, corpora)
        self.pipeline = speech_pipeline(self.name, self.recipe, self.device)

    def cohort(self, corpus: Corpus, prepared: Iterable[Clip | UnusableAudio]) -> Cohort:
        return short_enough(super().cohort(corpus, prepared), self.corpora.column)

    def cross_validate(self, data: StudyData) -> SequenceValidation[RecogniserFindings]:
        cohort = data.cohort
        splits = data.splits
        column = self.corpora.column
        trainer = RecogniserTrainer.of(self.pipeline, cohort.clips, column, splits.groups, splits.seed)
        fits = fit_folds(trainer.fit, data)

        transcripts = _out_of_fold(fits.folds, data)
        scores = score_transcripts(
            cohort.corpus, column, [each.text for each in transcripts], splits.groups, splits.seed
        )
        rows = _prediction_rows(cohort, column, transcripts)
        for row, fold in zip(rows, splits.folds, strict=True):
            row["fold"] = int(fold) + 1
        tables: dict[str, list[Row]] = {
            "predictions.csv": rows,
            "speakers.csv": [{"speaker": speaker, **own} for speaker, own in scores.by_speaker.items()],
        }

        test_scores = None
        if data.test:
            corpus = data.test.corpus
            tested = transcribe_rows(fits.final, data.test, range(len(corpus)))
            speakers = speaker_groups(corpus.speakers)
            test_scores = score_transcripts(corpus, column, [each.text for each in tested], speakers, splits.seed)
            tables["test_predictions.csv"] = _prediction_rows(data.test, column, tested)

        findings = RecogniserFindings(
            **dict(self.run_record(data, fits.curves)),
            recordings=scores.recordings,
            speakers=scores.speakers,
            words=scores.words,
            vocabulary=scores.vocabulary,
            metrics=scores.metrics,
            groups=scores.groups,
            by_speaker=scores.by_speaker,
            test=test_scores,
        )
        language = Counter(language_of(each) or "en" for each in cohort.corpus).most_common(1)[0][0]
        card = fits.final.card.model_copy(update={"simulated": cohort.simulated, "language": language})
        return SequenceValidation(findings=findings, card=card, network=fits.final.network, tables=tables)

    def page(self, findings: RecogniserFindings) -> str:
        return recogniser_page(findings, recogniser_finding(findings))

    def result(self, findings: RecogniserFindings) -> RecogniserStudy:
        return RecogniserStudy(**dict(findings), folder=self.options.out)


def short_enough(cohort: Cohort, column: str) -> Cohort:
    """Without the recordings whose sound or transcript is longer than a recogniser takes at once."""
    short = [
        clip.quality.speech_s <= LONGEST_S and len(clip.recording.columns[column]) < LONGEST_TEXT - 1
        for clip in cohort.clips
    ]
    if not any(short):
        raise InputError(
            f"Every recording lasts over {LONGEST_S:.0f} s, or has too long a transcript. Give their sentences as rows "
            "with `start` and `end`."
        )
    fault = ("too-long", f"it lasts over {LONGEST_S:.0f} s, or its transcript is too long; give its sentences as spans")
    corpus = cohort.corpus.without(None if is_short else fault for is_short in short)
    clips = [clip for clip, is_short in zip(cohort.clips, short, strict=True) if is_short]
    return replace(cohort, corpus=corpus, clips=clips)


def transcribe_rows(recogniser: TrainedRecogniser, cohort: Cohort, rows: Sequence[int] | Array) -> list[Transcript]:
    """Just as `transcribe` would, but with no target to score."""
    recordings = [_without_target(cohort.corpus.recordings[row]) for row in rows]
    return list(transcribed(Transcriber(recogniser, enhance=recogniser.enhances), recordings))


def _without_target(recording: Recording) -> Recording:
    columns = {name: cell for name, cell in recording.columns.items() if name != "target"}
    return replace(recording, columns=columns, prompt_time=None)


def _out_of_fold(recognisers: Sequence[TrainedRecogniser], data: StudyData) -> list[Transcript]:
    """Each recording's transcript by the fold that never heard its speaker."""
    by_fold = (
        transcript
        for recogniser, (_, tested) in zip(recognisers, data.splits.train_test, strict=True)
        for transcript in transcribe_rows(recogniser, data.cohort, tested)
    )
    transcripts = list(tracked(by_fold, "Transcribing", len(data.cohort.clips)))
    return [transcripts[place] for place in data.splits.fold_order]


def _prediction_rows(cohort: Cohort, column: str, transcripts: Sequence[Transcript]) -> list[Row]:
    rows: list[Row] = []
    for recording, transcript in zip(cohort.corpus, transcripts, strict=True):
        said = recording.columns[column]
        counts = error_counts(said, transcript.text)
        rows.append(
            {
                "file": recording.file,
                "speaker": recording.speaker,
                "label": said,
                "prediction": transcript.text,
                "confidence": transcript.confidence,
                "words": counts["words"],
                "substituted": counts["substituted"],
                "deleted": counts["deleted"],
                "inserted": counts["inserted"],
            }
        )
    return rows
