"""The record of a call, and the check that a study which is run again reads what it read before."""

import datetime
import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from hearwhy.core.errors import InputError, listed
from hearwhy.core.recording import Corpus
from hearwhy.data.files_read import corpus_digest
from hearwhy.data.table import FrameText
from hearwhy.evaluation.protocol.call import Call
from hearwhy.experiment.options import MODEL_OPTIONS, CorpusOptions
from hearwhy.model.storage import locate_model
from hearwhy.networks.hub import revision_of
from hearwhy.recipe.schema import Recipe
from hearwhy.results.receipt import digest

OF_THIS_RUN = {"out", "overwrite", "jobs", "cluster", "device"}  # they change no result
PATH_KEYS = ("checkpoint", "noise_folder", "corpus", "test", "speakers", "features", "encoder", "noise", *MODEL_OPTIONS)
OPPOSITES = {"regression": "--classes", "audit": "--no-audit", "reasons": "--no-reasons"}


def call_record(options: CorpusOptions, recipes: Mapping[str, Recipe], corpus: Corpus, test: Corpus | None) -> Call:
    """The checkpoints must have been loaded, since only then is their revision known."""
    # A DataFrame of features is too wide to be stored, as a manifest is.
    left_out = OF_THIS_RUN | {"features"} if isinstance(options.features, FrameText) else OF_THIS_RUN
    stored = _with_whole_paths(options.model_dump(mode="json", exclude=left_out))
    settings = {name: _with_whole_paths(recipe.model_dump(mode="json")) for name, recipe in recipes.items()}
    revisions = {name: _revision(name) for name in _checkpoints(settings)}
    for model in filter(None, map(stored.get, MODEL_OPTIONS)):
        revisions[model] = _revision(str(locate_model(model)))
    command: Literal["study", "score"] = "study" if recipes else "score"
    return Call(
        command=command,
        command_line=shlex.join(["hearwhy", command, *_arguments(options)]),
        date=datetime.date.today().isoformat(),
        options=stored,
        recipes=settings,
        corpus_sha256=corpus_digest(corpus),
        test_sha256=corpus_digest(test) if test else None,
        revisions=revisions,
    )


def require_unchanged(call: Call, earlier: Call | None) -> None:
    changes = call.changes_since(earlier) if earlier else []
    if changes:
        raise InputError(
            f"This would not be the same study, since these have changed: {listed(changes)}. Restore them, name "
            "where they now lie, as with --corpus, or add --allow-changes."
        )


def _arguments(options: CorpusOptions) -> Iterator[str]:
    """As they would be typed. A DataFrame has no such form, and is only named."""
    given = {name: "DATAFRAME" if isinstance(value, FrameText) else value for name, value in options}
    yield from (str(given.pop(name)) for name in ("model", "corpus") if name in given)
    for name, value in given.items():
        if name in OF_THIS_RUN or value == type(options).model_fields[name].default:
            continue
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, bool):
            yield flag if value else OPPOSITES[name]
        elif name == "augment":
            yield from (flag, ",".join(value))
        else:
            for each in value if isinstance(value, tuple) else [value]:
                yield from (flag, str(each))


def _with_whole_paths(values: Any, key: str = "") -> Any:
    if isinstance(values, dict):
        return {name: _with_whole_paths(each, name) for name, each in values.items()}
    if isinstance(values, list):
        return [_with_whole_paths(each) for each in values]
    is_path = key in PATH_KEYS and isinstance(values, str) and os.path.exists(values)  # noqa: PTH110
    return str(Path(values).absolute()) if is_path else values


def _checkpoints(settings: Any, key: str = "") -> Iterator[str]:
    if isinstance(settings, dict):
        for name, each in settings.items():
            yield from _checkpoints(each, name)
    elif isinstance(settings, list):
        for each in settings:
            yield from _checkpoints(each)
    elif key == "checkpoint":
        yield settings


def _revision(checkpoint: str) -> str:
    if Path(checkpoint).is_dir():
        return " ".join(f"sha256:{digest(file)}" for file in sorted(Path(checkpoint).glob("*.safetensors")))
    return revision_of(Path(checkpoint).as_posix()) or "unknown"
