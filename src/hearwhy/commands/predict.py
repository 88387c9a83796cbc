"""`predict`: a saved model's decision on new recordings."""

from hearwhy.core.arguments import Frame, PathLike, takes_paths
from hearwhy.data.files_read import files_read
from hearwhy.data.inputs import Inputs, read_inputs
from hearwhy.data.known_columns import cell_notices
from hearwhy.data.table import table_source
from hearwhy.inference.cautions import model_cautions
from hearwhy.inference.saved_model import ModelSource, described, open_any_model
from hearwhy.inference.vote import votes
from hearwhy.parallel.resources import quiet_numpy, using
from hearwhy.report.manifest_columns import with_manifest_columns
from hearwhy.report.prediction_table import PREDICTION_TABLE, Predictions, prediction_rows, vote_cells
from hearwhy.results.progress_bar import tracked
from hearwhy.results.tables import optional_table, write_table


@takes_paths("model", "inputs", "out", "features")
def predict(
    model: ModelSource,
    inputs: Inputs,
    out: PathLike | None = None,
    *,
    features: PathLike | Frame | None = None,
    task: str | None = None,
    sex: str | None = None,
    age: float | None = None,
    rate: int | None = None,
    channel: int | None = None,
    sheet: str | None = None,
    device: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> Predictions:
    """Use a saved model on new recordings.

    Args:
        model: A study, its folder or its model's, a built-in model's name, or a wrapped module.
        inputs: Audio files, folders, manifests, a DataFrame, or arrays at `rate`.
        out: A `.csv`, `.tsv` or `.xlsx` file for the table. Without it, none is written.
        features: The table of features, for a model that was trained on one.
        task: The task of the rows that name none, such as `vowel` or `speech`.
        sex: `f` or `m`, for the rows that give none.
        age: In years, for the rows that give none.
        rate: The sample rate of arrays, in hertz.
        channel: The channel to use, counted from 1.
        sheet: The sheet to read, where a workbook has several that list recordings.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        jobs: How many cores to use. Without it, all.
        cluster: The address of a Dask scheduler to spread the work over.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        A table with a `Prediction` and its `status` for each recording; for a model of combined tasks, for each person.

    Example:
        >>> (said,) = hearwhy.predict("voice-severity", "sentences.wav")
        >>> said.prediction, said.interval, said.status
    """
    saved = open_any_model(model, device)
    recordings = described(read_inputs(inputs, rate=rate, channel=channel, sheet=sheet), task, sex, age)
    recordings = saved.with_features(recordings, None if features is None else table_source(features))
    saved.require_readable(recordings, task)
    card = saved.model.card
    with (
        using(jobs, cluster),
        quiet_numpy(),
        optional_table(out, PREDICTION_TABLE, overwrite=overwrite, inputs=files_read([inputs, features])) as path,
    ):
        if card.tasks:
            from hearwhy.experiment.combined.predicting import predict_people  # it brings in much that others skip

            recordings, said = predict_people(saved, recordings)
        else:
            said = list(tracked(saved.predictions(recordings), "Predicting", len(recordings)))
        rows = prediction_rows(card.outcome, said)
        if card.vote and any(each.speaker for each in recordings):
            people = [each.visit if each.speaker else None for each in recordings]
            for row, recording, vote in zip(rows, recordings, votes(card.outcome, said, people), strict=True):
                row["speaker"] = recording.speaker
                row.update(vote_cells(vote))
        if card.simulated:
            for row in rows:
                row["simulated_model"] = True
        rows = with_manifest_columns(rows, recordings)
        if path:
            write_table(path, rows)
    return Predictions(said, rows, [*model_cautions(card, recordings), *cell_notices(recordings)])
