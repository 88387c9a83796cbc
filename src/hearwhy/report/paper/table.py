"""A table of results, as plain rows and as LaTeX."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hearwhy.results.records import Estimate
from hearwhy.results.tables import Row

Cell = str | int | float | Estimate | None
NARROW_UP_TO = 58  # characters that fit one of a journal's two columns
ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, these two would be taken for part of the line break before it
    "*": "{*}",
    "“": "``",
    "”": "''",
    "’": "'",
    "–": "--",
    "−": "$-$",
    "×": r"$\times$",
    "Δ": r"$\Delta$",
    "\n": " ",
}


@dataclass(frozen=True)
class PaperTable:
    """`columns` has each column's name in a CSV file, and its title. A row may lack some."""

    name: str
    caption: str
    columns: Mapping[str, str]
    rows: Sequence[Mapping[str, Cell]]

    @property
    def filled_columns(self) -> list[str]:
        return [name for name in self.columns if any(row.get(name) not in (None, "") for row in self.rows)]

    def plain_rows(self) -> list[Row]:
        """An estimate takes three columns: `uar`, `uar_low` and `uar_high`."""
        plain: list[Row] = [{} for _ in self.rows]
        for name in self.filled_columns:
            cells = [row.get(name) for row in self.rows]
            has_intervals = any(isinstance(cell, Estimate) for cell in cells)
            for row, cell in zip(plain, cells, strict=True):
                row[name] = cell.value if isinstance(cell, Estimate) else cell
                if has_intervals:
                    row[f"{name}_low"] = cell.low if isinstance(cell, Estimate) else None
                    row[f"{name}_high"] = cell.high if isinstance(cell, Estimate) else None
        return plain

    def latex(self) -> str:
        names = self.filled_columns
        lines = [
            [self.columns[name] for name in names],
            *([_shown(row.get(name)) for name in names] for row in self.rows),
        ]
        width = sum(max(map(len, column)) + 2 for column in zip(*lines, strict=True))
        environment = "table" if width <= NARROW_UP_TO else "table*"
        alignment = "".join("l" if any(isinstance(row.get(name), str) for row in self.rows) else "r" for name in names)
        header, *body = (" & ".join(map(escaped, line)) + r" \\" for line in lines)
        return "\n".join(
            [
                r"% Needs \usepackage{booktabs,graphicx}.",
                rf"\begin{{{environment}}}",
                r"\centering\footnotesize",
                rf"\caption{{{escaped(self.caption)}}}",
                rf"\label{{tab:{re.sub(r'[^A-Za-z0-9]+', '-', self.name)}}}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{alignment}}}",
                r"\toprule",
                header,
                r"\midrule",
                *body,
                r"\bottomrule",
                r"\end{tabular}}",
                rf"\end{{{environment}}}",
                "",
            ]
        )


def escaped(text: str) -> str:
    """A user's text is never a command."""
    return "".join(ESCAPES.get(sign, sign) for sign in text)


def _shown(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        value, low, high = (_number(each, size=cell.high) for each in (cell.value, cell.low, cell.high))
        return f"{value} ({low}, {high})"
    if isinstance(cell, float):
        return _number(cell, size=cell)
    return "–" if cell is None else str(cell)


def _number(value: float, size: float) -> str:
    if abs(size) <= 1:
        decimals = 3
    elif abs(size) < 10:
        decimals = 2
    else:
        decimals = 1
    return f"{value:z.{decimals}f}".replace("-", "−")
