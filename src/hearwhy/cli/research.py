"""The commands that make and use models."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hearwhy
from hearwhy.cli.options import (
    Age,
    Channel,
    Cluster,
    Device,
    Folder,
    Inputs,
    Jobs,
    Language,
    Model,
    Overwrite,
    Rater,
    Reasons,
    Sex,
    Sheet,
    Table,
    Task,
    list_refused,
    warn,
)


def demo(out: Folder = Path("hearwhy-demo"), device: Device = "auto", overwrite: Overwrite = False) -> None:
    """Run a study and an assessment on simulated voices."""
    print(hearwhy.demo(out, device=device, overwrite=overwrite))
    print(f"Assessment: {out / 'assessment' / 'report.html'}")


def study(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="A manifest, a folder that holds one, or class folders.")],
    out: Folder,
    label: Annotated[str | None, Option(metavar="COLUMN", help="The column to predict.  [default: label]")] = None,
    recipe: Annotated[list[str] | None, Option(metavar="NAME_OR_FILE", help="Repeat it to compare several.")] = None,
    test: Annotated[Path | None, Option(metavar="CORPUS", help="Other speakers to test the final model on.")] = None,
    positive: Annotated[
        str | None, Option(metavar="CLASS", help="The class that sensitivity and PPV are about.")
    ] = None,
    controls: Annotated[
        str | None, Option(metavar="CLASS", help="The class of the healthy speakers, if its name leaves any doubt.")
    ] = None,
    split: Annotated[
        str | None, Option(metavar="COLUMN", help="It says train, dev or test; none pools all.  [default: split]")
    ] = None,
    folds: Annotated[
        str, Option(metavar="N|loso", help="How many folds, grouped by speaker; loso leaves out one at a time.")
    ] = "5",
    folds_by: Annotated[
        str | None, Option(metavar="COLUMN", help="Leave out each of its values in turn: sites, or given folds.")
    ] = None,
    repeats: Annotated[
        int | None, Option(metavar="N", help="How often to draw the folds.  [default: 5 if that is cheap, else 1]")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Decides the folds and the resamples.")] = 0,
    speaker_pattern: Annotated[
        str | None, Option(metavar="REGEX", help="Finds the speaker in a file's name, such as '^([^_]+)_'.")
    ] = None,
    one_speaker_per_file: Annotated[bool, Option("--one-speaker-per-file", help="Nobody was recorded twice.")] = False,
    channel: Channel = None,
    sheet: Sheet = None,
    test_sheet: Annotated[str | None, Option(metavar="NAME", help="The same for --test.  [default: --sheet]")] = None,
    regression: Annotated[
        bool | None, Option("--regression/--classes", help="How to read a numeric label.", show_default=False)
    ] = None,
    balance: Annotated[list[str] | None, Option(metavar="COLUMNS", help="Confounds to weight away: age,sex.")] = None,
    restates: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="Columns that restate the label, or are other outcomes.")
    ] = None,
    audit: Annotated[bool, Option(help="Look for shortcuts, and run the stress tests.")] = True,
    reasons: Reasons = True,
    stress: Annotated[int | None, Option(metavar="N", help="How many recordings to stress.  [default: 50]")] = None,
    task: Task = None,
    measures: Annotated[
        bool, Option("--measures", help="Measure each recording too, for assess's similar cases and ranges.")
    ] = False,
    language: Language = None,
    intelligibility: Rater = None,
    init: Annotated[Path | None, Option(metavar="MODEL", help="A model of other speakers to start from.")] = None,
    augment: Annotated[
        str | None, Option(metavar="LIST", help="The changes to train with, such as pitch-shift,spec-augment, or none.")
    ] = None,
    noise: Annotated[Path | None, Option(metavar="DIR", help="Recordings of noise to mix in for training.")] = None,
    contest: Annotated[
        int | None, Option(min=0, metavar="N", help="On how many recordings the explanation methods compete.")
    ] = None,
    tuned_blocks: Annotated[
        int | None, Option(min=0, metavar="N", help="How many top blocks a tuned AST or a ViT trains.")
    ] = None,
    epochs: Annotated[int | None, Option(min=1, metavar="N", help="The most epochs that a network trains.")] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME_OR_DIR", help="A checkpoint to use in the place of the recipe's, or none.")
    ] = None,
    device: Device = "auto",
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Train, validate, audit and explain a model on labelled recordings."""
    result = hearwhy.study(**locals())
    warn(result.warnings)
    print(result)


def predict(
    model: Model,
    inputs: Inputs,
    out: Table,
    task: Task = None,
    sex: Sex = None,
    age: Age = None,
    channel: Channel = None,
    sheet: Sheet = None,
    device: Device = "auto",
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Apply a model to new recordings."""
    result = hearwhy.predict(**locals())
    warn(result.warnings)
    list_refused(result)
    counts = Counter[str](each.status for each in result)
    counts.update("trained on" for each in result if each.trained_on)
    summary = ", ".join(f"{count} {status}" for status, count in counts.items())
    print(f"{len(result)} recording(s): {summary}.\nTable: {out}")


def explain(
    model: Model,
    inputs: Inputs,
    out: Folder,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Such as occlusion, grad-cam or shapley. Repeat it, or give all, to compare."),
    ] = None,
    target: Annotated[
        str | None, Option(metavar="CLASS", help="The class or word to explain, if not the predicted one.")
    ] = None,
    reasons: Reasons = True,
    transcript: Annotated[
        str | None, Option(metavar="TEXT", help="What is said, where the manifest does not tell.")
    ] = None,
    language: Language = None,
    task: Task = None,
    sex: Sex = None,
    age: Age = None,
    channel: Channel = None,
    sheet: Sheet = None,
    device: Device = "auto",
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Show and play what a model's decision rests on."""
    result = hearwhy.explain(**locals())
    warn(result.warnings)
    list_refused(result.refused)
    print(f"{len(result.explanations)} explanation(s).\nReport: {out / 'report.html'}")


def recipes(name: Annotated[str | None, Argument(metavar="[NAME]", help="The recipe to print.")] = None) -> None:
    """List the recipes, or print one to edit."""
    if name is None:
        described = hearwhy.recipes()
        width = max(map(len, described))
        for key, description in described.items():
            print(f"{key:<{width}}  {description}")
    else:
        print(hearwhy.recipes(name), end="")


def cache(clear: Annotated[bool, Option("--clear", help="Empty it. Studies will compute it again.")] = False) -> None:
    """Show or empty what studies have kept for later ones."""
    use = hearwhy.cache(clear=clear)
    print(f"{use.folder} holds {use.size_gb:.2f} GB. Its limit, HEARWHY_CACHE_GB, is {use.limit_gb:g}.")
