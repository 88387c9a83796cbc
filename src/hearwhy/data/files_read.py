"""The files that a command reads, which its results must not replace, and their hash."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from hearwhy.core.recording import Corpus, Recording
from hearwhy.data.textgrid import textgrid_of
from hearwhy.results.receipt import digest


def files_read(arguments: Iterable[object], recordings: Iterable[Recording] = ()) -> Iterator[Path]:
    """The paths among the arguments, and each recording's own files."""
    for argument in arguments:
        if isinstance(argument, list | tuple):
            yield from files_read(argument)
        elif isinstance(argument, str | os.PathLike):
            yield Path(argument)
    for recording in recordings:
        yield from files_read([recording.source, textgrid_of(recording)])


def corpus_digest(corpus: Corpus) -> str:
    """Equal for the same rows of the same files, wherever those lie."""
    of_file = cache(_file_digest)
    whole = hashlib.sha256()
    for each in corpus:
        files = [of_file(path) for path in files_read([], [each])]
        cells = sorted((name, cell) for name, cell in each.columns.items() if name != "textgrid")
        speaker = "" if each.speaker == each.file else each.speaker
        whole.update(json.dumps([files, speaker, each.start, each.end, each.channel, cells, each.features]).encode())
    return whole.hexdigest()


def _file_digest(path: Path) -> str | None:
    """What cannot be read is skipped later, with its reason."""
    with suppress(OSError, ValueError):
        return digest(path) if path.is_file() else None
    return None
