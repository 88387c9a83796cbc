"""From findings to a folder of tables and figures."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from hearwhy.core.errors import InputError
from hearwhy.evaluation.findings import ComparisonFindings, ScoreFindings, StudyFindings
from hearwhy.evaluation.segmentation import SegmenterFindings
from hearwhy.evaluation.word_errors import RecogniserFindings, WordComparisonFindings
from hearwhy.report.drawing import GREY, STYLE
from hearwhy.report.paper import figures, tables
from hearwhy.report.paper.figures import PaperFigure
from hearwhy.report.paper.table import PaperTable
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.tables import write_csv

type Findings = (
    StudyFindings | ScoreFindings | ComparisonFindings | RecogniserFindings | WordComparisonFindings | SegmenterFindings
)

MM_PER_INCH = 25.4
LOWEST_IN = 1.7  # for a wide figure that is narrowed to a column
SIMULATED = "Simulated voices"
PRINT_STYLE = {
    **STYLE,
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica", "sans-serif"],
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True, eq=False)
class Paper:
    tables: list[PaperTable]
    figures: list[PaperFigure]
    simulated: bool


def paper_of(found: Findings, studies: Mapping[str, Findings]) -> Paper:
    """`studies` are a comparison's recipes, whose own tables and figures take their names as a prefix."""
    if found.speakers < SMALLEST_GROUP:
        raise InputError(f"With fewer than {SMALLEST_GROUP} speakers, any table would tell of single people.")
    paper = _own(found, studies)
    for name, study in studies.items():
        own = _own(study, {})
        paper.tables.extend(_within(name, each) for each in own.tables)
        paper.figures.extend(_within(name, each) for each in own.figures)
    if found.simulated:
        return replace(paper, tables=[replace(each, caption=f"{each.caption} {SIMULATED}.") for each in paper.tables])
    return paper


def write_paper(paper: Paper, stage: Path, width_mm: float) -> list[str]:
    """Gives the figures that have signs which the PDF's font lacks."""
    (stage / "tables").mkdir()
    for table in paper.tables:
        stem = stage / "tables" / file_stem(table.name)
        write_csv(stem.with_suffix(".csv"), table.plain_rows())
        stem.with_suffix(".tex").write_text(table.latex(), encoding="utf-8", errors="backslashreplace")
    (stage / "figures").mkdir()
    lacking = []
    for figure in paper.figures:
        with matplotlib.rc_context(PRINT_STYLE), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            drawn = _at_width(figure.draw(), width_mm / MM_PER_INCH)
            if paper.simulated:
                drawn.suptitle(SIMULATED, x=0.98, horizontalalignment="right", color=GREY, fontsize="small")
            for kind, metadata in UNDATED.items():
                drawn.savefig(stage / "figures" / f"{file_stem(figure.name)}.{kind}", metadata=metadata)
                drawn.set_layout_engine("none")  # the first file has settled it
        if any("missing from font" in str(each.message) for each in caught):
            lacking.append(figure.name)
    captions = "".join(f"{file_stem(each.name)}: {each.caption}\n" for each in paper.figures)
    (stage / "captions.txt").write_text(captions, encoding="utf-8", errors="backslashreplace")
    return lacking


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)


def _own(found: Findings, studies: Mapping[str, Findings]) -> Paper:
    drawn: Iterable[PaperFigure]
    match found:
        case StudyFindings():
            made = _filled(tables.study_tables(found))
            drawn = figures.study_figures(found, made)
        case ScoreFindings():
            made = _filled(tables.scored_tables(found))
            drawn = figures.scored_figures(found, made)
        case ComparisonFindings():
            recipes = {name: each for name, each in studies.items() if isinstance(each, StudyFindings)}
            made = _filled(tables.comparison_tables(found, recipes))
            drawn = figures.comparison_figures(found, recipes, made)
        case RecogniserFindings():
            made = _filled(tables.recogniser_tables(found))
            drawn = figures.learning_figures(found.learning)
        case WordComparisonFindings():
            made = _filled(tables.word_comparison_tables(found))
            caption = f"The recipes on {found.speakers} unseen speakers."
            drawn = figures.forest_of(made, "comparison", ("recipe",), "words_right", "Words right", caption)
        case SegmenterFindings():
            made = _filled(tables.segmenter_tables(found))
            drawn = figures.learning_figures(found.learning)
    return Paper(list(made.values()), list(drawn), found.simulated)


def _filled(made: Iterable[PaperTable]) -> dict[str, PaperTable]:
    return {table.name: table for table in made if table.rows}


def _within[Part: (PaperTable, PaperFigure)](recipe: str, part: Part) -> Part:
    return replace(part, name=f"{recipe}-{part.name}", caption=f"“{recipe}”: {part.caption}")


def _at_width(figure: Figure, width_in: float) -> Figure:
    """The type keeps its size. Only a figure that is about square grows in height with its width."""
    width, height = figure.get_size_inches()
    if width > width_in * 1.5:
        height = max(LOWEST_IN, height * 0.75)
    elif abs(height / width - 1) < 0.1:
        height *= width_in / width
    figure.set_size_inches(width_in, height)
    if all(axes.get_subplotspec() for axes in figure.axes):
        figure.set_layout_engine("constrained", w_pad=0.08)
    return figure
