"""What results have in common: where they were written, and how a terminal or a notebook shows them."""

from pathlib import Path

from pydantic import Field

from hearwhy.findings.records import Record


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

    def __repr__(self) -> str:
        return "\n".join([*self.told(), f"Report: {self.folder / 'report.html'}"])

    __str__ = __repr__


class WithModel(WithReport, frozen=True):
    @property
    def model(self) -> Path:
        return self.folder / "model"
