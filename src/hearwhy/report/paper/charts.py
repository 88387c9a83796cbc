"""Figures for what the report draws as part of a table."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hearwhy.core.outcome import Outcome
from hearwhy.evaluation.embedding_map import Colouring, EmbeddingMap
from hearwhy.evaluation.scores import CURVE_GRID, Scores
from hearwhy.report.drawing import BLUE, GREY, ORANGE, line_style, shortened
from hearwhy.report.figures import UNIT, embedding_panel, square
from hearwhy.results.records import Estimate

WIDTH_IN = 3.3
ROW_IN = 0.17
LABEL_SIGNS = 30
MOST_NUMBERED = 16  # classes whose counts still fit their cells


@dataclass(frozen=True)
class ForestRow:
    """One without a `value` is a heading."""

    label: str
    value: Estimate | None = None
    is_flagged: bool = False


def forest(rows: Sequence[ForestRow], title: str, mark: float | None) -> Figure:
    """Each value with its interval. A flagged one differs in shape too, so that it shows in grey."""
    figure, axes = _with_rows([each.label for each in rows], title)
    if mark is not None:
        axes.axvline(mark, color=GREY, linewidth=0.8, linestyle=":")
    for place, (row, label) in enumerate(zip(rows, axes.get_yticklabels(), strict=True)):
        if row.value is None:
            label.set_fontweight("bold")
            continue
        colour = ORANGE if row.is_flagged else BLUE
        axes.plot([row.value.low, row.value.high], [place, place], color=colour, linewidth=1.2, solid_capstyle="butt")
        axes.plot(row.value.value, place, "D" if row.is_flagged else "o", color=colour, markersize=3.5)
    return figure


def _with_rows(labels: Sequence[str], title: str) -> tuple[Figure, Axes]:
    wrapped = [textwrap.fill(label, LABEL_SIGNS, max_lines=2, placeholder="…") for label in labels]
    row_in = ROW_IN * 1.6 if any("\n" in label for label in wrapped) else ROW_IN
    figure = Figure(figsize=(WIDTH_IN, 0.55 + row_in * max(3, len(labels))))
    axes = figure.add_subplot(xlabel=title, ylim=(len(labels) - 0.4, -0.6))
    axes.set_yticks(range(len(labels)), wrapped)
    axes.tick_params("y", length=0)
    return figure, axes


def bars(labels: Sequence[str], values: Sequence[float], title: str) -> Figure:
    figure, axes = _with_rows(labels, title)
    axes.barh(range(len(labels)), values, height=0.65, color=BLUE)
    return figure


def confusion(scores: Scores, outcome: Outcome) -> Figure:
    counts = np.array(scores.confusion)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    is_many = len(counts) > 3
    figure = Figure(figsize=(WIDTH_IN, WIDTH_IN if is_many else 2.3))
    axes = figure.add_subplot(xlabel="Predicted", ylabel="True")
    edges = np.arange(len(counts) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1)
    axes.invert_yaxis()
    names = list(map(shortened, outcome.classes))
    axes.set_xticks(range(len(names)), names, rotation=90 if is_many else 0)
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for (row, column), count in np.ndenumerate(counts):
        if len(counts) <= MOST_NUMBERED and (count or not is_many):
            colour = "white" if shares[row, column] > 0.6 else "black"
            size = "x-small" if len(counts) > 8 else "medium"
            axes.text(column, row, str(count), ha="center", va="center", color=colour, fontsize=size)
    return figure


def roc_of_each(studies: Mapping[str, Scores], outcome: Outcome) -> Figure:
    """Of the positive class, or the mean over more than two."""
    figure, axes = square("False-positive rate", "True-positive rate")
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    lines = []
    for index, scores in enumerate(studies.values()):
        curves = [each.roc for each in scores.per_class if len(outcome.classes) > 2 or each.name == outcome.positive]
        lines += axes.plot([0, *CURVE_GRID], [0, *np.mean(curves, axis=0)], **line_style(index))
    names = [f"{shortened(name)}, AUC {scores.metrics['auc'].value:.2f}" for name, scores in studies.items()]
    axes.legend(lines, names, loc="lower right")
    axes.set(xlim=UNIT, ylim=UNIT)
    return figure


def trait_curve(points: Sequence[tuple[float, float]], across: str, up: str) -> Figure:
    figure = Figure(figsize=(WIDTH_IN, 1.9))
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.plot(*zip(*points, strict=True), "o-", color=BLUE, markersize=3.5)
    return figure


def titled_map(found: EmbeddingMap, colouring: Colouring) -> Figure:
    """In the report, its title is a caption."""
    figure = embedding_panel(found, colouring)
    figure.axes[0].set_position((0.03, 0.24, 0.94, 0.69))
    figure.axes[0].set_title(f"By {colouring.title}", loc="left")
    return figure
