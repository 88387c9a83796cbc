"""The arguments and the messages that several commands share."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from hearwhy.core.arguments import home_expanded
from hearwhy.core.errors import InputError, listed

if TYPE_CHECKING:
    from hearwhy.inference.prediction import Prediction
    from hearwhy.results.records import Notice


def _some_exist(inputs: list[str]) -> list[str]:
    """A mistyped name is told at once, and leaves no empty result in the way of the next try."""
    if not any(map(os.path.lexists, home_expanded(inputs))):
        raise InputError(f"{listed(inputs)} does not exist. Check the name, and the folder that you are in.")
    return inputs


Model = Annotated[Path, Argument(metavar="MODEL", help="A study's model/ folder, or a Hugging Face audio classifier.")]
Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", callback=_some_exist, help="Audio files, folders or a manifest.")
]
Folder = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
Channel = Annotated[int | None, Option(min=1, metavar="N", help="The channel that holds the voice; 1 is the first.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet to read, where a workbook has several that fit.")]
Device = Annotated[str, Option(help="auto (a CUDA GPU if there is one), cpu, cuda or cuda:N.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="How many cores to use.  [default: all]")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to spread the work over.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier results in --out, unless they were edited.")]
Table = Annotated[Path, Option(metavar="FILE.csv", help="The table to write: .csv, .tsv or .xlsx.")]
Task = Annotated[
    str | None,
    Option(
        "--task",
        metavar="TASK",
        help="vowel, glide, soft, loud, speech, discourse, naming, cry, pa, ta, ka, pataka or ddk, for rows with none.",
    ),
]
Language = Annotated[
    str | None, Option(metavar="CODE", help="Of the transcripts, such as en or de: tells relevance by phone.")
]
Sex = Annotated[str | None, Option(metavar="S", help="f or m, where the manifest gives none.")]
Age = Annotated[float | None, Option(metavar="N", help="In years, where the manifest gives none.")]
Reasons = Annotated[bool, Option(help="Find the traits of the voice that the model listens to.")]
Rater = Annotated[
    Path | None, Option(metavar="MODEL", help="A model of the intelligibility recipe, to rate what has no rating.")
]
TimeLimit = Annotated[float, Option(metavar="SECONDS", help="How long after the prompt a naming answer still counts.")]
Trials = Annotated[
    str, Option(metavar="LIST", help="The trials of a DDK take in order: pa,ta,ka,pataka.", show_default=False)
]


def warn(notices: Iterable[Notice]) -> None:
    from hearwhy.results.records import folded  # so that --help needs no pydantic

    for notice in folded(notices):
        files = f" ({listed(notice.files)})" if notice.files else ""
        print(f"Warning [{notice.code}]: {notice.message}{files}", file=sys.stderr)


def list_refused(predictions: Iterable[Prediction]) -> None:
    for each in predictions:
        if each.status == "refused":
            print(f"Refused {each.file}: {each.reason}.", file=sys.stderr)
