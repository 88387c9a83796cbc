"""The clinician's corrections to a take. Each is one step, which is stored and can be undone."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from hearwhy.audio.splice import Splice
from hearwhy.core.tier import Correction, Span
from hearwhy.web.fields import Channel, Cue, Id, Line, Score, Stretch, Task, new_id


@dataclass(frozen=True)
class TakeState:
    """A take after its edits. What belongs to another task is kept, and applies again when the take has that task.

    `counted_as` are the tasks under which it counts though it is unfit.
    """

    task: Task
    text: str
    channel: int | None
    cue: Cue
    left_out: bool = False
    counted_as: tuple[Task, ...] = ()
    excluded: tuple[Span, ...] = ()
    syllables: tuple[Correction, ...] = ()
    verdict: Score = ""
    transcript: str = ""
    transcribed_without: tuple[Span, ...] = ()  # what was excluded when the transcript was last typed

    @property
    def put_back(self) -> bool:
        return self.task in self.counted_as


class Step(BaseModel, frozen=True):
    """A page gives the `id`, so that it can send a step again, or go on with it, without making a second."""

    id: Id = Field(default_factory=new_id)


class LeaveOut(Step, frozen=True):
    kind: Literal["leave-out"] = "leave-out"
    span: Stretch

    @property
    def title(self) -> str:
        return "leaving out {:.1f} to {:.1f} s".format(*self.span)

    def applied(self, take: TakeState) -> TakeState:
        return replace(take, excluded=Splice.of([*take.excluded, Span(*self.span)]).spans)


class PutBack(Step, frozen=True):
    kind: Literal["put-back"] = "put-back"
    span: Stretch

    @property
    def title(self) -> str:
        return "putting back {:.1f} to {:.1f} s".format(*self.span)

    def applied(self, take: TakeState) -> TakeState:
        start, end = self.span
        left = []
        for each in take.excluded:
            left.append(Span(each.start, min(each.end, start)))
            left.append(Span(max(each.start, end), each.end))
        return replace(take, excluded=tuple(each for each in left if each.end > each.start))


class MarkSyllables(Step, frozen=True):
    kind: Literal["syllables"] = "syllables"
    removed: list[Stretch] = Field(default_factory=list)
    added: list[Stretch] = Field(default_factory=list)

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if any(first[1] > second[0] for first, second in pairwise(sorted(self.added))):
            raise ValueError("Syllables may not overlap.")
        return self

    @property
    def title(self) -> str:
        if not self.added:
            return "removing a syllable"
        return "correcting syllables" if self.removed else "adding a syllable"

    def applied(self, take: TakeState) -> TakeState:
        removed = tuple(Span(*each) for each in self.removed)
        added = tuple(Span(*each) for each in self.added)
        return replace(take, syllables=(*take.syllables, Correction(removed, added)))


class FindSyllables(Step, frozen=True):
    kind: Literal["find-syllables"] = "find-syllables"

    @property
    def title(self) -> str:
        return "finding the syllables anew"

    def applied(self, take: TakeState) -> TakeState:
        return replace(take, syllables=())


class Describe(Step, frozen=True):
    kind: Literal["describe"] = "describe"
    task: Task
    text: Line = ""
    channel: Channel | None = None

    @property
    def title(self) -> str:
        return "changing its task, words or channel"

    def applied(self, take: TakeState) -> TakeState:
        return replace(take, task=self.task, text=self.text, channel=self.channel)


class Use(Step, frozen=True):
    kind: Literal["use"] = "use"
    left_out: bool

    @property
    def title(self) -> str:
        return "leaving it out" if self.left_out else "using it again"

    def applied(self, take: TakeState) -> TakeState:
        return replace(take, left_out=self.left_out)


class CountAnyway(Step, frozen=True):
    kind: Literal["count"] = "count"
    counts: bool

    @property
    def title(self) -> str:
        return "counting it anyway" if self.counts else "taking it out again"

    def applied(self, take: TakeState) -> TakeState:
        others = tuple(each for each in take.counted_as if each != take.task)
        return replace(take, counted_as=(*others, take.task) if self.counts else others)


class ScoreAnswer(Step, frozen=True):
    kind: Literal["score"] = "score"
    verdict: Score

    @property
    def title(self) -> str:
        return f"scoring it {self.verdict}" if self.verdict else "removing your score"

    def applied(self, take: TakeState) -> TakeState:
        return replace(take, verdict=self.verdict)


class NoteCue(Step, frozen=True):
    kind: Literal["cue"] = "cue"
    cue: Cue

    @property
    def title(self) -> str:
        return "changing its cue"

    def applied(self, take: TakeState) -> TakeState:
        return replace(take, cue=self.cue)


class Transcribe(Step, frozen=True):
    kind: Literal["transcript"] = "transcript"
    transcript: str = Field(max_length=100_000)

    @property
    def title(self) -> str:
        return "correcting the transcript"

    def applied(self, take: TakeState) -> TakeState:
        return replace(take, transcript=self.transcript, transcribed_without=take.excluded)


Edit = Annotated[
    LeaveOut
    | PutBack
    | MarkSyllables
    | FindSyllables
    | Describe
    | Use
    | CountAnyway
    | ScoreAnswer
    | NoteCue
    | Transcribe,
    Field(discriminator="kind"),
]
