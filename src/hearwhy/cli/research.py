"""The commands that make and use models."""

import sys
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

Corpus = Annotated[Path, Argument(metavar="CORPUS", help="A manifest, a folder that holds one, or class folders.")]
Run = Annotated[Path, Argument(metavar="RUN", help="The folder of a study or a score, or its results.json.")]
Speakers = Annotated[
    Path | None, Option(metavar="TABLE", help="A row for each speaker, whose columns go to their recordings.")
]
Features = Annotated[
    Path | None, Option(metavar="TABLE", help="Your own features, with a row for each file or speaker.")
]
Where = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=A,B", help="Use only these rows; also !=, <, <=, > and >=. It can be repeated."),
]
Keep = Annotated[list[str] | None, Option(metavar="CLASSES", help="Use only these classes.")]
Drop = Annotated[list[str] | None, Option(metavar="CLASSES", help="Leave these classes out.")]
Merge = Annotated[list[str] | None, Option(metavar="NAME=A,B", help="Join classes under one name. It can be repeated.")]
Positive = Annotated[str | None, Option(metavar="CLASS", help="The class that sensitivity and PPV are about.")]
Seed = Annotated[int, Option(metavar="N", help="Decides the folds and the resamples.")]
SpeakerPattern = Annotated[
    str | None, Option(metavar="REGEX", help="Finds the speaker in a file's name, such as '^([^_]+)_'.")
]
OneSpeakerPerFile = Annotated[bool, Option("--one-speaker-per-file", help="Nobody was recorded twice.")]
Restates = Annotated[
    list[str] | None, Option(metavar="COLUMNS", help="Columns that restate the label, or are other outcomes.")
]


def demo(out: Folder = Path("hearwhy-demo"), device: Device = "auto", overwrite: Overwrite = False) -> None:
    """Run a study and an assessment on simulated voices."""
    print(hearwhy.demo(out, device=device, overwrite=overwrite))
    print(f"Assessment: {out / 'assessment' / 'report.html'}")


def study(
    corpus: Corpus,
    out: Folder,
    label: Annotated[str | None, Option(metavar="COLUMN", help="The column to predict.  [default: label]")] = None,
    recipe: Annotated[list[str] | None, Option(metavar="NAME_OR_FILE", help="Repeat it to compare several.")] = None,
    test: Annotated[Path | None, Option(metavar="CORPUS", help="Other speakers to test the final model on.")] = None,
    speakers: Speakers = None,
    features: Features = None,
    where: Where = None,
    keep: Keep = None,
    drop: Drop = None,
    merge: Merge = None,
    positive: Positive = None,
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
    combine_tasks: Annotated[
        bool, Option("--combine-tasks", help="One decision for each person, from their tasks side by side.")
    ] = False,
    quick: Annotated[
        bool, Option("--quick", help="Scores, predictions and the model, with no audit, stress test or explanation.")
    ] = False,
    seed: Seed = 0,
    speaker_pattern: SpeakerPattern = None,
    one_speaker_per_file: OneSpeakerPerFile = False,
    channel: Channel = None,
    sheet: Sheet = None,
    test_sheet: Annotated[str | None, Option(metavar="NAME", help="The same for --test.  [default: --sheet]")] = None,
    regression: Annotated[
        bool | None, Option("--regression/--classes", help="How to read a numeric label.", show_default=False)
    ] = None,
    balance: Annotated[list[str] | None, Option(metavar="COLUMNS", help="Confounds to balance: age,sex.")] = None,
    restates: Restates = None,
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


def score(
    model: Model,
    corpus: Corpus,
    out: Folder,
    label: Annotated[str | None, Option(metavar="COLUMN", help="The truth.  [default: the model's, or label]")] = None,
    speakers: Speakers = None,
    features: Features = None,
    where: Where = None,
    keep: Keep = None,
    drop: Drop = None,
    merge: Merge = None,
    positive: Positive = None,
    seed: Seed = 0,
    speaker_pattern: SpeakerPattern = None,
    one_speaker_per_file: OneSpeakerPerFile = False,
    channel: Channel = None,
    sheet: Sheet = None,
    restates: Restates = None,
    audit: Annotated[bool, Option(help="Look for shortcuts and weak subgroups.")] = True,
    task: Task = None,
    device: Device = "auto",
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a saved model on a labelled corpus of other speakers."""
    result = hearwhy.score(**locals())
    warn(result.warnings)
    print(result)


def export(
    run: Run,
    out: Folder,
    width: Annotated[float, Option(metavar="MM", help="Of the figures. A journal's page has about 175.")] = 85,
    overwrite: Overwrite = False,
) -> None:
    """Write a study's figures as SVG and PDF, and its tables as CSV and LaTeX."""
    result = hearwhy.export(**locals())
    warn(result.warnings)
    print(result)


def rerun(
    run: Run,
    out: Folder,
    corpus: Annotated[
        Path | None, Option("--corpus", metavar="CORPUS", help="Where it lies now, if it has moved.")
    ] = None,
    test: Annotated[Path | None, Option(metavar="CORPUS", help="The same for the test corpus.")] = None,
    speakers: Annotated[Path | None, Option(metavar="TABLE", help="The same for the sheet of speakers.")] = None,
    features: Annotated[Path | None, Option(metavar="TABLE", help="The same for the features.")] = None,
    allow_changes: Annotated[
        bool, Option("--allow-changes", help="Go on if the corpus or a checkpoint has changed.")
    ] = False,
    device: Device = "auto",
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Run a study again, from its results.json."""
    result = hearwhy.rerun(**locals())
    warn(result.warnings)
    print(result)


def embed(
    inputs: Inputs,
    out: Table,
    model: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="A saved model to embed with.  [default: a frozen encoder]"),
    ] = None,
    encoder: Annotated[str | None, Option(metavar="NAME_OR_DIR", help="Another checkpoint for that encoder.")] = None,
    layers: Annotated[int | None, Option(min=1, metavar="N", help="How many of its layers.  [default: 3]")] = None,
    task: Task = None,
    channel: Channel = None,
    sheet: Sheet = None,
    device: Device = "auto",
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Write each recording's embedding as a row of a table."""
    result = hearwhy.embed(**locals())
    warn(result.warnings)
    for row in result.refused:
        print(f"Refused {row['file']}: {row['reason']}.", file=sys.stderr)
    print(f"{result}\nTable: {out}")


def predict(
    model: Model,
    inputs: Inputs,
    out: Table,
    features: Features = None,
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
