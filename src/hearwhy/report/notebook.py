"""What results have in common: where they were written, and how a terminal or a notebook shows them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import Field

from hearwhy.report.frames import data_frame
from hearwhy.results.records import Estimate, Notice, Record
from hearwhy.results.tables import Row


class WithPage(Record, frozen=True):
    """`page` is the report's HTML, which a notebook shows and plays."""

    folder: Path | None = Field(exclude=True)
    page: str = Field(exclude=True, repr=False)

    def _repr_html_(self) -> str:
        from hearwhy.report.page import snippet

        return snippet([], [], page=self.page)


class WithReport(Record, frozen=True):
    folder: Path = Field(exclude=True)

    def told(self) -> list[str]:
        raise NotImplementedError

    def to_frame(self) -> Any:
        """The metrics as a pandas DataFrame, each with its 95% interval."""
        return data_frame(self.metric_rows())

    def metric_rows(self) -> list[Row]:
        metrics: dict[str, Estimate] = self.metrics  # type: ignore[attr-defined]
        return [{"metric": name, **dict(each)} for name, each in metrics.items()]

    def tables(self) -> dict[str, Any]:
        """The tables of `export` as pandas DataFrames, by name."""
        from hearwhy.report.paper.files import paper_of

        paper = paper_of(self, getattr(self, "studies", {}))  # type: ignore[arg-type]
        return {table.name: data_frame(table.plain_rows()) for table in paper.tables}

    def __repr__(self) -> str:
        return "\n".join([*self.told(), f"Report: {self.folder / 'report.html'}"])

    __str__ = __repr__


class WithModel(WithReport, frozen=True):
    @property
    def model(self) -> Path:
        return self.folder / "model"


SHOWN_ROWS = 20


class Table[Item](list[Item]):
    """A result for each row. `rows` is the same as the CSV has it."""

    def __init__(self, items: Iterable[Item], rows: list[Row], warnings: Iterable[Notice] = ()) -> None:
        super().__init__(items)
        self.rows = rows
        self.warnings = list(warnings)

    def to_frame(self) -> Any:
        """As a pandas DataFrame."""
        return data_frame(self.rows)

    def _repr_html_(self) -> str:
        from hearwhy.report.page import snippet

        return snippet([f"{len(self)} row(s).", *(each.message for each in self.warnings)], self.rows[:SHOWN_ROWS])
