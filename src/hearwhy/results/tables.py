"""Results as CSV or as a workbook, in which a user's text is never a formula."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path

from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Skipped
from hearwhy.core.text import number
from hearwhy.results.output import optional_file

Row = dict[str, str | float | bool | None]
Rows = Sequence[Mapping[str, object]]
Lines = Iterable[Sequence[object]]
FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")
SUFFIXES = (".csv", ".tsv", ".xlsx")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class TableKind:
    """A command's table: the columns that it always has, and patterns for the others that it may have."""

    command: str
    always: tuple[str, ...]
    others: tuple[str, ...]

    def describes(self, path: Path) -> bool:
        """Whether the file is a CSV with such columns, and no column of a user's."""
        if not path.is_file():
            return False
        try:
            with path.open(encoding="utf-8", newline="") as file:
                header = next(csv.reader(file), [])
        except OSError, ValueError, csv.Error:
            return False
        known = re.compile("|".join([*self.always, *self.others]))
        return set(self.always) <= set(header) and all(map(known.fullmatch, header))


def optional_table(
    out: PathLike | None, kind: TableKind, *, overwrite: bool, inputs: Iterable[Path]
) -> AbstractContextManager[Path | None]:
    """A path for `write_table`, which becomes `out` once the block has succeeded."""
    if out and not Path(out).is_dir() and Path(out).suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{out} is no kind of table that hearwhy writes. Give --out a name that ends in .csv, .tsv or .xlsx."
        )
    return optional_file(out, kind.command, overwrite=overwrite, inputs=inputs, looks_own=kind.describes)


def write_table(path: Path, rows: Rows) -> None:
    write_lines(path, _grid(rows))


def write_lines(path: Path, lines: Lines) -> None:
    """The header and then each row's cells, in the format that the suffix names."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        _write_workbook(path, lines)
    else:
        _write_text(path, lines, "\t" if suffix == ".tsv" else ",")


def write_csv(path: Path, rows: Rows) -> None:
    _write_text(path, _grid(rows), ",")


def _write_text(path: Path, lines: Lines, separator: str) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(map(_csv_cell, line) for line in lines)


def write_skipped(stage: Path, skipped: Sequence[Skipped]) -> None:
    if skipped:
        write_csv(stage / "skipped.csv", list(map(asdict, skipped)))


def _grid(rows: Rows) -> list[Sequence[object]]:
    """The header, and each row's cells under it."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    return [names, *([row.get(name) for name in names] for row in rows)]


def _csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_SIGNS) and number(value) is None
    return f"'{value}" if is_formula else value


def _write_workbook(path: Path, lines: Lines) -> None:
    from openpyxl import Workbook  # slow to import

    workbook = Workbook()
    sheet = workbook.active
    for line, values in enumerate(lines, start=1):
        for column, value in enumerate(values, start=1):
            if not isinstance(value, str):
                sheet.cell(line, column, value)
            elif value:
                cell = sheet.cell(line, column, NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], value))
                cell.data_type = "s"  # openpyxl takes `=1+1` for a formula, and `#N/A` for an error
                cell.quotePrefix = True  # and so would Excel, once the cell is edited
    workbook.save(path)
