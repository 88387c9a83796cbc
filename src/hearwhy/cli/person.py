"""The commands about one person, and about the words of their report."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hearwhy
from hearwhy.cli.options import (
    Age,
    Channel,
    Device,
    Folder,
    Inputs,
    Overwrite,
    Sex,
    Sheet,
    Table,
    Task,
    TimeLimit,
    Trials,
    warn,
)

Writer = Annotated[
    str | None, Option(metavar="NAME", help="A Hugging Face chat model, or a model at --endpoint.  [default: built-in]")
]
Endpoint = Annotated[
    str | None, Option(metavar="URL", help="An OpenAI-compatible server; its key goes in HEARWHY_API_KEY.")
]
ShareCases = Annotated[bool, Option("--share-cases", help="Send similar cases' numbers to the endpoint too.")]


def assess(
    inputs: Inputs,
    out: Folder,
    task: Task = None,
    trials: Trials = "",
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="A study's model, to add its opinion.")
    ] = None,
    person: Annotated[str | None, Option(metavar="CODE", help="Who it is. A code will do.")] = None,
    date: Annotated[str | None, Option("--date", metavar="DATE", help="Of the visit, as 2026-03-31.")] = None,
    sex: Sex = None,
    age: Age = None,
    language: Annotated[str | None, Option(metavar="CODE", help="What the person speaks, such as en or ko.")] = None,
    report_language: Annotated[
        str | None, Option(metavar="CODE", help="Of the narrative: en or ko.  [default: --language, or else en]")
    ] = None,
    transcript: Annotated[
        str | None, Option(metavar="TEXT|FILE", help="What is said, or CAPE-V; or a discourse's CHAT file or TextGrid.")
    ] = None,
    target: Annotated[str | None, Option(metavar="TEXT", help="What should be said, to be scored.")] = None,
    put_back: Annotated[
        list[str] | None, Option(metavar="FILE", help="Count this take, though it is unfit. Repeat it for more.")
    ] = None,
    norms: Annotated[Path | None, Option(metavar="FILE", help="A table of your own ranges, which come first.")] = None,
    estimates: Annotated[bool, Option(help="Estimate the CAPE-V ratings, where the takes allow it.")] = True,
    note: Annotated[str, Option(metavar="TEXT", help="Your impression, for the chart's note.")] = "",
    own_rating: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Your rating, as severity=40. Repeat it for more.")
    ] = None,
    previous: Annotated[
        Path | None, Option(metavar="DIR", help="The last assessment, so that the note tells the change.")
    ] = None,
    recogniser: Annotated[
        Path | None, Option(metavar="MODEL", help="What scores targets, as transcribe's --model.")
    ] = None,
    time_limit: TimeLimit = 30,
    cases: Annotated[int, Option(min=0, metavar="N", help="How many similar cases to show.")] = 3,
    retriever: Annotated[str, Option(help="How they are found: measures, or text as in the paper.")] = "measures",
    writer: Writer = None,
    endpoint: Endpoint = None,
    share_cases: ShareCases = False,
    channel: Channel = None,
    sheet: Sheet = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Report on one person, for the clinician and the patient."""
    result = hearwhy.assess(**locals())
    warn(result.warnings)
    for each in result.recordings:
        if each.reason:
            print(f"Not measured: {each.file}: {each.reason}.", file=sys.stderr)
        elif each.is_unfit:
            print(f"Unfit, and not rated: {each.file}: {', '.join(each.faults)}. See --put-back.", file=sys.stderr)
    if faults := result.authorship.faults:
        print(f"The built-in text was used in the place of {result.authorship.asked}'s ({faults[0]}).", file=sys.stderr)
    print(f"{result.narrative.overall}\nReport: {out / 'report.html'}\nFor the patient: {out / 'patient.html'}")
    print(f"For the chart: {out / 'note.txt'}")


def progress(
    assessments: Annotated[list[Path], Argument(metavar="DIR...", help="One person's assessments.")],
    out: Folder,
    error: Annotated[
        list[str] | None,
        Option(metavar="MEASURE=SIZE:SOURCE", help="A published minimal detectable change. Repeat it for more."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Follow one person from visit to visit."""
    result = hearwhy.progress(**locals())
    warn(result.warnings)
    real = [each for each in result.series if each.change and each.change.real]
    print(f"{len(result.dates)} visit(s), {len(real)} change(s) beyond a known error.\nReport: {out / 'report.html'}")


def serve(
    port: Annotated[int | None, Option(min=0, max=65535, metavar="N", help="[default: 8642, or any free one]")] = None,
    data: Annotated[
        Path | None, Option(metavar="DIR", help="Where it keeps its data.  [default: your data folder]")
    ] = None,
    model: Annotated[
        list[Path] | None, Option("--model", metavar="MODEL", help="A study's model to offer. Repeat it for more.")
    ] = None,
    browser: Annotated[bool, Option(help="Open it in the browser.")] = True,
) -> None:
    """Run the clinic app: record, read and follow up in the browser."""
    hearwhy.serve(**locals())


def evaluate(
    references: Annotated[Path, Argument(metavar="TABLE", help="Assessments in `file`, with your reference reports.")],
    out: Folder,
    writer: Writer = None,
    judge: Annotated[str | None, Option(metavar="NAME", help="The language model that scores the narratives.")] = None,
    endpoint: Endpoint = None,
    share_cases: ShareCases = False,
    repeats: Annotated[int, Option(min=1, metavar="N", help="How often each is judged.")] = 5,
    seed: Annotated[int, Option(min=0, metavar="N", help="Decides the order of the rating sheet.")] = 0,
    sheet: Sheet = None,
    overwrite: Overwrite = False,
) -> None:
    """Score narratives, and make a blinded rating sheet."""
    _show(hearwhy.evaluate(**locals()))
    print(f"Scores: {out / 'scores.csv'}\nGive raters {out / 'sheet.csv'}, and keep key.csv from them.")


def ratings(
    sheets: Annotated[list[Path], Argument(metavar="SHEET...", help="Each rater's filled sheet.")],
    key: Annotated[Path, Option(metavar="FILE", help="The key.csv that came with them.")],
    out: Table,
    sheet: Sheet = None,
    overwrite: Overwrite = False,
) -> None:
    """Sum up clinicians' ratings of narratives."""
    _show(hearwhy.ratings(**locals()))
    print(f"Table: {out}")


def _show(rows: Sequence[dict[str, str | float | bool | None]]) -> None:
    for row in rows:
        means = [name for name in row if name != "configuration" and not name.endswith(("_sd", "_n"))]
        cells = [f"{name} {row[name]}" for name in means if row[name] is not None]
        print(f"{row['configuration']}: {', '.join(cells)}")
