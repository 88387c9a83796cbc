"""Records of an earlier format, as those of today. A file is written anew only when its record changes."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from hearwhy.web.edits import CountAnyway, Edit, LeaveOut, MarkSyllables, ScoreAnswer, Transcribe, Use
from hearwhy.web.fields import LAST_SECOND
from hearwhy.web.records import FORMAT, Stored, Take

Fields = dict[str, Any]


def upgraded(kind: type[Stored], stored: Fields) -> Fields:
    fields = stored | {"format": FORMAT}
    if kind is Take and stored["format"] == 1:
        # Their ids are the same at every reading, so that a page can undo them.
        edits = enumerate(_edits_of(stored))
        fields["edits"] = [edit.model_copy(update={"id": f"{number:016x}"}) for number, edit in edits]
    return fields


def set_aside_syllable_files(folder: Path) -> None:
    """Format 1 copied a take's syllables to a TextGrid beside its sound, which would be read in place of the edits."""
    for path in folder.glob("?" * 16 + ".TextGrid"):
        with suppress(FileNotFoundError):  # the other process was first
            path.replace(path.with_suffix(".format-1.TextGrid"))


def _edits_of(take: Fields) -> Iterator[Edit]:
    """Format 1 held the corrections' outcome, and not their steps."""
    syllables = [span for trial in take["trials"] for span in trial["syllables"]]
    if syllables:
        yield MarkSyllables(removed=_shown(take["excluded"], syllables), added=syllables)
    for span in take["excluded"]:
        yield LeaveOut(span=span)
    if take.get("put_back"):
        yield CountAnyway(counts=True)
    if take["verdict"]:
        yield ScoreAnswer(verdict=take["verdict"])
    if take.get("transcript"):
        yield Transcribe(transcript=take["transcript"])
    if take["left_out"]:
        yield Use(left_out=True)


def _shown(excluded: list[list[float]], syllables: list[list[float]]) -> list[tuple[float, float]]:
    """Where the stored syllables are all that there are. A span that was left out before they were stored has none."""
    middles = [(start + end) / 2 for start, end in syllables]
    unseen = [(start, end) for start, end in excluded if not any(start < each < end for each in middles)]
    starts = [0.0, *(end for _, end in unseen)]
    ends = [*(start for start, _ in unseen), LAST_SECOND]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if end > start]
