"""A spreadsheet or delimited text file as rows of text under a header."""

import csv
import sys
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from python_calamine import CalamineError

from hearwhy.core.errors import InputError, listed, unknown
from hearwhy.core.text import spelling_key
from hearwhy.data.columns import CANONICAL, Row, column_names, find_header, names_audio, plain_name
from hearwhy.data.delimited import split_text
from hearwhy.data.text_files import read_text
from hearwhy.data.workbook import Sheet, cell_text, read_sheets

WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
TABLES = WORKBOOKS | {".csv", ".tsv"}
LARGEST_MB = 200


class NotAManifest(InputError):
    """The table has no `file` column."""


class WhichSheet(InputError):
    """The workbook does not tell which of its sheets is meant."""


@dataclass(frozen=True)
class TextTable:
    names: list[str]
    rows: list[tuple[int, dict[str, str]]]  # the row's number as a spreadsheet shows it, and its filled cells


@dataclass(frozen=True)
class FrameText:
    """A DataFrame's header and cells as a spreadsheet would show them. Its paths start from `parent`."""

    lines: list[list[str]]
    parent: Path
    name: str = "the DataFrame"

    def __str__(self) -> str:
        return self.name


type TableSource = Path | FrameText


def is_frame(given: object) -> bool:
    """Without importing pandas: whoever has a DataFrame has imported it."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(given, pandas.DataFrame)


def table_source(given: Any) -> TableSource:
    return frame_text(given) if is_frame(given) else Path(given)


def frame_text(frame: Any) -> FrameText:
    """A named index counts as columns, as in the tables of openSMILE and audformat."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(named)
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return FrameText([list(map(cell_text, line)) for line in (frame.columns, *cells)], Path.cwd())


def read_table(path: TableSource, sheet: str | None = None) -> TextTable:
    """`sheet` names the one to read, if the file is a workbook."""
    grid = _grid(path, sheet)
    header = find_header(grid)
    if not header:
        first = next((row.cells for row in grid if any(row.cells)), None)
        found = f"Its first row is: {', '.join(first)[:200]}" if first else "It is empty."
        raise NotAManifest(f"{path} needs a header row with a `file` column. {found}")
    names = column_names(header.cells)
    file = slice(names.index("file"), names.index("file") + 1)
    rows = []
    for line, row in grid:
        if line <= header.number or row[file] == header.cells[file]:  # the header again, or its second row
            continue
        # In a sheet, a cell under no header is a note in the margin. In text, it shows that the cells have shifted.
        if any(row[len(names) :]) and not _is_workbook(path):
            raise _shifted(path, line)
        if cells := {name: cell for name, cell in zip(names, row, strict=False) if name and cell}:
            rows.append((line, cells))
    return TextTable([name for name in names if name], rows)


def read_plain_table(path: TableSource) -> TextTable:
    """One that need not list recordings. Its header is the first row that is more than a title."""
    if isinstance(path, Path) and not path.is_file():
        raise InputError(f"{path} is no file.")
    filled = [row for row in _grid(path, None) if any(row.cells)] or [Row(1, [])]
    first = next((at for at, row in enumerate(filled) if sum(map(bool, row.cells)) > 1), 0)
    header, *body = filled[first:]
    names = list(map(plain_name, header.cells))
    rows = []
    for line, row in body:
        if any(row[len(names) :]) and not _is_workbook(path):
            raise _shifted(path, line)
        rows.append((line, {name: cell for name, cell in zip(names, row, strict=False) if name and cell}))
    return TextTable(names, rows)


def _shifted(path: TableSource, line: int) -> InputError:
    return InputError(
        f"Row {line} of {path} has more cells than the header. Put quotes around text that holds the separator."
    )


def _is_workbook(path: TableSource) -> bool:
    return isinstance(path, Path) and path.suffix.lower() in WORKBOOKS


def _grid(path: TableSource, sheet: str | None) -> list[Row]:
    if isinstance(path, FrameText):
        return [Row(number, cells) for number, cells in enumerate(path.lines)]
    if path.stat().st_size > LARGEST_MB * 1e6:
        raise InputError(f"{path} is larger than the limit of {LARGEST_MB} MB for a manifest. Split it.")
    try:
        if not _is_workbook(path):
            return split_text(read_text(path))
        with path.open("rb") as file:
            sheets = read_sheets(file)
    except (csv.Error, CalamineError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} cannot be read as a table: {error}. Mend that, or save it again as CSV or XLSX."
        ) from None
    return (_named_sheet(path, sheets, sheet) if sheet else _only_sheet(path, sheets)).rows


def _named_sheet(path: Path, sheets: list[Sheet], name: str) -> Sheet:
    for sheet in sheets:
        if spelling_key(sheet.name) == spelling_key(name):
            return sheet
    raise WhichSheet(f"{path}: {unknown('sheet', name, (each.name for each in sheets))} Name it with --sheet.")


def _only_sheet(path: Path, sheets: list[Sheet]) -> Sheet:
    """The one that lists recordings. A hidden one is read only by its name."""
    fitting = list(filter(_lists_recordings, sheets))
    shown = [sheet for sheet in fitting if not sheet.is_hidden]
    if len(shown) == 1:
        return shown[0]
    if fitting:
        names = listed((f"'{sheet.name}'" for sheet in shown or fitting), most=30)
        where = "on several sheets" if shown else "only on hidden sheets"
        raise WhichSheet(f"{path} lists recordings {where}: {names}. Name the one to read with --sheet.")
    with_header = (sheet for sheet in sheets if find_header(sheet.rows))
    return next(with_header, sheets[0] if sheets else Sheet("", is_hidden=False, rows=[]))


def _lists_recordings(sheet: Sheet) -> bool:
    """An empty form does not. Nor does a codebook, in which `speaker` or `label` stands under `file`."""
    header = find_header(sheet.rows)
    if not header:  # its column of files may have a name that we do not know
        columns = [at for row in sheet.rows for at, cell in enumerate(row.cells) if names_audio(cell)]
        return len(columns) > len(set(columns))
    column = [CANONICAL.get(plain_name(cell)) for cell in header.cells].index("file")
    under = [cell for number, row in sheet.rows if number > header.number for cell in row[column : column + 1] if cell]
    return bool(under) and not any(CANONICAL.get(plain_name(cell)) in ("speaker", "label") for cell in under)
