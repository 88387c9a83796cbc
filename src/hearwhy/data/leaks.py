"""Recordings that are one and the same, within a corpus or between two."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hearwhy.audio.fingerprint import matches
from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError, listed
from hearwhy.core.recording import Corpus
from hearwhy.data.prepare import Clip
from hearwhy.data.speakers import speaker_key
from hearwhy.results.receipt import digest
from hearwhy.results.records import Notice

WITH_TEST_CORPUS = "the training and the --test corpus"


def fingerprints(clips: Sequence[Clip]) -> Array:
    return np.stack([clip.fingerprint for clip in clips])


def find_duplicates(clips: Sequence[Clip]) -> list[tuple[int, int]]:
    prints = fingerprints(clips)
    return [(first, second) for first, second in matches(prints, prints) if first < second]


def duplicate_notices(clips: Sequence[Clip], duplicates: Sequence[tuple[int, int]]) -> list[Notice]:
    if not duplicates:
        return []
    pairs = [(clips[first].recording, clips[second].recording) for first, second in duplicates]
    across = sum(first.speaker != second.speaker for first, second in pairs)
    message = f"Copies of the same sound make up {len(pairs)} pair(s) of recordings, and are counted twice."
    if across:
        message += f" {across} pair(s) are filed under different speakers, who were therefore kept in one fold."
    return [Notice(code="duplicate", message=message, files=tuple(f"{a.file} = {b.file}" for a, b in pairs))]


def require_other_speakers(training: Corpus, test: Corpus, sides: str = WITH_TEST_CORPUS) -> None:
    # A speaker who is named after a file is nobody in particular; the audio is compared all the same.
    trained = {speaker_key(each.speaker) for each in training if each.speaker != each.file}
    shared = sorted({each.speaker for each in test if speaker_key(each.speaker) in trained})
    if shared:
        raise InputError(
            f"These speakers are in both {sides}: {listed(shared)}. Remove them from one, "
            "or rename them if they are different people who share a code."
        )
    _require_other_files(training, test, sides)


def _require_other_files(training: Corpus, test: Corpus, sides: str) -> None:
    """Two spans of one file have no sound in common, so their fingerprints would not tell."""
    if all(each.start is None and each.end is None for each in (*training, *test)):
        return
    trained = _files_by_size(training)
    shared = []
    for size, files in _files_by_size(test).items():
        if size in trained:
            digests = set(map(digest, trained[size]))
            shared += [name for path, name in files.items() if digest(path) in digests]
    if shared:
        raise InputError(
            f"Parts of the same files are in both {sides}: {listed(shared)}. Keep each "
            "file on one side, or cut it into a file for each speaker."
        )


def _files_by_size(corpus: Corpus) -> dict[int, dict[Path, str]]:
    """With their names as given. What cannot be opened is skipped later."""
    files: dict[int, dict[Path, str]] = defaultdict(dict)
    for each in corpus:
        if isinstance(each.source, Path) and os.access(each.source, os.R_OK) and each.source.is_file():
            files[each.source.stat().st_size][each.source] = each.file
    files.pop(0, None)
    return files


def require_other_audio(training: Sequence[Clip], test: Sequence[Clip], sides: str = WITH_TEST_CORPUS) -> None:
    pairs = matches(fingerprints(test), fingerprints(training))
    shared = [f"{test[new].recording.file} = {training[old].recording.file}" for new, old in pairs]
    if shared:
        raise InputError(f"The same audio is in both {sides}: {listed(shared)}. Remove it from one.")
