"""A clinician's transcript of a recording, as CHAT utterances: from a CHAT file, a TextGrid or plain text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from hearwhy.core.arguments import PathLike
from hearwhy.core.disfluency import main_tier, utterances_of
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Recording
from hearwhy.core.tier import Span
from hearwhy.core.words import Word, plain
from hearwhy.data.chat import SUFFIX, read_turns
from hearwhy.data.textgrid import read_textgrid, textgrid_of

CODED = re.compile(r"\[[/x:*+]|&[-+=]|\(\.+\)")
FILE_COLUMNS = {SUFFIX: "chat", ".textgrid": "textgrid"}
SILENCES = frozenset({"sil", "sp", "spn", "<sil>"})


def corrected_transcripts(recording: Recording) -> tuple[str, list[list[str]]]:
    """Where it comes from, and its utterances; there may be none. A TextGrid's two tiers may each give one."""
    if path := _chat_of(recording):
        own = [each.tier for each in read_turns(path) if each.is_studied and _is_within(each.span, recording)]
        return "chat", [own]
    if text := recording.columns.get("transcript"):
        if column := FILE_COLUMNS.get(PurePath(text).suffix.lower()):
            raise InputError(f"its transcript is a file's name, which belongs in a `{column}` column")
        return "text", [[tier for line in text.splitlines() for tier in _from_text(line)]]
    path = textgrid_of(recording)
    tiers = read_textgrid(path) if path else {}
    readings = []
    if "words" in tiers:
        spans = tiers["words"].between(recording.start, recording.end).spans
        words = [Word(each.label, each.start, each.end, 1) for each in spans if each.label.lower() not in SILENCES]
        readings.append(list(map(main_tier, utterances_of([each for each in words if plain(each.text)]))))
    if "utterances" in tiers:
        spans = tiers["utterances"].between(recording.start, recording.end).spans
        readings.append([tier for each in spans for tier in _from_text(each.label, is_one=True)])
    return "textgrid", readings


def with_transcript(recordings: Sequence[Recording], given: PathLike | None) -> list[Recording]:
    """`given` is a text, or the CHAT file or the TextGrid that holds it."""
    text = str(given or "")
    column = FILE_COLUMNS.get(PurePath(text).suffix.lower())
    if column is None:
        return [each.with_defaults(transcript=text) for each in recordings]
    path = Path(text).expanduser()
    if not path.is_file():
        raise InputError(f"--transcript {text} does not exist. Check the path.")
    if len({each.file for each in recordings}) > 1:
        raise InputError(f"--transcript {text} is of one recording. For several, name each in a `{column}` column.")
    return [each.with_defaults(**{column: str(path)}) for each in recordings]


def without_others_turns(recordings: Sequence[Recording]) -> list[Recording]:
    """A CHAT file stands for its utterances, and a discourse is all of them, without what the others say."""
    wholes = []
    seen = set()
    for each in recordings:
        is_utterance = each.task == "discourse" and "participant" in each.columns and _chat_of(each)
        if is_utterance and (each.file, each.speaker) in seen:
            continue
        seen.add((each.file, each.speaker))
        whole = replace(each, start=None, end=None) if is_utterance else each
        if each.task == "discourse" and (path := _chat_of(each)):
            theirs = (Span(*turn.span) for turn in read_turns(path) if turn.span and not turn.is_studied)
            whole = replace(whole, clinician_spans=(*each.clinician_spans, *theirs))
        wholes.append(whole)
    return wholes


def _chat_of(recording: Recording) -> Path | None:
    """The one that the manifest names, or else the one beside the audio with the same name."""
    if "chat" in recording.columns:
        return Path(recording.columns["chat"])
    if not isinstance(recording.source, Path) or not recording.source.name:
        return None
    beside = recording.source.with_suffix(SUFFIX)
    return beside if beside.is_file() else None


def _is_within(span: tuple[float, float] | None, recording: Recording) -> bool:
    return span is None or (recording.start or 0) <= sum(span) / 2 <= (recording.end or float("inf"))


def _from_text(line: str, *, is_one: bool = False) -> list[str]:
    """A line with CHAT's codes is taken as it is."""
    if CODED.search(line):
        return [line.strip()]
    words = [Word(each, 0, 0, 1) for each in line.split() if plain(each)]
    return [main_tier(each) for each in ([words] if is_one else utterances_of(words)) if each]
