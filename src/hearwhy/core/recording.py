"""Descriptions of recordings, kept apart from their samples."""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from hearwhy.core.audio import Audio
from hearwhy.core.tier import Correction, Span


@dataclass(frozen=True)
class UnreadCell:
    """A cell of a known column that was not understood. `place` is such as `Row 3 of manifest.csv`."""

    place: str
    column: str
    text: str
    cure: str

    def __str__(self) -> str:
        return f"{self.place}: `{self.column}` is '{self.text}'. {self.cure}"


@dataclass(frozen=True)
class Recording:
    """A file, or a span of one. `file` is the name the user gave, and `source` is where the sound really is.

    The fields from `start` to `put_back` are the known columns of its manifest row, as they were understood. Channels
    count from 1, and `sex` is f, m or nothing. `columns` holds the row as text, for labels, transcripts and metadata.
    Empty cells are left out.
    """

    file: str
    source: Path | Audio
    speaker: str = ""
    start: float | None = None
    end: float | None = None
    channel: int | None = None
    clinician_spans: tuple[Span, ...] = ()
    prompt_time: float | None = None
    sex: str = ""
    age: float | None = None
    date: datetime.date | None = None
    task: str = ""
    trials: tuple[str, ...] = ()
    calibration_db: float | None = None
    intelligibility: float | None = None
    correct: bool | None = None
    simulated: bool = False
    put_back: bool = False  # the user wants it to count, though it was judged unfit
    has_stale_transcript: bool = False  # other spans are left out than when it was written
    corrections: tuple[Correction, ...] = ()  # to its DDK syllables, in the order in which they were made
    columns: Mapping[str, str] = field(default_factory=dict)
    features: tuple[float, ...] = ()  # its row of a table of features
    unread: tuple[UnreadCell, ...] = ()
    refusal: str = ""  # why the samples that were given cannot be used

    @property
    def visit(self) -> tuple[str, ...]:
        """Equal for recordings of one person on one occasion, as far as the manifest tells."""
        return self.speaker, *(self.columns.get(name, "") for name in ("date", "session", "visit"))

    def with_defaults(self, **columns: str | None) -> Self:
        """With this text in the columns that its row leaves empty."""
        given = {name: text for name, text in columns.items() if text}
        return replace(self, columns=given | dict(self.columns))

    def is_unread(self, column: str) -> bool:
        return any(cell.column == column for cell in self.unread)


@dataclass(frozen=True, eq=False)
class Utterance:
    """What a model is given: speech without the silence around it, and its recording's description if there is one.

    `excluded` are the spans of the file that are not the person's. Those within the speech were cut out of it.
    """

    speech: Audio
    recording: Recording | None = None
    excluded: tuple[Span, ...] = ()

    @property
    def described(self) -> Recording:
        """Its recording, or one of which nothing is known."""
        return self.recording or Recording("", self.speech)

    @property
    def is_rated(self) -> bool:
        return self.described.intelligibility is not None

    def with_rating(self, intelligibility: float | None) -> Self:
        return replace(self, recording=replace(self.described, intelligibility=intelligibility))


@dataclass(frozen=True)
class Skipped:
    """A recording that was left out. `code` says which kind of reason, and names nobody."""

    file: str
    code: str
    reason: str


@dataclass(frozen=True)
class Corpus:
    """Recordings whose speakers are known, and the rows that did not make it in."""

    recordings: tuple[Recording, ...]
    column_names: tuple[str, ...]
    skipped: tuple[Skipped, ...] = ()

    def __len__(self) -> int:
        return len(self.recordings)

    def __iter__(self) -> Iterator[Recording]:
        return iter(self.recordings)

    @property
    def speakers(self) -> list[str]:
        return [recording.speaker for recording in self]

    def column(self, name: str) -> list[str]:
        return [recording.columns.get(name, "") for recording in self]

    def without(self, reasons: Iterable[tuple[str, str] | None]) -> Self:
        """Leave out each recording that is given a code and a reason."""
        pairs = list(zip(self, reasons, strict=True))
        return replace(
            self,
            recordings=tuple(recording for recording, reason in pairs if reason is None),
            skipped=self.skipped + tuple(Skipped(recording.file, *reason) for recording, reason in pairs if reason),
        )
