"""`progress`: one person's assessments over time."""

import os
from collections.abc import Sequence
from pathlib import Path

from hearwhy.assessment.findings import AssessmentFindings
from hearwhy.assessment.stored import read_assessment
from hearwhy.assessment.trends import KnownErrors, ProgressFindings, as_visits, follow
from hearwhy.core.arguments import PathLike, several, takes_paths
from hearwhy.core.errors import InputError, listed, unknown
from hearwhy.core.text import number, spelling_key
from hearwhy.measures.catalogue import MEASURES
from hearwhy.narrative.language import language_for
from hearwhy.narrative.patient.progress import tell_progress
from hearwhy.report.notebook import WithPage
from hearwhy.report.page import render
from hearwhy.report.trends import progress_page, progress_rows
from hearwhy.results.output import optional_folder, write_files
from hearwhy.results.tables import write_csv

Source = PathLike | AssessmentFindings
FILES = ("report.html", "patient.html", "progress.json", "progress.csv")


class Progress(WithPage, ProgressFindings, frozen=True):
    pass


@takes_paths("assessments", "out")
def progress(
    assessments: Source | Sequence[Source],
    out: PathLike | None = None,
    *,
    error: str | Sequence[str] | None = None,
    overwrite: bool = False,
) -> Progress:
    """Follow one person's results over their visits, and judge each change against its error.

    Args:
        assessments: Assessments, or the folders that hold them. Each needs a person and a date.
        out: The folder for the pages and the table. Without it, nothing is written.
        error: Published minimal detectable changes, such as `"cpps_db=1.5:Author 2020"`.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        A `Progress`, which holds what `progress.json` holds.

    Example:
        >>> trend = hearwhy.progress(["march", "june"], "trend")
        >>> [each.name for each in trend.series if each.change and each.change.real]
    """
    sources = several(assessments, str | os.PathLike | AssessmentFindings)
    visits = list(map(read_assessment, sources))
    known = _known_errors(several(error))
    for source, each in zip(sources, visits, strict=True):
        if not each.person or not each.date:
            name = "An assessment" if source is each else source
            raise InputError(f"{name} has no person or no date. Assess it again with --person and --date.")
    if len({spelling_key(each.person) for each in visits}) != 1:
        people = listed(sorted({each.person for each in visits}))
        raise InputError(f"Progress is of one person, and these are of: {people or 'nobody'}.")
    findings = follow(as_visits(visits), known)
    page = progress_page(findings)
    with optional_folder(out, "progress", FILES, overwrite=overwrite) as stage:
        if stage:
            write_csv(stage / "progress.csv", progress_rows(findings))
            language = language_for(max(visits, key=lambda each: str(each.date)).language)
            patient = render(
                "patient_progress.html", found=findings, language=language, lines=tell_progress(findings, language)
            )
            write_files(stage, {"progress.json": findings, "report.html": page, "patient.html": patient})
    return Progress(**dict(findings), folder=Path(out) if out else None, page=page)


def _known_errors(given: Sequence[str]) -> KnownErrors:
    known = {}
    for text in given:
        name, _, rest = text.partition("=")
        size, _, source = rest.partition(":")
        if name.strip() not in MEASURES:
            raise unknown("measure", name.strip(), MEASURES)
        value = number(size)
        if value is None or value <= 0 or not source.strip():
            raise InputError(f"--error '{text}' needs a size and its source, as 'cpps_db=1.5:Author 2020'.")
        known[name.strip()] = value, source.strip()
    return known
