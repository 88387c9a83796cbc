"""The commands that need no model."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import hearwhy
from hearwhy.cli.options import Channel, Cluster, Inputs, Jobs, Overwrite, Rater, Sheet, Table, Task, Trials, warn


def _describe(wanted: bool) -> None:
    if wanted:
        from hearwhy.measures.catalogue import describe_measures

        print(describe_measures())
        raise Exit


def measure(
    inputs: Inputs,
    out: Table,
    task: Task = None,
    trials: Trials = "",
    vowel: Annotated[Path | None, Option(metavar="FILE", help="The same person's held /a/, for the AVQI.")] = None,
    transcript: Annotated[
        str | None, Option(metavar="TEXT|FILE", help="A discourse's corrected transcript: text, CHAT or a TextGrid.")
    ] = None,
    language: Annotated[str | None, Option(metavar="CODE", help="A discourse's language, for the recogniser.")] = None,
    calibration_db: Annotated[
        float | None, Option(metavar="DB", help="The sound pressure level of a signal whose RMS is full scale.")
    ] = None,
    segmenter: Annotated[
        Path | None, Option(metavar="MODEL", help="A model of the ddk-segmenter recipe, to find the syllables.")
    ] = None,
    intelligibility: Rater = None,
    textgrids: Annotated[
        Path | None, Option(metavar="DIR", help="Where TextGrids are written and read back.  [default: beside --out]")
    ] = None,
    shortest_syllable: Annotated[float, Option(metavar="SECONDS", help="A shorter sound is no DDK syllable.")] = 0.03,
    shortest_pause: Annotated[float, Option(metavar="SECONDS", help="A longer gap in DDK is a pause.")] = 0.14,
    channel: Channel = None,
    sheet: Sheet = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
    _: Annotated[
        bool, Option("--list", callback=_describe, is_eager=True, expose_value=False, help="Describe every measure.")
    ] = False,
) -> None:
    """Take clinical measures of voice, speech, discourse, DDK or cry."""
    result = hearwhy.measure(**{name: value for name, value in locals().items() if name != "_"})
    warn(result.warnings)
    for each in result:
        if not each.values:
            print(f"Not measured: {each.file}: {each.reason}.", file=sys.stderr)
    folders = sorted({str(Path(each.textgrid).parent) for each in result if each.textgrid})
    print(f"{len(result)} row(s).\nTable: {out}")
    for folder in folders:
        print(f"TextGrids: {folder}")
