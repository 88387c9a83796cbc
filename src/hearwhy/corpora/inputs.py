"""Whatever `predict` and `explain` are pointed at, as recordings."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hearwhy.audio.decode import from_array
from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Recording
from hearwhy.corpora.folders import audio_files
from hearwhy.corpora.manifest import read_manifest
from hearwhy.corpora.table import TABLES

Input = str | os.PathLike[str] | Array | Audio | tuple[Array, int]
Inputs = Input | Sequence[Input]


def read_inputs(inputs: Inputs, *, rate: int | None = None, channel: int | None = None) -> list[Recording]:
    """Audio files, folders, manifests, arrays with `rate`, and (array, rate) pairs, in the order given."""
    single = isinstance(inputs, str | os.PathLike | Audio) or hasattr(inputs, "shape") or _is_pair(inputs)
    recordings = []
    for position, item in enumerate([inputs] if single else inputs, start=1):  # type: ignore[arg-type]
        if isinstance(item, str | os.PathLike):
            recordings += [replace(each, channel=each.channel or channel) for each in _at(os.fspath(item))]
        else:
            recordings.append(Recording(f"array {position}", _in_memory(item, rate, channel)))
    if not recordings:
        raise InputError("No recordings were given. Name audio files, folders or a manifest.")
    return recordings


def _at(given: str) -> list[Recording]:
    path = Path(given)
    if path.is_dir():
        files = audio_files(path)
        if not files:
            raise InputError(f"{given} holds no audio files.")
        return [Recording(os.path.join(given, file.relative_to(path)), file) for file in files]  # noqa: PTH118
    if path.suffix.lower() in TABLES:
        if not path.exists():
            raise InputError(f"The manifest {given} does not exist.")
        return list(read_manifest(path))
    return [Recording(given, path)]


def _is_pair(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], int | float | np.integer)


def _in_memory(item: object, rate: int | None, channel: int | None) -> Audio:
    if isinstance(item, Audio):
        return item
    if isinstance(item, tuple) and _is_pair(item):
        item, rate = item
    if rate is None:
        raise InputError("An array needs its sample rate: pass rate=, or give (samples, rate).")
    return from_array(np.asarray(item), rate, channel=channel)
