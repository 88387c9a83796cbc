"""The `hearwhy` command: parse, call the function of the same name, show."""

import gc
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import hearwhy
from hearwhy.core.errors import InputError, listed

if TYPE_CHECKING:
    from hearwhy.findings.prediction import Prediction
    from hearwhy.findings.records import Notice

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Model = Annotated[Path, Argument(metavar="MODEL", help="A study's model/ folder.")]
Inputs = Annotated[list[str], Argument(metavar="INPUT...", help="Audio files, folders or a manifest.")]
Folder = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
Channel = Annotated[int | None, Option(min=1, metavar="N", help="The channel that holds the voice; 1 is the first.")]
Device = Annotated[str, Option(help="auto (a CUDA GPU if there is one), cpu, cuda or cuda:N.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace hearwhy's own earlier results in --out.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"hearwhy {hearwhy.__version__}")
        raise typer.Exit


@app.callback()
def about(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Explainable clinical speech analysis. Research software, not a medical device."""


@app.command()
def demo(out: Folder = Path("hearwhy-demo"), device: Device = "auto", overwrite: Overwrite = False) -> None:
    """Run a study on simulated voices."""
    print(hearwhy.demo(out, device=device, overwrite=overwrite))


@app.command()
def study(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="A manifest, a folder that holds one, or class folders.")],
    out: Folder,
    label: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")] = "label",
    recipe: Annotated[list[str] | None, Option(metavar="NAME_OR_FILE", help="Repeat it to compare several.")] = None,
    test: Annotated[Path | None, Option(metavar="CORPUS", help="Other speakers to test the final model on.")] = None,
    positive: Annotated[
        str | None, Option(metavar="CLASS", help="The class that sensitivity and PPV are about.")
    ] = None,
    folds: Annotated[int, Option(metavar="N", help="How many folds, grouped by speaker.")] = 5,
    seed: Annotated[int, Option(metavar="N", help="Decides the folds and the resamples.")] = 0,
    speaker_pattern: Annotated[
        str | None, Option(metavar="REGEX", help="Finds the speaker in a file's name, such as '^([^_]+)_'.")
    ] = None,
    one_speaker_per_file: Annotated[bool, Option("--one-speaker-per-file", help="Nobody was recorded twice.")] = False,
    channel: Channel = None,
    regression: Annotated[
        bool | None, Option("--regression/--classes", help="How to read a numeric label.", show_default=False)
    ] = None,
    balance: Annotated[list[str] | None, Option(metavar="COLUMNS", help="Confounds to weight away: age,sex.")] = None,
    restates: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="Columns that only restate the label.")
    ] = None,
    audit: Annotated[bool, Option(help="Look for shortcuts, and run the stress tests.")] = True,
    stress: Annotated[int | None, Option(metavar="N", help="How many recordings to stress.  [default: 50]")] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME_OR_DIR", help="A Whisper or wav2vec 2.0-family checkpoint to use instead.")
    ] = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Train, validate, audit and explain a model on labelled recordings."""
    result = hearwhy.study(
        corpus,
        out,
        label=label,
        recipe=recipe or (),
        test=test,
        positive=positive,
        folds=folds,
        seed=seed,
        speaker_pattern=speaker_pattern,
        one_speaker_per_file=one_speaker_per_file,
        channel=channel,
        regression=regression,
        balance=balance or (),
        restates=restates or (),
        audit=audit,
        stress=stress,
        encoder=encoder,
        device=device,
        overwrite=overwrite,
    )
    _warn(result.warnings)
    print(result)


@app.command()
def predict(
    model: Model,
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="FILE.csv", help="The table to write.")],
    channel: Channel = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Apply a model to new recordings."""
    result = hearwhy.predict(model, inputs, out, channel=channel, device=device, overwrite=overwrite)
    _warn(result.warnings)
    _list_refused(result)
    counts = Counter(each.status for each in result) + Counter("trained on" for each in result if each.trained_on)
    print(f"{len(result)} recording(s): {', '.join(f'{n} {status}' for status, n in counts.items())}.\nTable: {out}")


@app.command()
def explain(
    model: Model,
    inputs: Inputs,
    out: Folder,
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="integrated-gradients or occlusion. Repeat it for several.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="CLASS", help="The class to explain, if not the predicted one.")
    ] = None,
    channel: Channel = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Show and play what a model's decision rests on."""
    result = hearwhy.explain(
        model, inputs, out, method=method or (), target=target, channel=channel, device=device, overwrite=overwrite
    )
    _warn(result.warnings)
    _list_refused(result.refused)
    print(f"{len(result.explanations)} explanation(s).\nReport: {out / 'report.html'}")


@app.command()
def recipes(name: Annotated[str | None, Argument(metavar="[NAME]", help="The recipe to print.")] = None) -> None:
    """List the recipes, or print one to edit."""
    if name is None:
        print("\n".join(f"{key:<24}{description}" for key, description in hearwhy.recipes().items()))
    else:
        print(hearwhy.recipes(name), end="")


def _warn(notices: Iterable["Notice"]) -> None:
    for notice in notices:
        files = f" ({listed(notice.files)})" if notice.files else ""
        print(f"Warning [{notice.code}]: {notice.message}{files}", file=sys.stderr)


def _list_refused(predictions: Iterable["Prediction"]) -> None:
    for each in predictions:
        if each.status == "refused":
            print(f"Refused {each.file}: {each.reason}.", file=sys.stderr)


def main() -> None:
    gc.set_threshold(200_000)  # the default sweeps torch's modules again and again while they are imported
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="hearwhy")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        print(
            f"Error: {error.strerror or error}{place}. Check the path, its permissions and the disk.", file=sys.stderr
        )
        sys.exit(2)
