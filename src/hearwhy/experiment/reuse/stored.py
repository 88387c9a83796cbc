"""A study's results.json, read again."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hearwhy.core.errors import InputError
from hearwhy.evaluation.protocol.call import Call
from hearwhy.results.records import FORMAT

RESULTS = "results.json"


def results_file(run: Any) -> Path:
    """From a result, its folder, or the file itself."""
    path = Path(getattr(run, "folder", run))
    file = path / RESULTS if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{path} holds no {RESULTS}. Name the --out folder of `hearwhy study` or `hearwhy score`.")
    return file


@contextmanager
def reading_results(file: Path) -> Iterator[dict[str, Any]]:
    """What goes wrong in making records of its content is told as damage."""
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{file} was written by a later hearwhy (format {stored['format']}). Upgrade hearwhy.")
        yield stored
    except InputError:
        raise
    except ValueError, LookupError, TypeError:
        raise InputError(f"{file} is damaged, or is not the results of a study. Run the study again.") from None


def stored_call(file: Path) -> Call:
    with reading_results(file) as stored:
        if stored.get("call") is None:
            raise InputError(f"{file} does not record its call. Run `hearwhy study` with the same options instead.")
        return Call.model_validate(stored["call"])
