"""TalkBank's CHAT transcripts: read as a corpus of each participant's timed utterances, and written."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from hearwhy.audio.decode import SUFFIXES
from hearwhy.core.disfluency import main_tier
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Corpus, Recording, Skipped
from hearwhy.core.text import readable_name
from hearwhy.core.tier import Span
from hearwhy.core.words import Word
from hearwhy.data.chat_words import parsed_chat, words_said
from hearwhy.data.known_columns import with_cells
from hearwhy.data.languages import language_code
from hearwhy.data.speakers import person_in_name
from hearwhy.data.text_files import read_text

SUFFIX = ".cha"
STUDIED = ("Participant", "Subject", "Patient", "Target_Child", "Target_Adult")
CLINICIANS = ("Investigator", "Clinician", "Therapist", "Doctor", "Nurse")
COLUMNS = ("transcript", "participant", "language", "sex", "age", "label", "date")
UNCHECKED = "@Comment:\tRecognised by machine, and not checked"
UNMARKED = "it starts with none of @, * and %"
UNNAMED = "the utterance's speaker is not among @Participants"
BULLET = re.compile('\x15(?:%\\w+:"[^"]*"_)?(\\d+)_(\\d+)-?\x15')


def is_chat(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def read_chat(path: Path) -> Corpus:
    """Those who are studied, or else all but the clinicians. What others say meanwhile is marked as not theirs."""
    entries = list(_entries(path))
    headers = _headers(entries)
    people = {each.code: each for each in headers.participants}
    if not people:
        raise InputError(
            f"Line {entries[0][0]} of {path}: no @Participants header follows, so nobody is named. Add one."
        )
    studied = _studied(people)
    turns = [(line, text, text[1:].partition(":")[0], _span(text)) for line, text in entries if text.startswith("*")]
    described = {code: _described(path, entries, people[code], headers) for code in studied}
    is_ca = "CA" in (headers.options or "")
    name = readable_name(path.name)
    recordings = []
    skipped = []
    for line, text in entries:
        if not text.startswith(("@", "*", "%")):
            skipped.append(Skipped(f"{name}, line {line}", "chat", UNMARKED))
    for line, text, code, span in turns:
        fault = _bracket_fault(text) if code in people else UNNAMED
        if not fault and code in studied:
            fault = _timing_fault(span)
        if fault:
            skipped.append(Skipped(f"{name}, line {line}", "chat", fault))
        elif code in studied and span:
            theirs = (each for _, _, who, each in turns if each and who != code)
            overlaps = tuple(
                Span(start, end) for start, end in theirs if start < end and start < span[1] and end > span[0]
            )
            recording = replace(described[code], start=span[0], end=span[1], clinician_spans=overlaps)
            recordings.append(recording.with_defaults(transcript=words_said(text, is_ca=is_ca)))
    if not any(text.lower().startswith("@end") for _, text in entries):
        skipped.append(Skipped(f"{name}, line {entries[-1][0]}", "chat", "no @End follows, so it may be cut short"))
    return Corpus(tuple(recordings), COLUMNS, tuple(skipped))


class Turn(NamedTuple):
    """An utterance's main tier, without its time."""

    tier: str
    span: Span | None
    is_studied: bool


class Dialogue(NamedTuple):
    """`media` is its sound's name, if it gives one. One that `is_unchecked` is as the recogniser wrote it."""

    turns: list[Turn]
    media: str
    is_unchecked: bool


def read_dialogue(path: Path) -> Dialogue:
    """With all its turns, timed or not."""
    entries = list(_entries(path))
    headers = _headers(entries)
    people = {each.code: each for each in headers.participants}
    studied = _studied(people)
    turns = []
    for line, text in entries:
        if text.startswith(("@", "%")):
            continue
        place = f"Line {line} of {path}"
        if not text.startswith("*"):
            raise InputError(f"{place}: {UNMARKED}. An utterance starts as *PAR: does.")
        code, _, tier = text[1:].partition(":")
        if code not in people:
            raise InputError(f"{place}: {UNNAMED}. Name all there, as in `PAR Participant, INV Investigator`.")
        if fault := _bracket_fault(text):
            raise InputError(f"{place}: {fault}.")
        times = _span(text)
        turns.append(Turn(BULLET.sub("", tier).strip(), Span(*times) if times else None, code in studied))
    texts = [text for _, text in entries]
    comment = _unchecked_comment([each for each in texts if each.startswith("*")])
    return Dialogue(turns, _media_name(headers), is_unchecked=comment in texts)


def media_near(path: Path, stems: Sequence[str]) -> Path | None:
    """A sound beside this file, or in `media/` there."""
    files = sorted(each for folder in (path.parent, path.parent / "media") for each in folder.glob("*"))
    sounds = [each for each in files if each.suffix.lower() in SUFFIXES]
    return next((each for stem in stems for each in sounds if stem in (each.stem, readable_name(each.stem))), None)


