"""What a study is asked to do: the arguments of `study`, checked once and in one form each."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, field_validator

from hearwhy.core.arguments import names_in, several
from hearwhy.core.errors import InputError
from hearwhy.core.tasks import find_task

STRESSED = 50
USUAL_FOLDS = 5
MOST_REPEATS = 100
LARGEST_SEED = 2**32 - 1


def _as_text(given: object) -> object:
    return os.fspath(given) if isinstance(given, os.PathLike) else given


def _model_folder(given: object) -> object:
    """The result of a study stands for its model."""
    return _as_text(getattr(given, "model", given))


def _column_names(given: Any) -> list[str]:
    names = ",".join(several(given)).split(",")
    return [name for name in names if name.strip()]


def _count_or_loso(given: object) -> object:
    if not isinstance(given, str) or given.strip().lstrip("-").isdigit():
        return given
    if given.strip().lower() != "loso":
        raise ValueError("give a number, or loso to leave out one speaker at a time. --folds-by takes a column")
    return "loso"


NameOrPath = Annotated[str, BeforeValidator(_as_text)]
ModelFolder = Annotated[str, BeforeValidator(_model_folder)]
Columns = Annotated[tuple[str, ...], BeforeValidator(_column_names)]


class StudyOptions(BaseModel, frozen=True, extra="forbid"):
    """The fields are the parameters of `study`, which documents them. None leaves a choice to the recipe or corpus."""

    corpus: Path
    out: Path
    label: str | None = None
    recipe: Annotated[tuple[NameOrPath, ...], BeforeValidator(lambda given: several(given or ()))] = ()
    test: Path | None = None
    positive: Annotated[str, BeforeValidator(str)] | None = None
    controls: Annotated[str, BeforeValidator(str)] | None = None
    split: str | None = None
    folds: Annotated[Annotated[int, Field(ge=2)] | Literal["loso"], BeforeValidator(_count_or_loso)] = USUAL_FOLDS
    folds_by: str | None = None
    repeats: int | None = Field(default=None, ge=1, le=MOST_REPEATS)
    seed: int = Field(default=0, ge=0, le=LARGEST_SEED)
    speaker_pattern: str | None = None
    one_speaker_per_file: bool = False
    channel: int | None = None
    sheet: str | None = None
    test_sheet: str | None = None
    regression: bool | None = None
    balance: Columns = ()
    restates: Columns = ()
    audit: bool = True
    reasons: bool = True
    stress: int | None = Field(default=None, ge=0)
    task: str | None = None
    measures: bool = False
    language: str | None = None
    encoder: NameOrPath | None = None
    intelligibility: ModelFolder | None = None
    init: ModelFolder | None = None
    augment: Annotated[tuple[str, ...], BeforeValidator(names_in)] | None = None
    noise: NameOrPath | None = None
    contest: int | None = Field(default=None, ge=0)
    tuned_blocks: int | None = Field(default=None, ge=0)
    epochs: int | None = Field(default=None, ge=1)
    device: Annotated[str, BeforeValidator(str)] = "auto"
    jobs: int | None = None
    cluster: str | None = None
    overwrite: bool = False

    @field_validator("task")
    @classmethod
    def _known_task(cls, task: str | None) -> str | None:
        return find_task(task) if task else None

    @property
    def drawn_folds(self) -> int | None:
        """How many folds are drawn at random, unless the speakers or a column decide them."""
        return None if self.folds == "loso" or self.folds_by else self.folds

    @property
    def stressed(self) -> int:
        """How many recordings get the stress tests."""
        if self.stress is not None:
            return self.stress
        return STRESSED if self.audit else 0


def study_options(arguments: Mapping[str, object]) -> StudyOptions:
    try:
        return StudyOptions.model_validate(arguments)
    except ValidationError as error:
        fault = error.errors()[0]
        option = str(fault["loc"][0]).replace("_", "-")
        message = fault["msg"].removeprefix("Value error, ").replace("greater than or equal to", "at least")
        message = message.replace("less than or equal to", "at most").rstrip(".")
        raise InputError(f"--{option}: {message}.") from None
