"""The figures of a study's report, which `export` draws too."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hearwhy.core.outcome import Outcome
from hearwhy.evaluation.embedding_map import Colouring, EmbeddingMap
from hearwhy.evaluation.findings import Learning
from hearwhy.evaluation.relevance import CorpusRelevance
from hearwhy.evaluation.scores import CURVE_GRID, Scores
from hearwhy.report.drawing import BLUE, COLOURS, GREY, MARKERS, line_style, shortened

MOST_LINES = 7
UNIT = (-0.02, 1.02)


def curve(scores: Scores, outcome: Outcome, kind: str) -> Figure:
    """`kind` is "roc" or "pr". Two classes have one curve, the positive class's."""
    labels = {"roc": ("False-positive rate", "True-positive rate"), "pr": ("Recall", "Precision")}[kind]
    figure, axes = square(*labels)
    shown = [each for each in scores.per_class if len(outcome.classes) > 2 or each.name == outcome.positive]
    curves = [getattr(each, kind) for each in shown]
    if kind == "roc":
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    if len(shown) > MOST_LINES:
        faint = axes.plot(CURVE_GRID, np.transpose(curves), color=GREY, linewidth=0.6, alpha=0.6)
        lines = [faint[0], *axes.plot(CURVE_GRID, np.mean(curves, axis=0), color=BLUE)]
        names = ["each class", "mean"]
    else:
        lines = [axes.plot(CURVE_GRID, values, **line_style(index))[0] for index, values in enumerate(curves)]
        names = [shortened(each.name) for each in shown]
    axes.legend(lines, names, loc="lower right" if kind == "roc" else "best", fontsize="small")
    axes.set(xlim=UNIT, ylim=UNIT)
    return figure


def reliability(scores: Scores, outcome: Outcome) -> Figure:
    if outcome.is_number:
        figure, axes = square(f"Predicted {shortened(outcome.column)}", f"True {shortened(outcome.column)}")
    elif len(outcome.classes) == 2:
        figure, axes = square(f"Probability of {shortened(outcome.classes[1])}", "Share that truly is")
    else:
        figure, axes = square("Probability of the chosen class", "Share that is right")
    bins = scores.reliability.bins
    said, was, low, high = np.array([[each.predicted, each.observed, each.low, each.high] for each in bins]).T
    limits = (min(low.min(), said.min()), max(high.max(), said.max())) if outcome.is_number else (0, 1)
    axes.plot(limits, limits, color=GREY, linewidth=0.8, linestyle=":")
    axes.errorbar(said, was, np.abs([was - low, high - was]), fmt="o", color=BLUE, markersize=4, linewidth=1)
    return figure


def relevance_by_band(relevance: CorpusRelevance) -> Figure:
    """Bands differ in width, so each is drawn per kHz: the area under a line is that class's relevance."""
    edges = np.array(relevance.band_edges_hz)
    density = np.array([profile.relevance for profile in relevance.profiles]) / np.diff(edges) * 1000
    names = [shortened(profile.target) for profile in relevance.profiles]
    unit = "Share of relevance"
    if len(names) > 4:
        figure = Figure(figsize=(8.4, 1 + 0.24 * len(names)), layout="constrained")
        axes = figure.subplots()
        reach = np.abs(density).max()
        mesh = axes.pcolormesh(edges, np.arange(len(names) + 1), density, cmap="RdBu_r", vmin=-reach, vmax=reach)
        axes.set_yticks(np.arange(len(names)) + 0.5, names)
        axes.invert_yaxis()
        figure.colorbar(mesh, label=f"{unit} per kHz")
    else:
        figure = Figure(figsize=(8.4, 2.8))
        axes = figure.add_subplot(ylabel=f"{unit} per kHz", xlim=(0, edges[-1]))
        figure.subplots_adjust(0.11, 0.17, 0.97, 0.96)
        axes.axhline(0, color=GREY, linewidth=0.8)
        lines = [
            axes.stairs(row, edges, baseline=None, linewidth=1.8, **line_style(i)) for i, row in enumerate(density)
        ]
        axes.legend(lines, [f"for {name}" for name in names])
    axes.set_xlabel("Frequency (Hz)")
    return figure


def embedding_panel(found: EmbeddingMap, colouring: Colouring) -> Figure:
    figure = Figure(figsize=(3.3, 3.4))
    axes = figure.add_axes((0.03, 0.24, 0.94, 0.74))
    axes.set_axis_off()
    x, y = np.array(found.dots).T
    known = np.array([value is not None for value in colouring.values])
    values = np.array([value for value in colouring.values if value is not None])
    axes.scatter(x[~known], y[~known], s=60, facecolors="none", edgecolors=GREY)
    if colouring.scale is not None:
        points = axes.scatter(x[known], y[known], c=values, s=90, cmap="viridis", edgecolors="white")
        bar = figure.add_axes((0.15, 0.16, 0.7, 0.03))
        figure.colorbar(points, bar, orientation="horizontal", label=colouring.scale[:40])
    else:
        names = sorted(set(values))
        marks = [
            axes.scatter(
                x[known][values == name],
                y[known][values == name],
                s=45,
                c=COLOURS[i % len(COLOURS)],
                marker=MARKERS[i % len(MARKERS)],
            )
            for i, name in enumerate(names)
        ]
        if len(names) <= 16:
            columns = 2 if len(names) <= 8 else 4
            labels = [name[: 40 // columns] for name in names]
            figure.legend(
                marks, labels, loc="lower center", ncols=columns, fontsize=7, columnspacing=0.3, handletextpad=0
            )
    return figure


def learning_curves(folds: Sequence[Learning], *, with_validation: bool) -> Figure:
    titles = {"training_loss": "Training loss"}
    if with_validation:
        titles["validation_loss"] = "Validation loss"
        if not all(np.allclose(fold.validation_score, np.negative(fold.validation_loss)) for fold in folds):
            titles["validation_score"] = "Validation score"
    figure = Figure(figsize=(8.4, 2.4), layout="constrained")
    for axes, (name, title) in zip(figure.subplots(1, len(titles), squeeze=False)[0], titles.items(), strict=True):
        for index, fold in enumerate(folds):
            values = getattr(fold, name)
            kept = [fold.best_epoch - 1]
            axes.plot(
                range(1, len(values) + 1),
                values,
                marker="o",
                markevery=kept,
                markersize=4,
                linewidth=1,
                **line_style(index),
            )
        axes.set(title=title, xlabel="Epoch")
        axes.locator_params("x", integer=True)
    return figure


def square(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(3.3, 3.1))
    figure.subplots_adjust(0.18, 0.16, 0.97, 0.97)
    return figure, figure.add_subplot(xlabel=across, ylabel=up)
