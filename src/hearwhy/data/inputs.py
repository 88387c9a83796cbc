"""Whatever `predict` and `explain` are pointed at, as recordings."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hearwhy.audio.decode import from_array, is_audio
from hearwhy.core.arguments import Frame, PathLike
from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.core.recording import Corpus, Recording, Skipped
from hearwhy.core.stft import RATE
from hearwhy.core.text import readable_name
from hearwhy.data.chat import is_chat, read_chats, untimed
from hearwhy.data.folders import files_in, manifest_in
from hearwhy.data.manifest import read_manifest
from hearwhy.data.table import TABLES, frame_text, is_frame

Input = PathLike | Array | Audio | tuple[Array, int]
Inputs = Input | Sequence[Input] | Frame
NO_SOUND = Audio(np.zeros(1, dtype=np.float32), RATE)


def read_inputs(
    inputs: Inputs, *, rate: int | None = None, channel: int | None = None, sheet: str | None = None
) -> list[Recording]:
    """Audio files, folders, manifests, a DataFrame, CHAT, arrays with `rate`, and (array, rate) pairs, in order."""
    return list(gather_inputs(inputs, rate=rate, channel=channel, sheet=sheet))


def gather_inputs(
    inputs: Inputs,
    *,
    rate: int | None = None,
    channel: int | None = None,
    sheet: str | None = None,
    tables_first: bool = False,
) -> Corpus:
    """Also lists the lines of CHAT left out. With `tables_first`, a folder's manifest or CHAT stands for it."""
    if is_frame(inputs):
        frame = read_manifest(frame_text(inputs))
        return replace(frame, recordings=tuple(replace(each, channel=each.channel or channel) for each in frame))
    if holds_objects(inputs):
        inputs = list(np.ravel(inputs))  # type: ignore[arg-type]
    single = isinstance(inputs, str | os.PathLike | Audio) or hasattr(inputs, "shape") or _is_pair(inputs)
    recordings: list[Recording] = []
    skipped: list[Skipped] = []
    for position, item in enumerate([inputs] if single else inputs, start=1):  # type: ignore[arg-type]
        if isinstance(item, str | os.PathLike):
            found = _at(os.fspath(item), sheet, tables_first=tables_first)
            recordings += [replace(each, channel=each.channel or channel) for each in found]
            skipped += found.skipped
        else:
            recordings.append(_in_memory(f"array {position}", item, rate, channel))
    if single and recordings and recordings[0].refusal:
        raise UnusableAudio(recordings[0].refusal)
    if not recordings and skipped:
        raise untimed(skipped)
    if not recordings:
        raise InputError("No recordings were given. Name audio files, folders or a manifest.")
    return Corpus(tuple(recordings), (), tuple(skipped))


def holds_objects(given: object) -> bool:
    """Whether it is an array or a Series of paths, or of recordings' samples, and so not one recording itself."""
    return getattr(getattr(given, "dtype", None), "kind", None) in ("O", "U", "T")


def _at(given: str, sheet: str | None, *, tables_first: bool) -> Corpus:
    path = Path(given)
    if tables_first and path.is_dir() and _has_named_manifest(path):  # any other table may be an earlier result
        return read_manifest(manifest_in(path) or path, sheet)
    if path.is_dir():
        present = files_in(path)
        files = list(filter(is_audio, present))
        chats = read_chats(list(filter(is_chat, present)) if tables_first else [])
        linked = {each.source for each in chats}
        if not files:
            raise InputError(f"{given} holds no audio files.")
        loose = []
        for file in files:
            if file not in linked:
                name = os.path.join(given, file.relative_to(path))  # noqa: PTH118
                loose.append(Recording(readable_name(name), file))
        return replace(chats, recordings=(*chats, *loose))
    if is_chat(path):
        return read_chats([path])
    if path.suffix.lower() in TABLES:
        if not path.exists():
            raise InputError(f"The manifest {given} does not exist.")
        return read_manifest(path, sheet)
    return Corpus((Recording(readable_name(given), path),), ())


def _has_named_manifest(folder: Path) -> bool:
    return any(each.stem.lower() == "manifest" and each.suffix.lower() in TABLES for each in folder.glob("*"))


def _is_pair(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], int | float | np.integer)


def _in_memory(name: str, item: object, rate: int | None, channel: int | None) -> Recording:
    """Bad samples are refused in their turn, as a bad file is."""
    if isinstance(item, Audio):
        is_finite = np.isfinite(item.samples).all()
        return Recording(name, item, refusal="" if is_finite else "some of its samples are not finite numbers")
    if isinstance(item, tuple) and _is_pair(item):
        item, rate = item
    if rate is None:
        raise InputError("An array needs its sample rate: pass rate=, or give (samples, rate).")
    samples = np.asarray(item)
    if not samples.size:
        return Recording(name, NO_SOUND, refusal="it holds no samples")
    try:
        return Recording(name, from_array(samples, rate, channel=channel))
    except UnusableAudio as error:
        return Recording(name, NO_SOUND, refusal=str(error))
