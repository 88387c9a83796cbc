"""The sheets of a workbook as rows of cells."""

import datetime
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from hearwhy.data.columns import Row

# calamine holds every cell up to the last filled one, in 32 bytes each.
MOST_CELLS = 4_000_000
XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
ODS_ROWS_OR_VALUE = re.compile(rb'<table:table[ >]|number-rows-repeated="(\d+)"|(office:value-type)')
MOST_EMPTY_ROWS = 100_000
Place = tuple[int, int]  # a row and a column, from 0


@dataclass(frozen=True)
class Sheet:
    name: str
    is_hidden: bool
    rows: list[Row]


def read_sheets(file: BinaryIO) -> list[Sheet]:
    """Raises CalamineError or ValueError where the file is at fault."""
    sprawls = False
    is_ods = False
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            parts = [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]
            sprawls = any(_extent(archive.read(name)) > MOST_CELLS for name in parts)
            is_ods = "content.xml" in archive.namelist()
            if is_ods:
                _require_compact(archive.read("content.xml"))
    file.seek(0)
    return list(_streamed_sheets(file) if sprawls else _whole_sheets(file, tells_merges=not is_ods))


def _extent(xlsx_sheet: bytes) -> int:
    """How many cells lie between A1 and the last filled row and column."""
    height = 0
    last_column = b""
    for cell in XLSX_CELL.finditer(xlsx_sheet):
        height = max(height, int(cell[2]))
        last_column = max(last_column, cell[1].rjust(3))
    width = 0
    for letter in last_column.strip():
        width = 26 * width + letter - ord("A") + 1
    return height * width


def _require_compact(ods_content: bytes) -> None:
    """No library reads ODS row by row, so a cell far below the table has to go."""
    repeated = 0
    for mark in ODS_ROWS_OR_VALUE.finditer(ods_content):
        if mark[1]:
            repeated += int(mark[1])
        elif not mark[2]:  # the next sheet
            repeated = 0
        elif repeated > MOST_EMPTY_ROWS:
            raise ValueError(f"a stray cell lies {repeated} rows under the table (Ctrl+End finds it)")


def _whole_sheets(file: BinaryIO, *, tells_merges: bool) -> Iterator[Sheet]:
    with CalamineWorkbook.from_filelike(file) as workbook:
        for about in workbook.sheets_metadata:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=tells_merges)
            rows = _filled_rows(sheet.iter_rows(preserve_errors=True)) if sheet.height else []
            if tells_merges and sheet.start:
                _fill_merged(rows, sheet.merged_cell_ranges, first_column=sheet.start[1])
            yield Sheet(about.name, about.visible != SheetVisibleEnum.Visible, rows)


def _fill_merged(rows: Sequence[Row], merges: Iterable[tuple[Place, Place]], *, first_column: int) -> None:
    """A speaker's cell that is merged over their rows is stored in the first alone."""
    cells_of = {row.number - 1: row.cells for row in rows}
    for (top, left), (bottom, _) in merges:
        column = left - first_column
        if not 0 <= column < len(cells_of.get(top, ())):
            continue
        for below in filter(cells_of.__contains__, range(top + 1, bottom + 1)):
            cells_of[below][column] = cells_of[top][column]


def _streamed_sheets(file: BinaryIO) -> Iterator[Sheet]:
    """openpyxl is slower and reads only XLSX, but it holds one row at a time."""
    from openpyxl import load_workbook

    for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # or each row is padded to the widest
        yield Sheet(sheet.title, sheet.sheet_state != "visible", _filled_rows(sheet.iter_rows(values_only=True)))


def _filled_rows(rows: Iterable[Sequence[object]]) -> list[Row]:
    filled = []
    for number, row in enumerate(rows, start=1):
        if row.count("") + row.count(None) < len(row):
            filled.append(Row(number, [cell_text(cell) for cell in row]))
    return filled


def cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        cell = cell.date()
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return str(cell).strip()
