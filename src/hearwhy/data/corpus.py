"""A corpus from any layout, with the checks that every reader shares."""

import re
from dataclasses import replace
from pathlib import Path

from hearwhy.audio.decode import is_audio
from hearwhy.core.errors import InputError, listed
from hearwhy.core.recording import Corpus, Recording, Skipped
from hearwhy.core.text import one_spelling, readable_name
from hearwhy.data.chat import is_chat, read_chats, untimed
from hearwhy.data.folders import files_in, manifest_in, read_class_folders
from hearwhy.data.manifest import read_manifest
from hearwhy.data.speakers import file_of, one_name_in_each_file
from hearwhy.data.table import FrameText, TableSource


def read_corpus(
    path: TableSource,
    *,
    speaker_pattern: str | None = None,
    one_speaker_per_file: bool = False,
    channel: int | None = None,
    sheet: str | None = None,
) -> Corpus:
    """A manifest, a folder that holds one, a DataFrame, CHAT transcripts, or a folder of class folders."""
    if isinstance(path, Path) and not path.exists():
        raise InputError(f"{path} does not exist. Name a manifest, a folder that holds one, or a folder of classes.")
    if speaker_pattern and one_speaker_per_file:
        raise InputError("Give --speaker-pattern or --one-speaker-per-file, not both.")
    if isinstance(path, FrameText):
        manifest: TableSource | None = path
        corpus = read_manifest(path)
    else:
        manifest = manifest_in(path) if path.is_dir() else path
        corpus = _read_layout(path, manifest, sheet, speaker_pattern)
    recordings = [replace(recording, channel=recording.channel or channel) for recording in corpus]
    speakers = _speakers(recordings, speaker_pattern, one_speaker_per_file)
    if not any(speakers):
        columns = listed(corpus.column_names, most=30) if manifest else ""
        others = f" If one of these columns names them, rename it: {columns}." if columns else ""
        raise InputError(
            f"There is no way to tell the speakers of {path}, and a score is honest only on speakers the model has "
            "not heard. Add a `speaker` column, or give --speaker-pattern (a regular expression such as '^([^_]+)_'), "
            f"or --one-speaker-per-file if nobody was recorded twice.{others}"
        )
    named = tuple(replace(each, speaker=speaker) for each, speaker in zip(recordings, speakers, strict=True))
    faults = [None if speaker else ("no-speaker", "the row names no speaker") for speaker in speakers]
    return replace(corpus, recordings=one_name_in_each_file(named)).without(faults)


def _read_layout(path: Path, manifest: Path | None, sheet: str | None, speaker_pattern: str | None) -> Corpus:
    if manifest and not is_chat(manifest):
        return read_manifest(manifest, sheet)
    corpus = read_chats([manifest]) if manifest else _transcribed_in(path)
    if corpus is None:
        return read_class_folders(path)
    if not corpus.recordings:
        raise untimed(corpus.skipped)
    if speaker_pattern:  # the pattern names the speakers, in the place of CHAT's codes
        return replace(corpus, recordings=tuple(replace(each, speaker="") for each in corpus))
    return corpus


def _transcribed_in(folder: Path) -> Corpus | None:
    """The folder's CHAT, unless that is only a stray transcript or two among class folders."""
    files = files_in(folder)
    corpus = read_chats(list(filter(is_chat, files)))
    if not corpus.recordings:
        return None
    linked = {each.source for each in corpus}
    sounds = list(filter(is_audio, files))
    others = [file.relative_to(folder) for file in sounds if file not in linked]
    classes = {file.parts[0] for file in others if len(file.parts) > 1}
    is_labelled = any(corpus.column("label"))
    if len(classes) > 1 and len(others) > len(sounds) / 2 and (not is_labelled or len(linked) == 1):
        return None
    skipped = (
        Skipped(readable_name(file.as_posix()), "no-transcript", "no CHAT file is timed to it") for file in others
    )
    return replace(corpus, skipped=(*corpus.skipped, *skipped))


def _speakers(recordings: list[Recording], pattern: str | None, one_per_file: bool) -> list[str]:
    """Options fill in only the speakers that the manifest leaves out."""
    if one_per_file:
        names: dict[object, str] = {}  # `a.wav` and `./a.wav` are one file
        return [each.speaker or names.setdefault(file_of(each), each.file) for each in recordings]
    if pattern is None:
        return [each.speaker for each in recordings]
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise InputError(f"--speaker-pattern '{pattern}' is not a regular expression: {error}.") from None
    speakers = [each.speaker or _match(expression, each.file) for each in recordings]
    unmatched = [each.file for each, speaker in zip(recordings, speakers, strict=True) if not speaker]
    if unmatched:
        raise InputError(f"--speaker-pattern '{pattern}' finds no speaker in {listed(unmatched)}. Widen the pattern.")
    return one_spelling(speakers)


def _match(expression: re.Pattern[str], file: str) -> str:
    path = file.replace("\\", "/")
    match = expression.search(path.rpartition("/")[2]) or expression.search(path)
    if not match:
        return ""
    first_group = next((group for group in match.groups() if group), None)
    return match.groupdict().get("speaker") or first_group or match.group()
