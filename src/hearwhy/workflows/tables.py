"""Results as CSV, in which a user's text is never a formula."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from hearwhy.core.outcome import Outcome
from hearwhy.core.text import number
from hearwhy.findings.prediction import Prediction

Row = dict[str, str | float | bool | None]
FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row))
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, names))
        writer.writerows([_cell(row.get(name)) for name in names] for row in rows)


def has_columns(path: Path, names: Sequence[str]) -> bool:
    """Whether the file is a table that hearwhy wrote with these columns."""
    with suppress(OSError, ValueError, csv.Error):
        if path.is_file():
            with path.open(encoding="utf-8", newline="") as file:
                return set(names) <= set(next(csv.reader(file), ()))
    return False


def prediction_rows(outcome: Outcome, predictions: Sequence[Prediction]) -> list[Row]:
    has_spans = any(each.start is not None or each.end is not None for each in predictions)
    knows_training = any(each.trained_on is not None for each in predictions)
    rows = []
    for each in predictions:
        row: Row = {"file": each.file, "prediction": each.prediction, "status": each.status, "reason": each.reason}
        if outcome.is_number:
            row["low"], row["high"] = each.interval or (None, None)
        else:
            row |= {f"p_{name}": each.probabilities.get(name) for name in outcome.classes}
            row["plausible"] = "; ".join(each.plausible)
        row["quality"] = "; ".join(each.quality)
        row |= {"trained_on": each.trained_on} if knows_training else {}
        rows.append(row | ({"start": each.start, "end": each.end} if has_spans else {}))
    return rows


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_SIGNS) and number(value) is None
    return f"'{value}" if is_formula else value
