"""`predict`: a saved model's decision on new recordings."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from hearwhy.audio.fingerprint import matches
from hearwhy.core.recording import Recording
from hearwhy.corpora.inputs import Inputs, read_inputs
from hearwhy.findings.leaks import fingerprints
from hearwhy.findings.prediction import Prediction, predictions, refusal
from hearwhy.findings.private import training_fingerprints
from hearwhy.findings.screening import Clip, screen_all
from hearwhy.model.batching import pick_device
from hearwhy.model.model import Model
from hearwhy.model.storage import CARD, WEIGHTS, load_model, model_folder
from hearwhy.narrative.cautions import model_cautions
from hearwhy.workflows.output import output_file
from hearwhy.workflows.prediction_table import prediction_rows
from hearwhy.workflows.progress import tracked
from hearwhy.workflows.results import Predictions, Study
from hearwhy.workflows.tables import has_columns, write_csv

ModelSource = str | os.PathLike[str] | Study
AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class SavedModel:
    model: Model
    folder: Path

    def hear(self, recordings: Sequence[Recording]) -> Iterator[tuple[Clip | None, Prediction]]:
        """In order. A refused recording has no clip."""
        known, remaining = training_fingerprints(self.folder, self.model.card), iter(recordings)
        while batch := list(islice(remaining, AT_ONCE)):
            results = list(screen_all(batch))
            clips = [each for each in results if isinstance(each, Clip)]
            trained_on = None
            if known is not None and clips:
                found = {row for row, _ in matches(fingerprints(clips), known)}
                trained_on = [row in found for row in range(len(clips))]
            decisions = self.model.hear(clip.speech() for clip in clips)
            said = predictions(self.model.card.outcome, clips, decisions, trained_on)
            for recording, each in zip(batch, results, strict=True):
                yield (each, next(said)) if isinstance(each, Clip) else (None, refusal(recording, each))


def open_model(source: ModelSource, device: str) -> SavedModel:
    folder = model_folder(source.model if isinstance(source, Study) else Path(source))
    stamps = [(folder / name).stat() for name in (CARD, WEIGHTS) if (folder / name).exists()]
    stamp = tuple((each.st_ino, each.st_mtime_ns, each.st_size) for each in stamps)
    return SavedModel(_load(folder, stamp, device), folder)


@lru_cache(maxsize=2)
def _load(folder: Path, _stamp: object, device: str) -> Model:
    """Kept for as long as its files are unchanged, so that a loop over `predict` loads it once."""
    return load_model(folder, pick_device(device))


def predict(
    model: ModelSource,
    inputs: Inputs,
    out: str | os.PathLike[str] | None = None,
    *,
    rate: int | None = None,
    channel: int | None = None,
    device: str = "auto",
    overwrite: bool = False,
) -> Predictions:
    """A prediction and a status for each recording, also written to the CSV file `out` if one is given.

    `inputs` are audio files, folders, manifests, or arrays at `rate`. `model` is a study, or its or its model's folder.
    """
    saved, recordings = open_model(model, device), read_inputs(inputs, rate=rate, channel=channel)
    # A study's own table has `label` too, and is not this command's to replace.
    is_own = out and has_columns(Path(out), ("file", "prediction", "status")) and not has_columns(Path(out), ("label",))
    with output_file(Path(out), overwrite=overwrite, is_own=bool(is_own)) if out else nullcontext() as path:
        said = [each for _, each in tracked(saved.hear(recordings), "Predicting", len(recordings))]
        rows = prediction_rows(saved.model.card.outcome, said)
        if saved.model.card.simulated:
            rows = [row | {"simulated_model": True} for row in rows]
        if path:
            write_csv(path, rows)
    return Predictions(said, rows, model_cautions(saved.model.card))
