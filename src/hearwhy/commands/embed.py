"""`embed`: recordings as rows of numbers."""

import os
from dataclasses import replace

from hearwhy.core.arguments import PathLike, takes_paths
from hearwhy.data.files_read import files_read
from hearwhy.data.inputs import Inputs, read_inputs
from hearwhy.data.known_columns import cell_notices
from hearwhy.experiment.reuse.embedding import EMBEDDING_TABLE, Embeddings, EmbeddingSource
from hearwhy.inference.saved_model import ModelSource, described
from hearwhy.parallel.resources import using
from hearwhy.results.tables import optional_table, write_lines


@takes_paths("inputs", "out", "model", "encoder")
def embed(
    inputs: Inputs,
    out: PathLike | None = None,
    *,
    model: ModelSource | None = None,
    encoder: PathLike | None = None,
    layers: int | None = None,
    task: str | None = None,
    rate: int | None = None,
    channel: int | None = None,
    sheet: str | None = None,
    device: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> Embeddings:
    """An embedding of each recording.

    Args:
        inputs: Audio files, folders, manifests, a DataFrame, or arrays at `rate`.
        out: A `.csv`, `.tsv` or `.xlsx` file for the table. Without it, none is written.
        model: A saved model, whose head's input is the embedding. Without it, the default recipe's frozen encoder.
        encoder: A checkpoint's name or folder to use in the place of that encoder.
        layers: How many of the encoder's layers are pooled, after its stem. Without it, 3.
        task: What a model of measures measures in the rows that name no task.
        rate: The sample rate of arrays, in hertz.
        channel: The channel to use, counted from 1.
        sheet: The sheet to read, where a workbook has several that list recordings.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        jobs: How many cores to use. Without it, all.
        cluster: The address of a Dask scheduler to spread the work over.
        overwrite: Whether to replace earlier results in `out`.

    Example:
        >>> found = hearwhy.embed("corpus/manifest.csv")
        >>> found.values.shape, found.to_frame()
    """
    recordings = described(read_inputs(inputs, rate=rate, channel=channel, sheet=sheet), task, None, None)
    with (
        using(jobs, cluster),
        optional_table(out, EMBEDDING_TABLE, overwrite=overwrite, inputs=files_read([inputs])) as path,
    ):
        source = EmbeddingSource.open(model, os.fspath(encoder) if encoder else None, layers, device)
        found = source.embed(recordings)
        if path:
            write_lines(path, found.lines())
    return replace(found, warnings=cell_notices(recordings))
