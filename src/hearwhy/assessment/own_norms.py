"""A clinic's own reference ranges, from its table."""

from pathlib import Path

from hearwhy.core.cape_v import spelled_out
from hearwhy.core.errors import InputError, listed, unknown
from hearwhy.core.tasks import find_task
from hearwhy.core.text import number
from hearwhy.data.cells import parse_age, parse_option, parse_sex
from hearwhy.data.languages import language_code
from hearwhy.data.table import read_plain_table
from hearwhy.measures.catalogue import measures_of
from hearwhy.measures.norms import ANY_AGE, Norm

COLUMNS = ("task", "measure", "low", "high", "sex", "min_age", "max_age", "language", "text", "source")


def read_norms(path: Path) -> list[Norm]:
    table = read_plain_table(path)
    # A misspelt `max_age` would give the range to everybody.
    strange = [name for name in table.names if name and name not in COLUMNS]
    if strange or not table.rows:
        fault = f"has the unknown column {listed(strange)}" if strange else "holds no range"
        raise InputError(
            f"{path} {fault}. A table of ranges has a row for each, and these columns: {listed(COLUMNS, most=20)}."
        )
    norms = []
    for line, cells in table.rows:
        try:
            norms.append(_norm(cells))
        except InputError as error:
            raise InputError(f"Row {line} of {path}: {error}") from None
    return norms


def _norm(cells: dict[str, str]) -> Norm:
    task = find_task(cells.get("task", ""))
    measure = cells.get("measure", "").lower()
    if measure not in measures_of(task):
        raise unknown(f"measure of the task {task} named", measure, measures_of(task))
    low, high = (_bound(cells, side) for side in ("low", "high"))
    if low is None and high is None:
        raise InputError("It needs a `low` or a `high`.")
    if low is not None and high is not None and low >= high:
        raise InputError("Its `low` is not under its `high`.")
    youngest, oldest = (parse_option(name, cells.get(name), parse_age) for name in ("min_age", "max_age"))
    if youngest is not None and oldest is not None and youngest > oldest:
        raise InputError("Its `min_age` is over its `max_age`.")
    return Norm(
        task=task,
        text=spelled_out(cells.get("text", "")),
        language=language_code(cells["language"]) if "language" in cells else "",
        source=cells.get("source", "The clinic's own"),
        kind="own",
        speakers=0,
        sex=parse_option("sex", cells.get("sex"), parse_sex) or "",
        ages=(youngest or ANY_AGE[0], ANY_AGE[1] if oldest is None else oldest + 1),
        low={} if low is None else {measure: low},
        high={} if high is None else {measure: high},
    )


def _bound(cells: dict[str, str], side: str) -> float | None:
    value = number(cells[side]) if side in cells else None
    if side in cells and value is None:
        raise InputError(f"Its `{side}` is '{cells[side]}', which is no number.")
    return value
