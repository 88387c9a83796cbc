"""A saved model, opened and run on recordings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Protocol

from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.core.tasks import find_task
from hearwhy.data.cells import parse_age, parse_option, parse_sex
from hearwhy.data.joins.feature_table import NOT_IN_TABLE, FeatureTable
from hearwhy.data.known_columns import require_measurable
from hearwhy.data.prepare import Clip, prepare_all
from hearwhy.data.table import TableSource
from hearwhy.inference.prediction import Prediction, predictions, refusal
from hearwhy.inference.private import TrainingSet, training_set
from hearwhy.model.batching import pick_device, spread_for
from hearwhy.model.external import load_external
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.model.storage import CARD, files_stamp, load_model, locate_model
from hearwhy.parallel.pacing import parts


class HasModel(Protocol):
    """A study's result."""

    @property
    def model(self) -> Path: ...


ModelSource = PathLike | HasModel | Model
Prepared = tuple[Recording, Clip | UnusableAudio]
READ_AT_ONCE = 1024
AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class SavedModel:
    """`folder` is None for a model from elsewhere."""

    model: Model
    folder: Path | None

    @cached_property
    def training_set(self) -> TrainingSet | None:
        return training_set(self.folder, self.model.card.weights_sha256) if self.folder else None

    def require_readable(self, recordings: Sequence[Recording], task: str | None) -> None:
        """Only a model of measures depends on their tasks."""
        front_end = self.model.card.front_end
        if front_end.measures:
            require_measurable(recordings, find_task(task) if task else front_end.task)

    def with_features(self, recordings: Sequence[Recording], table: TableSource | None) -> list[Recording]:
        """For a model of a table's features, with their rows of it. One that has none is refused in its turn."""
        features = self.model.card.features
        if features is None or features.source != "table":
            if table is not None:
                raise InputError("This model reads no table of features. Drop --features.")
            return list(recordings)
        if table is None:
            raise InputError("This model reads a table of features. Give one for these recordings with --features.")
        joined = FeatureTable.read(table, names=features.names).joined(recordings)
        return [each if each.features else replace(each, refusal=NOT_IN_TABLE) for each in joined]

    def predictions(self, recordings: Sequence[Recording]) -> Iterator[Prediction]:
        def predict_part(part: Sequence[Prepared]) -> list[Prediction]:
            return [prediction for _, prediction in self._predicted(part)]

        spread = spread_for(self.model.network)
        for block in _prepared(recordings):
            yield from chain.from_iterable(spread(predict_part, parts(block, AT_ONCE)))

    def predict_clips(self, recordings: Sequence[Recording]) -> Iterator[tuple[Clip | None, Prediction]]:
        """In order. A refused recording has no clip."""
        for block in _prepared(recordings):
            yield from self.predict_prepared(block)

    def predict_prepared(self, prepared: Sequence[Prepared]) -> Iterator[tuple[Clip | None, Prediction]]:
        return chain.from_iterable(map(self._predicted, parts(prepared, AT_ONCE)))

    def _predicted(self, prepared: Sequence[Prepared]) -> Iterator[tuple[Clip | None, Prediction]]:
        known = self.training_set
        results = list(as_heard(self.model.card.front_end, (each for _, each in prepared)))
        clips = [each for each in results if isinstance(each, Clip)]
        decisions = self.model.predict(clip.utterance() for clip in clips)
        said = predictions(self.model.card, clips, decisions, known.has_sounds(clips) if known else None)
        for (recording, _), each in zip(prepared, results, strict=True):
            if isinstance(each, Clip):
                yield each, next(said)
            else:
                yield None, refusal(recording, each)


def _prepared(recordings: Sequence[Recording]) -> Iterator[list[Prepared]]:
    return (list(zip(block, prepare_all(block), strict=True)) for block in parts(recordings, READ_AT_ONCE))


def open_model(source: ModelSource, device: str) -> SavedModel:
    """One that decides on a single recording from its sound."""
    saved = open_any_model(source, device)
    card = saved.model.card
    if not card.is_explainable:
        how = "decides from several tasks together" if card.tasks else "reads another program's features"
        raise InputError(
            f"The model in {saved.folder} {how}, so only `predict` and `score` can use it. Name one from a study "
            "without --combine-tasks, of a recipe such as default or measures."
        )
    return saved


def open_any_model(source: ModelSource, device: str) -> SavedModel:
    if isinstance(source, Model):
        return SavedModel(source, None)
    folder = locate_model(source)
    model = _load(folder, files_stamp(folder), device)
    is_own = (folder / CARD).is_file()
    return SavedModel(model, folder if is_own else None)


@lru_cache(maxsize=2)
def _load(folder: Path, _stamp: object, device: str) -> Model:
    """Kept for as long as its files are unchanged, so that a loop over `predict` loads it once."""
    if (folder / CARD).is_file():
        return load_model(folder, pick_device(device))
    return load_external(folder.as_posix(), pick_device(device))


def described(recordings: Sequence[Recording], task: str | None, sex: str | None, age: float | None) -> list[Recording]:
    """With the task, the sex and the age for the rows that have none."""
    usual_task = find_task(task) if task else ""
    usual_sex = parse_option("sex", sex, parse_sex) or ""
    usual_age = parse_option("age", age, parse_age)
    filled = []
    for each in recordings:
        own_sex = each.sex if each.sex or each.is_unread("sex") else usual_sex
        own_age = each.age if each.age is not None or each.is_unread("age") else usual_age
        filled.append(replace(each, task=each.task or usual_task, sex=own_sex, age=own_age))
    return filled


def as_heard(front_end: FrontEnd, results: Iterable[Clip | UnusableAudio]) -> Iterable[Clip | UnusableAudio]:
    """The clips as a model with this front end takes them, and without those that it cannot use."""
    if front_end.measures:
        return with_usable_marks(results, front_end.task)
    if front_end.as_is:
        return (each.untrimmed() if isinstance(each, Clip) else each for each in results)
    return results


def with_usable_marks(results: Iterable[Clip | UnusableAudio], task: str) -> Iterator[Clip | UnusableAudio]:
    """For a model of measures, which reads a DDK take's syllables from its TextGrid."""
    from hearwhy.model.measuring import marks_fault  # Praat is loaded only where it is used

    for each in results:
        fault = marks_fault(each.recording, task) if isinstance(each, Clip) else None
        yield fault or each
