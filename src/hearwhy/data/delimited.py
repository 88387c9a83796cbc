"""CSV and TSV text as rows of cells. A stray quote never joins rows."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from hearwhy.data.columns import HEADER_WITHIN, Row, find_header, header_score, names_audio

SEPARATORS = ",;\t|"


def split_text(text: str) -> list[Row]:
    """Split at the separator that brings out the best header."""
    separator = max(SEPARATORS, key=lambda each: _header_score(text, each))
    try:
        return _quoted_rows(text, separator)
    except csv.Error:
        if separator != "\t":
            raise
    # Many programs write TSV without quoting, and a quote is then a character like any other.
    return [Row(number, _tabbed_cells(line)) for number, line in enumerate(_lines(text), start=1)]


def _lines(text: str) -> list[str]:
    return list(io.StringIO(text, newline=""))


def _cells(lines: list[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _header_score(text: str, separator: str) -> tuple[bool, int, int]:
    """Among separators that bring out the same known columns, the one that splits the first row most wins."""
    lines = islice(io.StringIO(text, newline=""), HEADER_WITHIN)
    rows = [next(_cells([line], separator, strict=False), []) for line in lines]
    has_file, known = max(map(header_score, rows), default=(False, 0))
    return has_file, known, len(rows[0]) if rows and not has_file else 0


def _quoted_rows(text: str, separator: str) -> list[Row]:
    lines = _lines(text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    ends = [0]
    try:
        for number, cells in enumerate(reader, start=1):
            rows.append(Row(number, [cell.strip() for cell in cells]))
            ends.append(reader.line_num)
    except csv.Error as error:
        raise csv.Error(f"a quote on line {ends[-1] + 1} is misplaced or never closed ({error})") from None
    header = find_header(rows)
    width = len(header.cells) if header else 0
    for row, start, end in zip(rows, ends, ends[1:], strict=False):
        joins_rows = _are_rows(lines[start:end], separator, width)
        joins_cells = separator == "\t" and len(row.cells) < width and any("\t" in cell for cell in row.cells)
        if joins_rows or joins_cells:
            raise csv.Error(f"a stray quote on line {start + 1} runs on to line {end}, and takes in all between")
    return rows


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines of one record are several rows of the table, and not one row with a long text."""
    if len(lines) < 2:
        return False
    rows = [line.split(separator) for line in lines]
    if separator == "\t" and width > 1 and sum(len(row) == width for row in rows) > 1:
        return True
    places = [at for row in rows if len(row) >= min(width, 2) for at, cell in enumerate(row) if names_audio(cell)]
    return len(places) > len(set(places))


def _tabbed_cells(line: str) -> list[str]:
    return [_unquoted(cell.strip()) for cell in line.split("\t")]


def _unquoted(cell: str) -> str:
    with suppress(csv.Error):
        return "".join(next(_cells([cell], "\t", strict=True), []))
    return cell
