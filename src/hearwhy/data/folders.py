"""Recordings and manifests found in folders."""

import os
from pathlib import Path

from hearwhy.audio.decode import is_audio
from hearwhy.core.errors import InputError, listed
from hearwhy.core.recording import Corpus, Recording, Skipped
from hearwhy.core.text import one_spelling, readable_name
from hearwhy.data.subsets.split import USUAL_COLUMN, part_named
from hearwhy.data.table import TABLES, NotAManifest, WhichSheet, read_table
from hearwhy.results.output import RECORD, is_own_file
from hearwhy.results.receipt import Receipt

LITTER = (".", "~$", "__MACOSX")  # hidden files, and what Office and macOS leave behind
RESULT_TABLES = ({"prediction", "status"}, {"task", "reason", "quality"})  # of `predict` and `measure`


def audio_files(folder: Path) -> list[Path]:
    return list(filter(is_audio, files_in(folder)))


def files_in(folder: Path) -> list[Path]:
    """All beneath it, but for litter and hearwhy's own results."""
    found = []
    seen = set()
    written: set[Path] = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        seen.add(Path(parent).resolve())
        folders[:] = [n for n in folders if not n.startswith(LITTER) and Path(parent, n).resolve() not in seen]
        found += [Path(parent, name) for name in files if not name.startswith(LITTER)]
        written |= _results_in(Path(parent))
    return sorted(set(found) - written)


def manifest_in(folder: Path) -> Path | None:
    tables = sorted(p for p in folder.iterdir() if p.suffix.lower() in TABLES and not p.name.startswith(LITTER))
    results = _results_in(folder)
    tables = [path for path in tables if path not in results and not is_own_file(path)]
    manifests = [path for path in tables if path.stem.lower() == "manifest"] or list(filter(_is_manifest, tables))
    if len(manifests) > 1:
        raise InputError(f"{folder} holds several manifests: {listed(p.name for p in manifests)}. Name the one to use.")
    return manifests[0] if manifests else None


def read_class_folders(folder: Path) -> Corpus:
    """Each subfolder's name is the label of all the audio beneath it. Speakers are left empty.

    The classes may lie within folders such as `train` and `test`.
    """
    paths = [path.relative_to(folder) for path in audio_files(folder)]
    labelled = [path for path in paths if len(path.parts) > 1]
    if not labelled:
        raise InputError(
            f"{folder} holds neither a manifest nor class folders with audio. Add a manifest.csv with the columns "
            "file, speaker and label, or put each class's recordings in a folder of its own."
        )
    is_split = all(part_named(path.parts[0]) and len(path.parts) > 2 for path in labelled)
    names = (USUAL_COLUMN, "label") if is_split else ("label",)
    levels = [one_spelling([readable_name(path.parts[at]) for path in labelled]) for at in range(len(names))]
    recordings = (
        Recording(readable_name(path.as_posix()), folder / path, columns=dict(zip(names, cells, strict=True)))
        for path, *cells in zip(labelled, *levels, strict=True)
    )
    loose = (readable_name(path.name) for path in paths if len(path.parts) == 1)
    skipped = (Skipped(name, "unlabelled", "it is in no class folder") for name in loose)
    return Corpus(tuple(recordings), names, tuple(skipped))


def _is_manifest(path: Path) -> bool:
    try:
        names = set(read_table(path).names)
    except NotAManifest:
        return False
    except WhichSheet:
        return True
    return "label" in names or not any(columns <= names for columns in RESULT_TABLES)


def _results_in(folder: Path) -> set[Path]:
    """What a command wrote there. The demo's files are a corpus."""
    receipt = Receipt.read(folder / RECORD)
    if receipt is None or receipt.command == "demo":
        return set()
    return {folder / name for name in receipt.files}
