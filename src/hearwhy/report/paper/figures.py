"""Which figures each kind of result has."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from hearwhy.core.outcome import Outcome
from hearwhy.evaluation.findings import AuditedScores, ComparisonFindings, Learning, StudyFindings
from hearwhy.evaluation.scores import Scores
from hearwhy.report import figures
from hearwhy.report.paper import charts
from hearwhy.report.paper.table import PaperTable
from hearwhy.report.paper.tables import VERDICTS, headline_of, held_out_parts
from hearwhy.report.terms import METRICS
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.records import Estimate
from hearwhy.traits.terms import TRAIT_TERMS

MOST_ROWS = 48  # which still fit a page
NO_SHORTCUTS = (VERDICTS["restates-label"], VERDICTS["other-outcome"])
LINES = "Lines are 95% intervals."
Tables = Mapping[str, PaperTable]


@dataclass(frozen=True)
class PaperFigure:
    name: str
    caption: str
    draw: Callable[[], Figure]


def scored_figures(found: AuditedScores, tables: Tables) -> Iterator[PaperFigure]:
    """Those that a study shares with a saved model's score."""
    yield from _score_figures(found, found.outcome, "")
    title = METRICS[headline_of(found.outcome)][0]
    caption = "The label as predicted from one thing alone. Diamonds are shortcuts, and the dotted line is guessing."
    yield from forest_of(tables, "audit", ("source",), "score", title, caption, found.chance.level)
    value, title = ("coverage", "90% coverage") if found.outcome.is_number else ("right", "Share right")
    caption = "The model within subgroups. Diamonds are weak ones."
    yield from forest_of(tables, "subgroups", ("column", "group", "class"), value, title, caption)


def study_figures(study: StudyFindings, tables: Tables) -> Iterator[PaperFigure]:
    yield from scored_figures(study, tables)
    for part, scores in held_out_parts(study).items():
        yield from _score_figures(scores, study.outcome, f"{part}-")
    headline = headline_of(study.outcome)
    caption = f"Scores by the {study.protocol.by} that was left out. The dotted line is guessing."
    yield from forest_of(tables, "folds", ("left_out",), headline, METRICS[headline][0], caption, study.chance.level)
    caption = "Each trait's share of the difference in the model's score."
    yield from forest_of(tables, "reasons", ("trait",), "share", "Share of the difference in score", caption, 0)
    caption = "Decisions that change when the same recordings are made differently."
    yield from forest_of(tables, "stress", ("change",), "flipped", "Share that flips", caption)
    caption = "The explanation methods, by their margin over a random map."
    yield from forest_of(tables, "contest", ("method",), "overall", "Margin", caption, 0)
    caption = "Relevance by phone and word. At the dotted line, it is what the length alone would give."
    yield from forest_of(tables, "phones", ("target", "unit"), "lift", "Lift", caption, 1)
    yield from _bars_of(tables, "measures", "measure", "Mean size of the Shapley value")
    yield from _bars_of(tables, "inputs", "input", "Mean effect")
    yield from _explanation_figures(study)
    yield from learning_figures(study.learning)


def comparison_figures(
    found: ComparisonFindings, studies: Mapping[str, StudyFindings], tables: Tables
) -> Iterator[PaperFigure]:
    first = next(iter(studies.values()))
    headline = headline_of(found.outcome)
    caption = f"The recipes on {found.speakers} unseen speakers. The dotted line is guessing."
    yield from forest_of(tables, "comparison", ("recipe",), headline, METRICS[headline][0], caption, first.chance.level)
    if first.per_class and not first.has_small_class:
        caption = "Each recipe's ROC curve. The dotted line is guessing."
        yield PaperFigure("roc", caption, partial(charts.roc_of_each, studies, found.outcome))


def learning_figures(folds: Sequence[Learning]) -> Iterator[PaperFigure]:
    if folds and min(each.training_speakers for each in folds) >= SMALLEST_GROUP:
        with_validation = min(each.validation_speakers for each in folds) >= SMALLEST_GROUP
        caption = "Training, with a line for each fold. The dot is the epoch whose weights were kept."
        yield PaperFigure("learning", caption, partial(figures.learning_curves, folds, with_validation=with_validation))


def forest_of(
    tables: Tables, name: str, labels: Sequence[str], value: str, title: str, caption: str, mark: float | None = None
) -> Iterator[PaperFigure]:
    """Of one column of a table, if there is such a table. Of several `labels`, the first makes the headings."""
    rows = []
    heading = None
    for row in tables[name].rows if name in tables else ():
        estimate = row.get(value)
        if not isinstance(estimate, Estimate) or row.get("verdict") in NO_SHORTCUTS:
            continue
        cells = [str(row[label]) for label in labels if row.get(label) is not None]
        if len(labels) > 1:
            if cells[0] != heading:
                heading = cells[0]
                rows.append(charts.ForestRow(heading))
            cells = cells[1:]
        is_flagged = row.get("verdict") == "shortcut" or row.get("note") == "weak"
        rows.append(charts.ForestRow(", ".join(cells), estimate, is_flagged))
    if 0 < len(rows) <= MOST_ROWS:
        yield PaperFigure(name, f"{caption} {LINES}", partial(charts.forest, rows, title, mark))


def _bars_of(tables: Tables, name: str, label: str, title: str) -> Iterator[PaperFigure]:
    if name in tables:
        rows = tables[name].rows[:MOST_ROWS]
        labels = [str(row[label]) for row in rows]
        sizes = [float(str(row["size"])) for row in rows]
        yield PaperFigure(name, "How much each input moves a decision.", partial(charts.bars, labels, sizes, title))


def _score_figures(scores: Scores, outcome: Outcome, prefix: str) -> Iterator[PaperFigure]:
    if scores.has_small_class:
        return
    if scores.reliability.bins:
        caption = "Groups of recordings with like predictions, against the truth. The dotted line is perfect."
        yield PaperFigure(f"{prefix}reliability", caption, partial(figures.reliability, scores, outcome))
    if outcome.is_number:
        return
    caption = "Confusion matrix in recordings, shaded by the share of each true class."
    yield PaperFigure(f"{prefix}confusion", caption, partial(charts.confusion, scores, outcome))
    if len(scores.per_class) > 1:
        caption = "ROC curve. The dotted line is guessing."
        yield PaperFigure(f"{prefix}roc", caption, partial(figures.curve, scores, outcome, "roc"))
        caption = "Precision against recall."
        yield PaperFigure(f"{prefix}precision-recall", caption, partial(figures.curve, scores, outcome, "pr"))


def _explanation_figures(study: StudyFindings) -> Iterator[PaperFigure]:
    for reason in study.named_reasons:
        terms = TRAIT_TERMS[reason.trait]
        if len(reason.curve) > 1:
            up = "Estimate" if study.outcome.is_number else "Log odds"
            draw = partial(charts.trait_curve, reason.curve, f"{terms.title} ({terms.unit})", up)
            caption = f"The model's score against {terms.title.lower()}. Each dot is a group of speakers."
            yield PaperFigure(f"reason-{reason.trait}", caption, draw)
    if study.relevance and study.relevance.profiles:
        caption = f"Mean relevance ({study.relevance.method}) by frequency band."
        yield PaperFigure("relevance", caption, partial(figures.relevance_by_band, study.relevance))
    if study.embedding_map:
        for colouring in study.embedding_map.colourings:
            caption = f"A t-SNE map by {colouring.title}. Each dot is at least {SMALLEST_GROUP} speakers."
            draw = partial(charts.titled_map, study.embedding_map, colouring)
            yield PaperFigure(f"map-{colouring.title.replace(' ', '-')}", caption, draw)
