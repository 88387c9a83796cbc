"""The page and the table of one person's visits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Any

from hearwhy.assessment.change import Occasion, Point
from hearwhy.assessment.trends import ProgressFindings, Series
from hearwhy.measures.catalogue import MEASURES
from hearwhy.report.page import render
from hearwhy.report.pictures import Scale
from hearwhy.results.tables import Row

LEAST_GAP = 0.14  # of the whole time: room for a value's label


@dataclass(frozen=True)
class Chart:
    """`across` places each of the series' visits, in percent."""

    series: Series
    across: dict[Occasion, float]
    scale: Scale

    @property
    def is_shown_first(self) -> bool:
        change = self.series.change
        return _leads(self.series) or bool(change and change.real)


@dataclass(frozen=True)
class TrendTable:
    """The series of one task under the same conditions, with the leading ones first."""

    series: Sequence[Series]

    @property
    def occasions(self) -> list[Occasion]:
        return sorted({point.occasion for each in self.series for point in each.points})

    @property
    def charts(self) -> list[Chart]:
        """One visit makes no chart."""
        return [Chart(each, _across(each), _value_scale(each)) for each in self.series if len(each.points) > 1]

    def cells(self, series: Series) -> list[Point | None]:
        points = {each.occasion: each for each in series.points}
        return [points.get(each) for each in self.occasions]


def trend_values(findings: ProgressFindings) -> dict[str, Any]:
    groups = groupby(findings.series, lambda each: (each.group, each.conditions))
    tables = [TrendTable(sorted(own, key=_leads, reverse=True)) for _, own in groups]
    return {"found": findings, "tables": tables}


def progress_page(findings: ProgressFindings) -> str:
    return render("progress.html", **trend_values(findings))


def progress_rows(findings: ProgressFindings) -> list[Row]:
    return [
        {
            "date": str(point.date),
            "task": series.group,
            "text": series.conditions.text if series.conditions else None,
            "measure": series.name,
            "title": series.title,
            "value": point.value,
            "takes": len(point.takes),
            "unfit": point.is_unfit,
            "earlier_method": series.is_earlier_method,
            "visit": point.visit,
        }
        for series in findings.series
        for point in series.points
    ]


def _leads(series: Series) -> bool:
    return series.kind != "measure" or MEASURES[series.name].leads(series.group)


def _across(series: Series) -> dict[Occasion, float]:
    """By date, but visits that are close in time, or of one day, are kept apart."""
    gaps = [(later.date - earlier.date).days for earlier, later in pairwise(series.points)]
    least = LEAST_GAP * sum(gaps) or 1
    places = list(accumulate((max(gap, least) for gap in gaps), initial=0))
    return {point.occasion: 100 * place / places[-1] for point, place in zip(series.points, places, strict=True)}


def _value_scale(series: Series) -> Scale:
    """At least a fifth of the value tall, and as tall as the error, so that a small change looks small."""
    values = [each for point in series.points for each in point.takes]
    if series.range:
        values += [each for each in (series.range.low, series.range.high) if each is not None]
    middle = (max(values) + min(values)) / 2
    error = series.change.error if series.change else None
    reach = max(0.6 * (max(values) - min(values)), 0.1 * abs(middle), error or 0, 0.01)
    low = middle - reach
    if min(values) >= 0:
        low = max(low, 0)
    return Scale(low, middle + reach)
