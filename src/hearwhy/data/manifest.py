"""A manifest's rows as recordings."""

import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hearwhy.core.errors import InputError
from hearwhy.core.recording import Corpus, Recording, Skipped
from hearwhy.core.text import one_spelling, readable_name
from hearwhy.data.cells import date_parser, sex_parser
from hearwhy.data.known_columns import PARSERS, Parsers, with_cells
from hearwhy.data.table import TableSource, read_table

STRUCTURE = ("file", "speaker", "start", "end", "channel")
SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|[A-Z/0]+!)")
TEXT_COLUMNS = ("target", "alternatives", "transcript", "language", "textgrid", "chat", "cue")
NO_TEXT = ("NA", "N/A", "n/a", "NaN", "-")  # in this very case, since `na` and `nan` are words


def read_manifest(path: TableSource, sheet: str | None = None) -> Corpus:
    """Speakers are empty where the manifest names none."""
    table = read_table(path, sheet)
    rows = [(line, cells) for line, cells in table.rows if "file" in cells]
    tidy_cells([cells for _, cells in rows], table.names)
    rows = [(line, cells) for line, cells in rows if "file" in cells]
    if not rows:
        raise InputError(f"{path} lists no recordings under its header.")
    parsers = parsers_for([cells for _, cells in rows])
    recordings = []
    for line, cells in rows:
        place = f"Row {line} of {readable_name(path.name)}"
        recording = with_cells(_recording(cells, path.parent), cells, place, parsers)
        start = recording.start or 0
        if recording.end is not None and recording.end <= start:
            raise InputError(f"{place}: `end` ({recording.end:g} s) must come after `start` ({start:g} s).")
        recordings.append(recording)
    skipped = [
        Skipped(f"row {line}", "no-file", "the row names no file") for line, cells in table.rows if "file" not in cells
    ]
    return Corpus(tuple(recordings), tuple(name for name in table.names if name not in STRUCTURE), tuple(skipped))


def tidy_cells(rows: Sequence[dict[str, str]], names: Sequence[str]) -> None:
    """Takes out the cells that only stand for a blank, and gives each value one spelling."""
    for cells in rows:
        for name in cells.keys() - PARSERS.keys():  # in these, an error would pass for a class or a speaker
            is_blank = name in TEXT_COLUMNS and cells[name] in NO_TEXT
            if is_blank or SPREADSHEET_ERROR.fullmatch(cells[name]):
                del cells[name]
    for name in set(names) - {"file", "transcript", "textgrid", "chat", "clinician_spans"}:
        filled = [cells for cells in rows if name in cells]
        for cells, spelling in zip(filled, one_spelling([cells[name] for cells in filled]), strict=True):
            cells[name] = spelling


def parsers_for(rows: Sequence[dict[str, str]]) -> Parsers:
    """How a sex or a date is written shows only in its whole column."""
    parsers = dict(PARSERS)
    parsers["sex"] = sex_parser(cells.get("sex", "") for cells in rows)
    parsers["date"] = date_parser(cells.get("date", "") for cells in rows)
    return parsers


def _recording(cells: dict[str, str], folder: Path) -> Recording:
    columns = {name: cell for name, cell in cells.items() if name not in STRUCTURE and cell}
    for name in {"textgrid", "chat"} & columns.keys():
        columns[name] = str(locate(columns[name], folder))
    return Recording(cells["file"], locate(cells["file"], folder), cells.get("speaker", ""), columns=columns)


def locate(file: str, folder: Path) -> Path:
    """Windows writes backslashes, macOS stores accents as separate characters, and old archives have Latin-1."""
    portable = file.replace("\\", "/").replace("\0", "")
    composed = unicodedata.normalize("NFC", portable)
    latin = composed.encode("latin-1", "ignore").decode("utf-8", "surrogateescape")
    in_utf8 = os.fsdecode(portable.encode("utf-8", "replace"))  # another only where the locale is not UTF-8
    spellings = [portable, in_utf8, composed, unicodedata.normalize("NFD", portable), file]
    if portable.startswith("~/"):
        spellings.append(os.path.expanduser(portable))  # noqa: PTH111
    if readable_name(latin) == composed:
        spellings.append(latin)
    for spelling in spellings:
        with suppress(OSError):
            if (folder / spelling).exists():
                return folder / spelling
    return folder / in_utf8
