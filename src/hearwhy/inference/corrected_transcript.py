"""A clinician's transcript of a recording, as CHAT utterances: from a CHAT file, a TextGrid or plain text."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from hearwhy.core.arguments import PathLike
from hearwhy.core.disfluency import main_tier, utterances_of
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Recording
from hearwhy.core.text import readable_name
from hearwhy.core.tier import Span, Tier
from hearwhy.core.words import Word, plain
from hearwhy.data.chat import SUFFIX, media_near, read_dialogue
from hearwhy.data.chat_words import words_said
from hearwhy.data.clinician import clinician_spans
from hearwhy.data.text_files import read_text
from hearwhy.data.textgrid import read_textgrid, textgrid_of
from hearwhy.inference.typed_transcript import read_typed, tidy_tier, utterances_in

FILE_NAME = re.compile(r".*\.(cha|textgrid|txt|docx?|rtf|odt|pdf)|\S*\w[/\\]\w\S*[^\s/]", re.IGNORECASE)
FILE_COLUMNS = {SUFFIX: "chat", ".textgrid": "textgrid"}
SILENCES = frozenset({"sil", "sp", "spn", "<sil>"})
LEAST_COVERED, MOST_BEYOND_S = 0.5, 5.0
RECOGNISED = "recogniser"


@dataclass(frozen=True)
class Corrected:
    """Each of the `readings` is a list of utterances. There may be none, and a TextGrid's two tiers each give one."""

    source: str
    readings: list[list[str]]
    note: str = ""
    has_untimed_other: bool = False


def corrected_transcript(recording: Recording, speech: Span) -> Corrected:
    """Raises InputError for one that cannot be of this speech."""
    if path := _chat_of(recording):
        return _from_chat(path, recording, speech)
    if text := recording.columns.get("transcript"):
        if FILE_NAME.fullmatch(text):
            raise InputError("its `transcript` is a file's name. Put the text there, or a CHAT file in a `chat` column")
        own, has_other = read_typed(text)
        return Corrected("text", [own], has_untimed_other=has_other)
    path = textgrid_of(recording)
    return _from_textgrid(read_textgrid(path) if path else {}, recording, speech)


def _from_textgrid(tiers: Mapping[str, Tier], recording: Recording, speech: Span) -> Corrected:
    spans = {
        name: tiers[name].between(recording.start, recording.end).spans
        for name in ("words", "utterances")
        if name in tiers
    }
    for each in spans.values():
        _require_fit(each, speech)
    theirs = _left_out(recording)
    readings = []
    if "words" in spans:
        _require_parted(spans.get("utterances", ()), spans["words"], theirs)
        readings.append(_from_words([each for each in spans["words"] if not _lies_in(each, theirs)]))
    if "utterances" in spans:
        own = [each for each in spans["utterances"] if not _lies_in(each, theirs)]
        readings.append([tier for each in own for tier in utterances_in(each.label, is_one=True)])
    return Corrected("textgrid", readings)


def _from_chat(path: Path, recording: Recording, speech: Span) -> Corrected:
    dialogue = read_dialogue(path)
    turns = [each for each in dialogue.turns if _is_within(each.span, recording)]
    # The person may well speak during a turn that the transcript gives to another.
    others_times = [each.span for each in turns if not each.is_studied]
    theirs = [each for each in _left_out(recording) if each not in others_times]
    counted = [each for each in turns if each.span is None or not _lies_in(each.span, theirs)]
    own = [tidy_tier(each.tier) for each in counted if each.is_studied]
    if not own:
        raise InputError(f"its transcript, {readable_name(path.name)}, has no utterance of the person")
    times = [each.span for each in turns if each.span]
    if len(times) == len(turns):
        _require_fit(times, speech)
    source = RECOGNISED if dialogue.is_unchecked else "chat"
    note = _other_media(dialogue.media, path, recording)
    return Corrected(source, [own], note, has_untimed_other=None in others_times)


def _other_media(name: str, path: Path, recording: Recording) -> str:
    """A note if the transcript names another sound. This one may have been renamed, unless that one is there too."""
    sound = recording.source
    if not isinstance(sound, Path) or plain(name) in ("", plain(sound.stem), plain(sound.name)):
        return ""
    about = f"its transcript is of '{name}', by its @Media line"
    if sound.stem != path.stem and media_near(sound, [name]):
        raise InputError(f"{about}. Give this take's transcript, or correct that line")
    return about


def _left_out(recording: Recording) -> list[Span]:
    return [*clinician_spans(recording), Span(0, recording.prompt_time or 0)]


def _lies_in(span: Span, others: Sequence[Span]) -> bool:
    return any(each.start <= span.middle < each.end for each in others)


def _require_parted(utterances: Sequence[Span], words: Sequence[Span], theirs: Sequence[Span]) -> None:
    for utterance in utterances:
        if len({_lies_in(word, theirs) for word in words if _lies_in(word, [utterance])}) > 1:
            raise InputError(
                f"its TextGrid's utterance at {utterance.start:.1f} s has the clinician's words too. "
                "Split it, or remove the `utterances` tier"
            )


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
            words_said(f"*PAR:\t{each.tier}") for each in read_dialogue(path).turns if each.is_studied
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
                theirs = (turn.span for turn in read_dialogue(path).turns if turn.span and not turn.is_studied)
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


def _is_within(span: Span | None, recording: Recording) -> bool:
    return span is None or (recording.start or 0) <= span.middle <= (recording.end or float("inf"))
