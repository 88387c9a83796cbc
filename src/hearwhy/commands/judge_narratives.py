"""`evaluate`: narratives written from each part of the evidence, scored by a language model or by clinicians."""

from pathlib import Path

from hearwhy.assessment.stored import read_assessment
from hearwhy.core.arguments import PathLike, takes_paths
from hearwhy.core.errors import InputError
from hearwhy.data.manifest import read_manifest
from hearwhy.narrative.ablation import JudgedNarrative, ablated_narratives, narrative_rows, score_rows, with_model
from hearwhy.narrative.chats import open_chat
from hearwhy.narrative.facts import FIELDS
from hearwhy.narrative.judging import judgements
from hearwhy.narrative.rating_sheet import blinded_sheet
from hearwhy.report.notebook import Table
from hearwhy.results.output import output_folder
from hearwhy.results.progress_bar import tracked
from hearwhy.results.tables import Row, write_csv

FILES = ("scores.csv", "narratives.csv", "sheet.csv", "key.csv")


@takes_paths("references", "out", "writer", "judge")
def evaluate(
    references: PathLike,
    out: PathLike,
    *,
    writer: PathLike | None = None,
    judge: PathLike | None = None,
    endpoint: str | None = None,
    share_cases: bool = False,
    repeats: int = 5,
    seed: int = 0,
    sheet: str | None = None,
    overwrite: bool = False,
) -> Table[Row]:
    """Compare narratives that were written from more and less evidence, and make a blinded sheet for clinicians.

    Assessments by different models, such as `clinic-mel` and `clinic-wav2vec`, get rows of their own.

    Args:
        references: A table whose `file` is an assessment's folder. A `judge` needs your own reports in it too.
        out: The folder for the scores, the texts and the sheet.
        writer: A language model's folder, or its name at `endpoint`, to write the narrative.
        judge: A language model that scores the narratives against your reports.
        endpoint: The address of an OpenAI-compatible server.
        share_cases: Whether the endpoint may be sent the similar cases' figures.
        repeats: How often the judge scores each.
        seed: Decides the order of the blinded sheet.
        sheet: The sheet to read, where a workbook has several.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        A table with a row for each configuration, as the table 3 of CLINIC-GENIE's paper.

    Example:
        >>> hearwhy.evaluate("references.csv", "judged", writer="my-model", judge="my-model")
    """
    if not Path(references).is_file() or repeats < 1 or seed < 0:
        raise InputError(f"{references} must be a table of assessments, --repeats at least 1, and --seed not negative.")
    rows = list(read_manifest(Path(references), sheet))
    if judge and not all(set(FIELDS) & set(each.columns) for each in rows):
        raise InputError(f"A judge needs your reference report in each row, in the columns {', '.join(FIELDS)}.")
    if endpoint and not (writer or judge):
        raise InputError("--endpoint needs the name of a model that it serves. Give that with --writer or --judge.")
    writer_chat = open_chat(writer, endpoint) if writer else None
    judge_chat = open_chat(judge, endpoint) if judge else None
    visits = [read_assessment(Path(str(each.source))) for each in rows]
    with output_folder(Path(out), "evaluate", FILES, overwrite=overwrite, inputs=[Path(references)]) as stage:
        written = []
        for row, visit in tracked(zip(rows, visits, strict=True), "Writing and judging", len(rows)):
            reference = {name: row.columns[name] for name in FIELDS if name in row.columns}
            for configuration, narrative, passes in ablated_narratives(visit, writer_chat, share_cases):
                scores = judgements(judge_chat, narrative, reference, repeats) if judge_chat and narrative else []
                name = configuration + with_model(visit, visits)
                written.append(JudgedNarrative(row.file, name, narrative, passes, scores))
        summary = score_rows(written)
        blinded, key = blinded_sheet(written, seed)
        write_csv(stage / "scores.csv", summary)
        write_csv(stage / "narratives.csv", narrative_rows(written))
        write_csv(stage / "sheet.csv", blinded)
        write_csv(stage / "key.csv", key)
    return Table(summary, summary)
