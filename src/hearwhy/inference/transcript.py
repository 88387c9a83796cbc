"""What was said in one recording, and how it compares with its target."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field

from hearwhy.core.recording import Recording, Skipped
from hearwhy.core.text import NOT_AVAILABLE, spelling_key, tidy
from hearwhy.core.version import VERSION
from hearwhy.core.words import Word, plain_words
from hearwhy.results.records import FORMAT, Notice, Record

LONGEST_NAME = 3  # words
NAME_OF_SEVERAL = re.compile(r"^an? \w+ of (?=\w+( \w+)?$)", re.IGNORECASE)
TIME_LIMIT_S = 30.0  # the Philadelphia Naming Test's
NotCounted = Literal["late", "among guesses", "taken back", "not as an answer"]
NO_CUE = NOT_AVAILABLE | {"no", "0", "false"}
ErrorType = Literal["semantic", "formal", "mixed", "unrelated", "nonword", "description", "no-response", "other"]


def is_text_to_read(target: str) -> bool:
    """An article and "of" hardly lengthen a name, as in "a pair of scissors"."""
    return len(plain_words(NAME_OF_SEVERAL.sub("", target))) > LONGEST_NAME


def cue_of(recording: Recording) -> str:
    cue = recording.columns.get("cue", "")
    return "" if spelling_key(cue) in NO_CUE else tidy(cue)


class Naming(Record, frozen=True):
    """`p_correct` is the chance that the target was said, and `confidence` that of the verdict.

    `latency_s` runs from the prompt to the first word that is no filler, and `target_latency_s` to the right one.
    `phones` are the changes from the target to the nearest words. `understood` is the share of its words heard.
    With `listen`, the recogniser cannot tell, and `correct` is only its best guess. `cue` is what the clinician gave.
    `not_counted` says why the answer is wrong although the target was said.
    """

    target: str
    correct: bool
    confidence: float | None = None
    p_correct: float | None = None
    first_try: bool = False
    latency_s: float | None = None
    target_latency_s: float | None = None
    phones: tuple[str, ...] = ()
    understood: float = 0.0
    overruled: bool = False
    listen: bool = False
    first_attempt: str = ""
    final_answer: str = ""
    error_type: ErrorType | None = None
    cue: str = ""
    not_counted: NotCounted | None = None

    @property
    def is_reading(self) -> bool:
        return is_text_to_read(self.target)

    @property
    def is_self_corrected(self) -> bool:
        """Right after another attempt. Where the clinician overruled a miss, the attempts are not known."""
        is_known = not self.overruled or ((self.p_correct or 0) >= 0.5 and self.first_attempt != self.final_answer)
        return self.verdict == "right" and not self.first_try and is_known

    @property
    def verdict(self) -> str:
        if self.listen:
            return "listen"
        return "right" if self.correct else "wrong"


@dataclass(frozen=True)
class Tally:
    """Of the `scored` answers, so many are `right`, and so many only when `cued`. Those to `listen` to are apart."""

    right: int
    cued: int
    scored: int
    listen: int

    @classmethod
    def of(cls, answers: Sequence[Naming]) -> Self:
        scored = [each for each in answers if not each.listen]
        cued = sum(each.correct and bool(each.cue) for each in scored)
        return cls(sum(each.correct for each in scored) - cued, cued, len(scored), len(answers) - len(scored))

    def __str__(self) -> str:
        parts = [f"{self.right} of {self.scored} right"]
        if self.cued:
            parts.append(f"{self.cued} more after a cue")
        if self.listen:
            parts.append(f"{self.listen} to listen to")
        return ", ".join(parts)


class Transcript(Record, frozen=True):
    """`text` is verbatim, with `xxx` for the unintelligible. `heard` is the free reading, if a word list chose it."""

    file: str
    speaker: str = ""
    start: float | None = None
    end: float | None = None
    text: str = ""
    status: Literal["ok", "no-speech", "none-of-these", "refused"]
    reason: str = ""
    language: str = ""
    confidence: float | None = None
    heard: str | None = None
    utterances: list[list[Word]] = Field(default_factory=list)
    naming: Naming | None = None
    file_end: float = 0.0
    quality: tuple[str, ...] = ()


class TranscriptFindings(Record, frozen=True):
    format: int = FORMAT
    hearwhy: str = VERSION
    recogniser: str
    enhanced: bool
    transcripts: list[Transcript]
    skipped: list[Skipped]
    warnings: list[Notice]
