"""A clinician's transcript of a recording, as CHAT utterances: from a CHAT file, a TextGrid or plain text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from hearwhy.core.arguments import PathLike
from hearwhy.core.disfluency import main_tier, utterances_of
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Recording
from hearwhy.core.text import readable_name
from hearwhy.core.tier import Span
from hearwhy.core.words import Word, plain
from hearwhy.data.chat import SUFFIX, read_turns
from hearwhy.data.chat_words import words_said
from hearwhy.data.text_files import read_text
from hearwhy.data.textgrid import read_textgrid, textgrid_of

CODED = re.compile(r"\[[/x:*+]|&[-+=]|\(\.+\)")
BARE_TIMES = re.compile(r"\W?\b\d+_\d+\b\W?")  # an editor may lose the marks around them
BARE_FILLER = re.compile(r"(?<![^\s<])([Uu][hm]|[Ee]rm)(?![\w@'-])")
FILE_NAME = re.compile(r".*\.(cha|textgrid|txt|docx?|rtf|odt|pdf)|\S*\w[/\\]\w\S*[^\s/]", re.IGNORECASE)
FILE_COLUMNS = {SUFFIX: "chat", ".textgrid": "textgrid"}
SILENCES = frozenset({"sil", "sp", "spn", "<sil>"})
LEAST_COVERED, MOST_BEYOND_S = 0.5, 5.0
UNTIMED = "the other speaker's turns have no times, so their time counts as the person's"


@dataclass(frozen=True)
class Corrected:
    """Each of the `readings` is a list of utterances. There may be none, and a TextGrid's two tiers each give one."""

    source: str
    readings: list[list[str]]
    note: str = ""


def corrected_transcript(recording: Recording, speech: Span) -> Corrected:
    """Raises InputError for one that cannot be of this speech."""
    if path := _chat_of(recording):
        return _from_chat(path, recording, speech)
    if text := recording.columns.get("transcript"):
        if FILE_NAME.fullmatch(text):
            raise InputError("its `transcript` is a file's name. Put the text there, or a CHAT file in a `chat` column")
        return Corrected("text", [[tier for line in text.splitlines() for tier in _from_text(line)]])
    path = textgrid_of(recording)
    tiers = read_textgrid(path) if path else {}
    readings = []
    if "words" in tiers:
        spans = tiers["words"].between(recording.start, recording.end).spans
        _require_fit(spans, speech)
        readings.append(_from_words(spans))
    if "utterances" in tiers:
        spans = tiers["utterances"].between(recording.start, recording.end).spans
        _require_fit(spans, speech)
        readings.append([tier for each in spans for tier in _from_text(each.label, is_one=True)])
    return Corrected("textgrid", readings)


def _from_chat(path: Path, recording: Recording, speech: Span) -> Corrected:
    turns = [each for each in read_turns(path) if _is_within(each.span, recording)]
    own = [BARE_FILLER.sub(r"&-\1", BARE_TIMES.sub(" ", each.tier)).strip() for each in turns if each.is_studied]
    if not own:
        raise InputError(f"its transcript, {readable_name(path.name)}, has no utterance of the person")
    times = [Span(*each.span) for each in turns if each.span]
    if len(times) == len(turns):
        _require_fit(times, speech)
    has_untimed_other = any(not each.span and not each.is_studied for each in turns)
    return Corrected("chat", [own], UNTIMED if has_untimed_other and not recording.clinician_spans else "")


def _from_words(spans: Sequence[Span]) -> list[str]:
    """An aligner's tier has no punctuation, so there any pause may end a clause."""
    mark = "" if any(each.label[-1] in ".,?!" for each in spans) else ","
    said = [each for each in spans if plain(each.label) and each.label.lower() not in SILENCES]
    words = [Word(each.label if each.label[-1] == "-" else each.label + mark, each.start, each.end, 1) for each in said]
    return list(map(main_tier, utterances_of(words)))


def _require_fit(spans: Sequence[Span], speech: Span) -> None:
    if not spans:
        return
    start = min(each.start for each in spans)
    end = max(each.end for each in spans)
    if end - start < LEAST_COVERED * (speech.end - speech.start) or end > speech.end + MOST_BEYOND_S:
        raise InputError(
            f"its transcript runs from {start:.0f} to {end:.0f} s, and the speech from {speech.start:.0f} to "
            f"{speech.end:.0f} s. Give this take's transcript, or the transcribed part as `start` and `end`"
        )


def with_transcript(recordings: Sequence[Recording], given: PathLike | None) -> list[Recording]:
    """`given` is a text, or the file that holds it."""
    text = str(given or "")
    if not FILE_NAME.fullmatch(text):
        return [each.with_defaults(transcript=text) for each in recordings]
    path = Path(text).expanduser()
    if not path.is_file():
        raise InputError(f"--transcript {text} does not exist. Check the path.")
    column = FILE_COLUMNS.get(path.suffix.lower())
    if path.suffix.lower() == ".txt":
        said = read_text(path).lstrip("\ufeff").strip()
        if not said:
            raise InputError(f"--transcript {text} is empty. Save the text in it, or leave the option out.")
        return [each.with_defaults(transcript=said) for each in recordings]
    if column is None:
        raise InputError(f"--transcript {text} cannot be read. Save it as plain text, in a file that ends in .txt.")
    if len({each.file for each in recordings}) > 1:
        raise InputError(f"--transcript {text} is of one recording. For several, name each in a `{column}` column.")
    columns = {column: str(path)}
    if column == "chat":  # for another task than a discourse, which reads only the text
        columns["transcript"] = " ".join(
            words_said(f"*PAR:\t{each.tier}") for each in read_turns(path) if each.is_studied
        )
    return [each.with_defaults(**columns) for each in recordings]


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
            with suppress(InputError):  # its row says why, once its words are asked for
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
