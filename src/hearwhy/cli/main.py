"""The `hearwhy` command: parse, call the function of the same name, show."""

import atexit
import gc
import signal
import sys
from typing import Annotated

import typer
from typer import Option

import hearwhy
from hearwhy.cli import clinical, person, research, speech
from hearwhy.core.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for command in (
    research.demo,
    research.study,
    research.score,
    research.export,
    research.rerun,
    research.predict,
    research.explain,
    research.embed,
    research.recipes,
    clinical.measure,
    person.assess,
    person.progress,
    speech.transcribe,
    speech.enhance,
    person.serve,
    person.evaluate,
    person.ratings,
    research.cache,
):
    app.command()(command)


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


def _skip_last_sweep() -> None:
    """It would hold the prompt back for half a second. Triton, which transformers may load, complains without it."""
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    gc.set_threshold(200_000)  # the default sweeps torch's modules again and again while they are imported
    atexit.register(_skip_last_sweep)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a job that is stopped tidies up as after Ctrl-C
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
