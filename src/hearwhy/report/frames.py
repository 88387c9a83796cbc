"""Rows as a pandas DataFrame. pandas is needed only by whoever asks for one."""

import re
from typing import Any

from hearwhy.core.errors import InputError
from hearwhy.core.text import number
from hearwhy.results.tables import Rows

ALWAYS_TEXT = ("file", "speaker")
CODE = re.compile(r"0\d|.*,")  # such as 007, or a list


def data_frame(rows: Rows) -> Any:
    """A manifest's cells are text, and its columns of numbers become numbers again."""
    try:
        import pandas
    except ImportError:
        raise InputError("A DataFrame needs pandas. Install it with `pip install pandas`.") from None
    frame = pandas.DataFrame(rows)
    for name in frame.columns.difference(ALWAYS_TEXT):
        cells = frame[name].dropna().tolist()
        if cells and all(map(_is_number_as_text, cells)):
            frame[name] = pandas.to_numeric(frame[name])
    return frame


def _is_number_as_text(cell: object) -> bool:
    return isinstance(cell, str) and cell.isascii() and number(cell) is not None and not CODE.match(cell)
