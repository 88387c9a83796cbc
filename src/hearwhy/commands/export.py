"""`export`: a study's figures and tables as files for a paper."""

from pathlib import Path

from hearwhy.core.arguments import PathLike, takes_paths
from hearwhy.core.errors import InputError
from hearwhy.evaluation.findings import ScoreFindings, StudyFindings
from hearwhy.experiment.reuse.stored import results_file, stored_findings
from hearwhy.narrative.methods import methods_paragraph
from hearwhy.narrative.scoring import tell_score
from hearwhy.report.notebook import WithReport
from hearwhy.report.paper.files import Findings, file_stem, paper_of, write_paper
from hearwhy.report.paper.tables import can_show
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.output import output_folder, write_files
from hearwhy.results.records import Notice, Record

COLUMN_MM = 85.0
WIDTHS_MM = (50, 300)


class Export(Record, frozen=True):
    """`tables` and `figures` are the files' names, without their folder and suffix."""

    folder: Path
    tables: list[str]
    figures: list[str]
    warnings: list[Notice]

    def __repr__(self) -> str:
        return f"{len(self.tables)} table(s) and {len(self.figures)} figure(s) in {self.folder}"

    __str__ = __repr__


@takes_paths("run", "out")
def export(run: PathLike | WithReport, out: PathLike, *, width: float = COLUMN_MM, overwrite: bool = False) -> Export:
    """Write every figure as SVG and PDF, every table as CSV and LaTeX, and the methods paragraph.

    Args:
        run: The result of `study` or `score`, its folder, or its results.json.
        out: The folder for `figures/` and `tables/`.
        width: Of the figures, in millimetres. A journal's column has about 85, and its page 175.
        overwrite: Whether to replace an earlier export in `out`.

    Example:
        >>> hearwhy.export("run", "paper", width=120)
    """
    if not WIDTHS_MM[0] <= width <= WIDTHS_MM[1]:
        raise InputError(f"--width is in millimetres, from {WIDTHS_MM[0]} to {WIDTHS_MM[1]}. A column has about 85.")
    file = results_file(run)
    found, studies = stored_findings(file)
    paper = paper_of(found, studies)
    methods = "\n\n".join(filter(None, map(_methods, studies.values() or [found])))
    names = ("figures/", "tables/", "captions.txt", "methods.txt")
    with output_folder(Path(out), "export", names, overwrite=overwrite, inputs=[file]) as stage:
        lacking = write_paper(paper, stage, width)
        if methods:
            write_files(stage, {"methods.txt": f"{methods}\n"})
    message = "The PDF's font lacks some signs of these figures' labels. Use their SVG, which is set in your own fonts."
    warnings = [Notice(code="font", message=message, files=tuple(lacking))] if lacking else []
    return Export(
        folder=Path(out),
        tables=[file_stem(each.name) for each in paper.tables],
        figures=[file_stem(each.name) for each in paper.figures],
        warnings=warnings + _withheld(next(iter(studies.values()), found)),
    )


def _withheld(found: Findings) -> list[Notice]:
    if not isinstance(found, StudyFindings):
        return []
    parts = [name for name, scores in (("dev", found.dev), ("test", found.test)) if scores and not can_show(scores)]
    message = (
        f"The {' and '.join(parts)} scores are left out, since a class has fewer than {SMALLEST_GROUP} speakers there. "
        "They are in results.json."
    )
    return [Notice(code="small-part", message=message)] if parts else []


def _methods(found: Findings) -> str:
    """Empty for results without a call, whose release had other methods."""
    if isinstance(found, StudyFindings) and found.call:
        return methods_paragraph(found)
    return tell_score(found).methods if isinstance(found, ScoreFindings) else ""
