"""What the Python functions return: the findings, where they were written, and a short form for a notebook."""

from collections.abc import Sequence

from pydantic import ConfigDict, Field

from hearwhy.evaluation.comparison import Contender
from hearwhy.evaluation.findings import AuditedScores, ComparisonFindings, ScoreFindings, StudyFindings
from hearwhy.inference.explanation import ExplainFindings
from hearwhy.narrative.comparison import comparison_finding
from hearwhy.narrative.contest import contest_table
from hearwhy.narrative.scoring import tell_score
from hearwhy.narrative.study import tell_study
from hearwhy.report.notebook import WithModel, WithPage, WithReport
from hearwhy.report.page import snippet
from hearwhy.report.prediction_table import Predictions
from hearwhy.report.terms import metric_terms
from hearwhy.results.tables import Row


def _by_class(findings: AuditedScores) -> str:
    terms = metric_terms(findings.outcome)
    names = [name for name in ("sensitivity", "specificity") if name in findings.metrics]
    return " ".join(f"{terms[name][0]}: {findings.metrics[name]}." for name in names)


def _metric_rows(findings: AuditedScores) -> list[dict[str, object]]:
    terms = metric_terms(findings.outcome)
    return [{"metric": terms[name][0], **dict(each)} for name, each in findings.metrics.items()]


def contender_rows(contenders: Sequence[Contender]) -> list[Row]:
    """One for each recipe and metric, with its paired difference from the first recipe."""
    rows = []
    for recipe in contenders:
        for name, estimate in recipe.metrics.items():
            row: Row = {"recipe": recipe.name, "metric": name, **dict(estimate)}
            if difference := recipe.difference.get(name):
                row.update(difference=difference.value, difference_low=difference.low, difference_high=difference.high)
            rows.append(row)
    return rows


class Study(WithModel, StudyFindings, frozen=True):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    predictions: Predictions = Field(exclude=True)
    test_predictions: Predictions = Field(exclude=True)

    @property
    def summary(self) -> list[str]:
        told = tell_study(self)
        lines = [told.finding, _by_class(self), told.repeats, told.subgroups, told.peers]
        lines += [told.on_dev, told.on_test, told.verdict, told.contest]
        return [line for line in lines if line]

    def metric_rows(self) -> list[Row]:
        """With held-out rows, `on` says which score each is."""
        if not (self.dev or self.test):
            return super().metric_rows()
        parts = {"cross-validation": self, "dev": self.dev, "test": self.test}
        return [
            {"on": part, "metric": name, **dict(each)}
            for part, scores in parts.items()
            if scores
            for name, each in scores.metrics.items()
        ]

    def told(self) -> list[str]:
        lines = self.summary
        if self.contest:
            lines += contest_table(self.contest)
        return lines

    def _repr_html_(self) -> str:
        return snippet([*self.summary, f"Report: {self.folder / 'report.html'}"], _metric_rows(self))


class Score(WithReport, ScoreFindings, frozen=True):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    predictions: Predictions = Field(exclude=True)

    def told(self) -> list[str]:
        told = tell_score(self)
        lines = (told.finding, _by_class(self), told.in_study, told.subgroups, told.peers, told.verdict)
        return [line for line in lines if line]

    def _repr_html_(self) -> str:
        return snippet(repr(self).splitlines(), _metric_rows(self))


class Comparison(WithReport, ComparisonFindings, frozen=True):
    studies: dict[str, Study] = Field(exclude=True)

    def told(self) -> list[str]:
        return [comparison_finding(self)]

    def metric_rows(self) -> list[Row]:
        return contender_rows(self.recipes)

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
