"""What the Python functions return: the findings, where they were written, and a short form for a notebook."""

from pydantic import ConfigDict, Field

from hearwhy.evaluation.findings import ComparisonFindings, StudyFindings
from hearwhy.inference.explanation import ExplainFindings
from hearwhy.narrative.comparison import comparison_finding
from hearwhy.narrative.contest import contest_table
from hearwhy.narrative.study import tell_study
from hearwhy.report.notebook import WithModel, WithPage, WithReport
from hearwhy.report.page import snippet
from hearwhy.report.prediction_table import Predictions
from hearwhy.report.terms import metric_terms


class Study(WithModel, StudyFindings, frozen=True):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    predictions: Predictions = Field(exclude=True)
    test_predictions: Predictions = Field(exclude=True)

    @property
    def summary(self) -> list[str]:
        told = tell_study(self)
        lines = [told.finding, self._by_class, told.repeats, told.subgroups, told.peers]
        lines += [told.on_dev, told.on_test, told.verdict, told.contest]
        return [line for line in lines if line]

    @property
    def _by_class(self) -> str:
        terms = metric_terms(self.outcome)
        names = [name for name in ("sensitivity", "specificity") if name in self.metrics]
        return " ".join(f"{terms[name][0]}: {self.metrics[name]}." for name in names)

    def told(self) -> list[str]:
        lines = self.summary
        if self.contest:
            lines += contest_table(self.contest)
        return lines

    def _repr_html_(self) -> str:
        terms = metric_terms(self.outcome)
        return snippet(
            [*self.summary, f"Report: {self.folder / 'report.html'}"],
            [
                {"metric": terms[name][0], "value": each.value, "low": each.low, "high": each.high}
                for name, each in self.metrics.items()
            ],
        )


class Comparison(WithReport, ComparisonFindings, frozen=True):
    studies: dict[str, Study] = Field(exclude=True)

    def told(self) -> list[str]:
        return [comparison_finding(self)]

    def _repr_html_(self) -> str:
        rows = []
        for recipe in self.recipes:
            row = {"recipe": recipe.name}
            for name, estimate in recipe.metrics.items():
                row[name] = f"{estimate:.3f}"
            rows.append(row)
        return snippet(repr(self).splitlines(), rows)


class Explanations(WithPage, ExplainFindings, frozen=True):
    pass
