"""The commands about what was said."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hearwhy
from hearwhy.cli.options import Channel, Cluster, Device, Folder, Inputs, Jobs, Overwrite, Sheet, TimeLimit, warn


def transcribe(
    inputs: Inputs,
    out: Folder,
    model: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="A study's recogniser, or a Whisper.  [default: openai/whisper-base]"),
    ] = None,
    words: Annotated[
        Path | None, Option(metavar="FILE", help="A closed list, with a word or phrase on each line.")
    ] = None,
    language: Annotated[str | None, Option(metavar="CODE", help="Such as en or de.  [default: detected]")] = None,
    target: Annotated[
        str | None, Option(metavar="TEXT", help="What should be said, where the manifest does not tell: 'sofa|couch'.")
    ] = None,
    time_limit: TimeLimit = 30,
    adapt: Annotated[
        Path | None, Option(metavar="MANIFEST", help="A few takes of each word by the same speaker, with `transcript`.")
    ] = None,
    enhance: Annotated[
        bool | None, Option("--enhance/--no-enhance", help="Take noise out first.", show_default=False)
    ] = None,
    channel: Channel = None,
    sheet: Sheet = None,
    device: Device = "auto",
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Write down what was said, and score naming and reading."""
    result = hearwhy.transcribe(**locals())
    warn(result.warnings)
    for each in result:
        if each.status == "refused":
            print(f"Refused {each.file}: {each.reason}.", file=sys.stderr)
    counts = Counter(each.status for each in result)
    scored = [each.naming for each in result if each.naming]
    print(f"{len(result)} recording(s): {', '.join(f'{count} {status}' for status, count in counts.items())}.")
    if scored:
        from hearwhy.inference.transcript import Tally

        print(f"{Tally.of(scored)}.")
    print(f"Table: {out / 'transcripts.csv'}")


def enhance(
    audio: Annotated[str, Argument(metavar="AUDIO", help="A recording.")],
    out: Annotated[Path, Option(metavar="FILE.wav", help="The file to write.")],
    channel: Channel = None,
    overwrite: Overwrite = False,
) -> None:
    """Take clicks and steady noise out of a recording."""
    hearwhy.enhance(**locals())
    print(f"Cleaned: {out}\nTake clinical measures from the original.")
