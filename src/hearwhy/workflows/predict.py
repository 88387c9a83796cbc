"""`predict`: a saved model's decision on new recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path

from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.corpora.columns import find_sex
from hearwhy.corpora.inputs import Inputs, read_inputs
from hearwhy.findings.prediction import Prediction, predictions, refusal
from hearwhy.findings.private import TrainingSet, training_set
from hearwhy.findings.screening import Clip, screen_all, with_usable_marks
from hearwhy.findings.vote import votes
from hearwhy.measures.catalogue import find_task
from hearwhy.model.batching import pick_device, spread_for
from hearwhy.model.foreign import load_foreign
from hearwhy.model.model import Model
from hearwhy.model.storage import CARD, files_stamp, load_model, locate_model
from hearwhy.narrative.cautions import model_cautions
from hearwhy.parallel.pacing import parts
from hearwhy.parallel.resources import quiet_numpy, using
from hearwhy.workflows.output import optional_file
from hearwhy.workflows.prediction_table import Predictions, prediction_rows, vote_cells
from hearwhy.workflows.result_forms import WithModel
from hearwhy.workflows.tables import has_columns, write_csv
from hearwhy.workflows.tracking import tracked

ModelSource = PathLike | WithModel | Model
Screened = tuple[Recording, Clip | UnusableAudio]
READ_AT_ONCE, AT_ONCE = 1024, 64


@dataclass(frozen=True, eq=False)
class SavedModel:
    """`folder` is None for a model from elsewhere."""

    model: Model
    folder: Path | None

    @cached_property
    def training_set(self) -> TrainingSet | None:
        return training_set(self.folder, self.model.card.weights_sha256) if self.folder else None

    def predictions(self, recordings: Sequence[Recording]) -> Iterator[Prediction]:
        spread = spread_for(self.model.network)
        for block in _screened(recordings):
            yield from chain.from_iterable(
                spread(lambda part: [said for _, said in self._heard(part)], parts(block, AT_ONCE))
            )

    def hear(self, recordings: Sequence[Recording]) -> Iterator[tuple[Clip | None, Prediction]]:
        """In order. A refused recording has no clip."""
        for block in _screened(recordings):
            yield from chain.from_iterable(map(self._heard, parts(block, AT_ONCE)))

    def _heard(self, screened: Sequence[Screened]) -> Iterator[tuple[Clip | None, Prediction]]:
        front_end, known, results = self.model.card.front_end, self.training_set, [each for _, each in screened]
        if front_end.measures:
            results = list(with_usable_marks(results, front_end.task))
        if front_end.as_is:
            results = [each.untrimmed() if isinstance(each, Clip) else each for each in results]
        clips = [each for each in results if isinstance(each, Clip)]
        decisions = self.model.hear(clip.utterance() for clip in clips)
        said = predictions(self.model.card, clips, decisions, known.has_sounds(clips) if known else None)
        for (recording, _), each in zip(screened, results, strict=True):
            yield (each, next(said)) if isinstance(each, Clip) else (None, refusal(recording, each))


def _screened(recordings: Sequence[Recording]) -> Iterator[list[Screened]]:
    return (list(zip(block, screen_all(block), strict=True)) for block in parts(recordings, READ_AT_ONCE))


def open_model(source: ModelSource, device: str) -> SavedModel:
    if isinstance(source, Model):
        return SavedModel(source, None)
    folder = locate_model(source)
    return SavedModel(_load(folder, files_stamp(folder), device), folder if (folder / CARD).is_file() else None)


@lru_cache(maxsize=2)
def _load(folder: Path, _stamp: object, device: str) -> Model:
    """Kept for as long as its files are unchanged, so that a loop over `predict` loads it once."""
    if (folder / CARD).is_file():
        return load_model(folder, pick_device(device))
    return load_foreign(folder.as_posix(), pick_device(device))


def described(recordings: Sequence[Recording], task: str | None, sex: str | None) -> list[Recording]:
    """With the task and the sex for the rows that have none. Only a model of measures reads them."""
    given = {"task": task and find_task(task), "sex": find_sex(sex)}
    return [each.with_defaults(**given) for each in recordings]


def predict(
    model: ModelSource,
    inputs: Inputs,
    out: PathLike | None = None,
    *,
    task: str | None = None,
    sex: str | None = None,
    rate: int | None = None,
    channel: int | None = None,
    device: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> Predictions:
    """A prediction and a status for each recording, also written to the CSV file `out` if one is given.

    `inputs` are audio files, folders, manifests, or arrays at `rate`. `model` is a study, or its or its model's folder.
    """
    saved, recordings = open_model(model, device), described(read_inputs(inputs, rate=rate, channel=channel), task, sex)
    with using(jobs, cluster), quiet_numpy(), optional_file(out, overwrite=overwrite, is_own=_is_own) as path:
        said = list(tracked(saved.predictions(recordings), "Predicting", len(recordings)))
        rows = prediction_rows(saved.model.card.outcome, said)
        if saved.model.card.vote and any(each.speaker for each in recordings):
            decided = votes(
                saved.model.card.outcome, said, [each.visit if each.speaker else None for each in recordings]
            )
            rows = [
                row | {"speaker": each.speaker} | vote_cells(v)
                for row, each, v in zip(rows, recordings, decided, strict=True)
            ]
        if saved.model.card.simulated:
            rows = [row | {"simulated_model": True} for row in rows]
        if path:
            write_csv(path, rows)
    return Predictions(said, rows, model_cautions(saved.model.card))


def _is_own(path: Path) -> bool:
    """A study's table has `label` too, and is not this command's to replace."""
    return has_columns(path, ("file", "prediction", "status")) and not has_columns(path, ("label",))
