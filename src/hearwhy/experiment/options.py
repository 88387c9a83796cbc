"""What a study is asked to do: the arguments of `study` or `score`, checked once and in one form each."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, field_validator

from hearwhy.core.arguments import names_in, several
from hearwhy.core.errors import InputError
from hearwhy.core.tasks import find_task
from hearwhy.data.table import FrameText, frame_text, is_frame

MODEL_OPTIONS = ("model", "init", "intelligibility")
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


def _table_source(given: object) -> object:
    """Anything else, such as a DataFrame as results.json stores it, is left to pydantic."""
    return frame_text(given) if is_frame(given) else given


def _texts(given: Any) -> list[str]:
    """Classes may be numbers, and a mapping stands for texts such as `name=a,b`."""
    if isinstance(given, Mapping):
        return [f"{name}={','.join(_texts(values))}" for name, values in given.items()]
    return list(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


NameOrPath = Annotated[str, BeforeValidator(_as_text)]
ModelFolder = Annotated[str, BeforeValidator(_model_folder)]
Columns = Annotated[tuple[str, ...], BeforeValidator(_column_names)]
Source = Annotated[Path | FrameText, BeforeValidator(_table_source)]
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda given: () if given is None else _texts(given))]


class CorpusOptions(BaseModel, frozen=True, extra="forbid"):
    """What `study` and `score` share, and document. None leaves a choice to the recipe, the model or the corpus."""

    corpus: Source
    out: Path
    label: str | None = None
    positive: Annotated[str, BeforeValidator(str)] | None = None
    speakers: Source | None = None
    features: Source | None = None
    where: Texts = ()
    keep: Texts = ()
    drop: Texts = ()
    merge: Texts = ()
    seed: int = Field(default=0, ge=0, le=LARGEST_SEED)
    speaker_pattern: str | None = None
    one_speaker_per_file: bool = False
    channel: int | None = None
    sheet: str | None = None
    restates: Columns = ()
    audit: bool = True
    task: str | None = None
    device: Annotated[str, BeforeValidator(str)] = "auto"
    jobs: int | None = None
    cluster: str | None = None
    overwrite: bool = False

    @field_validator("task")
    @classmethod
    def _known_task(cls, task: str | None) -> str | None:
        return find_task(task) if task else None

    @property
    def is_audited(self) -> bool:
        return self.audit

    @property
    def inputs(self) -> list[Path]:
        """The files and folders that are read. A study's folder stands for its model."""
        paths = [value for name, value in self if isinstance(value, Path) and name != "out"]
        for model in filter(None, (getattr(self, name, None) for name in MODEL_OPTIONS)):
            paths += [Path(model), Path(model, "model")]
        return paths

    @classmethod
    def checked(cls, arguments: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            fault = error.errors()[0]
            option = str(fault["loc"][0]).replace("_", "-")
            message = fault["msg"].removeprefix("Value error, ").replace("greater than or equal to", "at least")
            message = message.replace("less than or equal to", "at most").rstrip(".")
            raise InputError(f"--{option}: {message}.") from None


class ScoreOptions(CorpusOptions, frozen=True):
    model: ModelFolder


class StudyOptions(CorpusOptions, frozen=True):
    recipe: Annotated[tuple[NameOrPath, ...], BeforeValidator(lambda given: several(given or ()))] = ()
    test: Source | None = None
    controls: Annotated[str, BeforeValidator(str)] | None = None
    split: str | None = None
    folds: Annotated[Annotated[int, Field(ge=2)] | Literal["loso"], BeforeValidator(_count_or_loso)] = USUAL_FOLDS
    folds_by: str | None = None
    repeats: int | None = Field(default=None, ge=1, le=MOST_REPEATS)
    combine_tasks: bool = False
    quick: bool = False
    test_sheet: str | None = None
    regression: bool | None = None
    balance: Columns = ()
    reasons: bool = True
    stress: int | None = Field(default=None, ge=0)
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

    @property
    def is_audited(self) -> bool:
        return self.audit and not self.quick

    @property
    def drawn_folds(self) -> int | None:
        """How many folds are drawn at random, unless the speakers or a column decide them."""
        return None if self.folds == "loso" or self.folds_by else self.folds

    @property
    def stressed(self) -> int:
        """How many recordings get the stress tests."""
        if self.stress is not None:
            return self.stress
        return STRESSED if self.is_audited else 0
