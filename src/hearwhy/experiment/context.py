"""What all recipes of a study of labels share: its data, its warnings, and how far each shortcut gets."""

from collections.abc import Sequence
from dataclasses import dataclass

from hearwhy.core.errors import InputError
from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Corpus
from hearwhy.data.known_columns import cell_notices
from hearwhy.data.leaks import duplicate_notices
from hearwhy.data.skips import skip_notices
from hearwhy.data.speakers import speaker_notices
from hearwhy.evaluation.audit import CueTrial, try_cue
from hearwhy.evaluation.corpus_summary import corpus_notices
from hearwhy.evaluation.cues import Cue, audio_cues, column_cue, metadata_cues
from hearwhy.experiment.base import StudyData
from hearwhy.experiment.cohort import Cohort
from hearwhy.results.progress_bar import tracked
from hearwhy.results.records import Notice
from hearwhy.training.splits import Splits


@dataclass(frozen=True, eq=False)
class StudyContext(StudyData):
    """`trials` is None without the audit. `measured_task` is given if the recordings are measured."""

    trials: Sequence[CueTrial] | None
    balance: Sequence[Cue]
    stressed: int
    reasons: bool
    is_quick: bool
    notices: Sequence[Notice]
    measured_task: str | None


def data_notices(cohort: Cohort, duplicates: Sequence[tuple[int, int]], test: Cohort | None = None) -> list[Notice]:
    notices = duplicate_notices(cohort.clips, duplicates)
    notices += speaker_notices(cohort.corpus)
    notices += skip_notices(cohort.corpus.skipped)
    notices += cell_notices([*cohort.corpus, *(test.corpus if test else ())], label=cohort.outcome.column)
    notices += corpus_notices(cohort.corpus, cohort.clips, cohort.outcome.column)
    if test:
        notices += skip_notices(test.corpus.skipped, where=" of the test corpus")
    return notices


def control_notices(outcome: Outcome) -> list[Notice]:
    """For a study that measures its recordings, and so might give `assess` its reference ranges."""
    if outcome.is_number or outcome.controls is not None:
        return []
    message = (
        "The names do not tell for sure which class is healthy, so no reference ranges are derived from this study. "
        "If one class holds healthy speakers only, name it with --controls."
    )
    return [Notice(code="no-controls", message=message)]


def try_shortcuts(cohort: Cohort, splits: Splits, restates: Sequence[str]) -> list[CueTrial]:
    cues = metadata_cues(cohort.corpus, cohort.outcome.column) + audio_cues([clip.quality for clip in cohort.clips])
    trials = (try_cue(splits, cue, restates) for cue in cues)
    return list(tracked(trials, "Trying shortcuts", len(cues)))


def balancing_cue(corpus: Corpus, column: str) -> Cue:
    cue = column_cue(corpus, column)
    if not cue.varies:
        raise InputError(
            f"All recordings have the same '{column}', so there is nothing to balance. Drop it from --balance."
        )
    return cue
