"""A visit's takes as they are numbered, named and analysed, with those that are lost or damaged."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from hearwhy.audio.quality.check import UNFIT
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Recording
from hearwhy.core.tasks import TASKS, find_trials
from hearwhy.report.terms import TASK_TITLES
from hearwhy.web.edits import TakeState
from hearwhy.web.records import Person, Take, Visit
from hearwhy.web.store import RESTORE, NotThere, Store

UNMEASURED = ("no-speech", "unreadable")


@dataclass(frozen=True)
class NumberedTake:
    """Its `number` is the same in the list, the report and the exports. `path` is its sound's."""

    number: int
    take: Take
    path: Path

    @cached_property
    def state(self) -> TakeState:
        return self.take.state

    @property
    def trials(self) -> tuple[str, ...]:
        """The words of a take with several DDK trials may name them."""
        with suppress(InputError):
            return find_trials(self.state.text) if self.state.task == "ddk" else ()
        return ()

    @property
    def title(self) -> str:
        about = self.state.text if self.state.task == "naming" or self.trials else TASK_TITLES[self.state.task]
        return f"{self.number}. {about} ({self.take.name})" if self.take.name else f"{self.number}. {about}"

    @property
    def stem(self) -> str:
        return f"{self.number:02}-{self.state.task}"

    @cached_property
    def damage(self) -> str:
        if not self.path.is_file():
            return f"Its sound, {self.path}, is missing. {RESTORE}"
        if self.take.size not in (None, self.path.stat().st_size):
            return f"Its sound, {self.path}, is damaged. {RESTORE}"
        return ""

    @property
    def fault(self) -> str:
        """Why it cannot be analysed."""
        return self.damage or (self.take.advice if "channels" in self.take.problems else "")

    @property
    def is_unfit(self) -> bool:
        return any(name in UNFIT or name in UNMEASURED for name in self.take.problems)

    def recording(self) -> Recording:
        """With the corrections that its task has a use for."""
        state = self.state
        recording = Recording(
            self.title,
            self.path,
            channel=state.channel,
            task=state.task,
            clinician_spans=state.excluded,
            put_back=state.put_back,
            prompt_time=self.take.prompt_time,
        )
        if state.task == "naming":
            correct = state.verdict == "right" if state.verdict else None
            return replace(recording, correct=correct).with_defaults(target=state.text, cue=state.cue)
        if state.task == "discourse":
            typed = state.transcript.strip()
            is_stale = bool(typed) and state.transcribed_without != state.excluded
            return replace(recording, has_stale_transcript=is_stale).with_defaults(transcript=typed)
        if state.task == "speech":
            return recording.with_defaults(transcript=state.text)
        if TASKS[state.task] == "ddk":
            return replace(recording, corrections=state.syllables, trials=self.trials)
        return recording


@dataclass(frozen=True)
class VisitTakes:
    """`unread` says what is wrong with each take whose record cannot be read, by its id."""

    person: Person
    visit: Visit
    folder: Path
    takes: list[NumberedTake]
    unread: dict[str, str]

    @classmethod
    def read(cls, store: Store, person: str, visit: str) -> Self:
        stored = store.visits(person).get(visit)
        shelf = store.takes(person, visit)
        found, unread = shelf.read(expected=stored.takes)
        takes = [NumberedTake(at, each, shelf.path(each.id, each.suffix)) for at, each in enumerate(found, start=1)]
        return cls(store.people.get(person), stored, shelf.folder, takes, unread)

    @cached_property
    def counted(self) -> list[NumberedTake]:
        return [each for each in self.takes if not each.state.left_out and not each.fault]

    @property
    def omissions(self) -> list[str]:
        """What a report lacks without the clinician having left it out."""
        faulty = [each for each in self.takes if each.fault and not each.state.left_out]
        return [
            *(f"A take is not counted. {fault}" for fault in self.unread.values()),
            *(f"Take {each.number} is not counted. {each.fault}" for each in faulty),
        ]

    def recordings(self) -> list[Recording]:
        own = [replace(each.recording(), sex=self.person.sex) for each in self.counted]
        return [each.with_defaults(language=self.person.language) for each in own]

    def find(self, take: str) -> NumberedTake:
        for each in self.takes:
            if each.take.id == take:
                return each
        raise NotThere("This take does not exist, or was deleted.")