def read_chats(paths: Sequence[Path]) -> Corpus:
    parts = list(map(read_chat, paths))
    skipped = tuple(each for part in parts for each in part.skipped)
    return Corpus(tuple(each for part in parts for each in part.recordings), COLUMNS, skipped)


def untimed(skipped: Sequence[Skipped]) -> InputError:
    cause = f"{skipped[0].file}: {skipped[0].reason}" if skipped else "it has none"
    return InputError(
        f"The transcript has no utterance that can be found in a recording ({cause}). Link it to its media."
    )


def write_chat(path: Path, media: str, language: str, utterances: Sequence[Sequence[Word]]) -> None:
    """`media` is the sound's name without its extension."""
    from langcodes import Language

    code = Language.get(language).to_alpha3()
    turns = []
    for words in utterances:
        bullet = f"\x15{round(1000 * words[0].start)}_{round(1000 * words[-1].end)}\x15"
        turns.append(f"*PAR:\t{main_tier(words)} {bullet}")
    headers = [
        "@UTF8",
        "@Begin",
        f"@Languages:\t{code}",
        "@Participants:\tPAR Participant",
        f"@ID:\t{code}|hearwhy|PAR|||||Participant|||",
        f"@Media:\t{media}, audio",
        _unchecked_comment(turns),
    ]
    path.write_text("\n".join([*headers, *turns, "@End", ""]), encoding="utf-8", errors="replace")


def _unchecked_comment(turns: Sequence[str]) -> str:
    """Nobody deletes it after correcting, so a checksum shows whether it still holds."""
    checksum = zlib.crc32("".join(turns).encode(errors="replace"))
    return f"{UNCHECKED} ({checksum:08x})"


def _entries(path: Path) -> Iterator[tuple[int, str]]:
    """Each header, utterance and tier, joined up, with the number of its first line."""
    try:
        text = read_text(path).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as text ({getattr(error, 'strerror', 'unknown encoding')}).") from None
    if not text.lstrip().startswith("@"):
        raise InputError(f"Line 1 of {path}: a CHAT file starts with a header, such as @UTF8 or @Begin.")
    line = 1
    for entry in re.split(r"\n(?![\t ])", text):
        if entry.strip():
            joined = re.sub(r"\n\s+", " ", entry.strip())
            yield line, re.sub(r"^([^:]*:)\s*", "\\1\t", joined, count=1)  # CHAT wants a tab after the colon
        line += entry.count("\n") + 1


def _headers(entries: Sequence[tuple[int, str]]) -> Any:
    return parsed_chat("\n".join(text for _, text in entries if text.startswith("@"))).headers()[0]


def _studied(people: Mapping[str, Any]) -> list[str]:
    by_role = [code for code, each in people.items() if each.role in STUDIED]
    not_clinicians = [code for code, each in people.items() if each.role not in CLINICIANS]
    return by_role or not_clinicians or list(people)


def _bracket_fault(text: str) -> str:
    if text.count("[") != text.count("]") or text.count("\x15") % 2:
        return "the utterance has a bracket or a time mark that is never closed"
    return ""


def _timing_fault(span: tuple[float, float] | None) -> str:
    if span is None:
        return "the utterance has no time marks"
    if span[1] <= span[0]:
        return "its time marks are out of order"
    return ""


def _span(text: str) -> tuple[float, float] | None:
    marks = BULLET.findall(text)
    return (int(marks[0][0]) / 1000, int(marks[-1][1]) / 1000) if marks else None


def _described(path: Path, entries: Sequence[tuple[int, str]], person: Any, headers: Any) -> Recording:
    """What the headers say of all this person's utterances. pylangacq drops an age or a sex that it cannot read."""
    stem = _media_name(headers) or path.stem
    media = media_near(path, [stem, path.stem]) or path.parent / f"{stem}.wav"
    columns = {
        "language": language_code(next(iter(headers.languages or ()), "")),
        "label": person.group or "",
        "participant": person.code,
        "chat": str(path),
    }
    recording = Recording(readable_name(str(media)), media, _speaker(path, person)).with_defaults(**columns)
    for line, text in entries:
        name, _, value = text.partition(":\t")
        fields = [each.strip() for each in value.split("|")]
        if name == "@ID" and fields[2:3] == [person.code]:
            cells = dict(zip(("age", "sex"), fields[3:], strict=False))
        elif name == "@Date" and "date" not in recording.columns:
            cells = {"date": value}
        else:
            continue
        place = f"Line {line} of {readable_name(path.name)}"
        recording = with_cells(recording.with_defaults(**cells), cells, place)
    return recording


def _speaker(path: Path, person: Any) -> str:
    """CHILDES keeps the visits of a named child in a folder of that name. Other banks number them in the file's."""
    folder = readable_name(path.absolute().parent.name)
    is_own_folder = person.name and person.name.casefold() == folder.casefold() != person.role.casefold()
    return f"{folder if is_own_folder else person_in_name(readable_name(path.stem))}-{person.code}"


def _media_name(headers: Any) -> str:
    """It never leads out of the folder."""
    return re.split(r"[/\\]", (headers.media or {}).get("filename") or "")[-1].strip('"')
