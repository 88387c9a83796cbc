"""Recordings as rows of numbers: what a saved model's head reads, or a frozen encoder's pooled layers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, cast

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Corpus, Recording
from hearwhy.data.prepare import Clip, prepare_all
from hearwhy.experiment.corpora import ONE_CLASS
from hearwhy.experiment.dataset import Dataset
from hearwhy.experiment.learners import embeddings_of
from hearwhy.experiment.pipelines import load_pipeline
from hearwhy.inference.saved_model import ModelSource, as_heard, open_model
from hearwhy.model.batching import pick_device
from hearwhy.model.frontend import FrontEnd
from hearwhy.networks.config import EncoderConfig
from hearwhy.networks.pooled import PooledConfig
from hearwhy.networks.pooled.network import PooledEncoder
from hearwhy.recipe.loading import amended, load_recipe
from hearwhy.report.frames import data_frame
from hearwhy.report.manifest_columns import with_manifest_columns
from hearwhy.results.records import Notice
from hearwhy.results.tables import Row, TableKind

EMBEDDING_TABLE = TableKind("embed", always=("file", "status", "reason"), others=("start", "end", r"embedding_\d+"))
DIGITS = 6


def embedding_names(width: int) -> list[str]:
    return [f"embedding_{index}" for index in range(width)]


@dataclass(frozen=True, eq=False, repr=False)
class Embeddings:
    """`values` has a row for each recording, which is NaN if it was refused. `about` has the table's other columns."""

    values: Array
    about: list[Row]
    warnings: Sequence[Notice] = ()

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"{len(self)} recording(s), each as {self.values.shape[1]} numbers."

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype=dtype, copy=copy)

    @property
    def refused(self) -> list[Row]:
        return [row for row in self.about if row["status"] == "refused"]

    def to_frame(self) -> Any:
        """As a pandas DataFrame."""
        about = data_frame(self.about)
        return about.join(type(about)(self.values, columns=embedding_names(self.values.shape[1])))

    def lines(self) -> Iterator[list[object]]:
        """The header, and then one row at a time, since the table is wide."""
        yield [*self.about[0], *embedding_names(self.values.shape[1])]
        for row, values in zip(self.about, self.values, strict=True):
            numbers = (
                [None] * len(values) if row["status"] == "refused" else values.astype(float).round(DIGITS).tolist()
            )
            yield [*row.values(), *numbers]


@dataclass(frozen=True, eq=False)
class EmbeddingSource:
    front_end: FrontEnd
    width: int
    of_clips: Callable[[Sequence[Clip]], Array]

    @classmethod
    def open(cls, model: ModelSource | None, encoder: str | None, layers: int | None, device: str) -> Self:
        """Without a model, the default recipe's encoder is used."""
        if model is not None:
            if encoder is not None or layers is not None:
                raise InputError("--model has its own encoder and layers. Drop it, or drop --encoder and --layers.")
            saved = open_model(model, device).model
            return cls(saved.card.front_end, saved.network.head.in_features, partial(embeddings_of, saved))
        name, recipe = load_recipe("default")
        (usual,) = cast(PooledConfig, recipe.network).encoders
        if layers is not None and layers < 1:
            raise InputError("--layers must be at least 1.")
        chosen = EncoderConfig(checkpoint=encoder or usual.checkpoint, layers=layers or usual.layers)
        recipe = amended(recipe, "network", encoders=(chosen,))
        pipeline = load_pipeline(name, recipe, Corpus((), ()), ONE_CLASS, pick_device(device))
        network = cast(PooledEncoder, pipeline.network)
        front_end = pipeline.front_end
        return cls(front_end, network.head.in_features, lambda clips: Dataset(front_end, clips).embeddings(network))

    def embed(self, recordings: Sequence[Recording]) -> Embeddings:
        results = list(as_heard(self.front_end, prepare_all(recordings)))
        is_usable = [isinstance(each, Clip) for each in results]
        values = np.full((len(results), self.width), np.nan, dtype=np.float32)
        if any(is_usable):
            values[is_usable] = self.of_clips([each for each in results if isinstance(each, Clip)])
        has_spans = any(each.start is not None or each.end is not None for each in recordings)
        rows = []
        for recording, result in zip(recordings, results, strict=True):
            row: Row = {"file": recording.file}
            if has_spans:
                row["start"] = recording.start
                row["end"] = recording.end
            row["status"] = "ok" if isinstance(result, Clip) else "refused"
            row["reason"] = "" if isinstance(result, Clip) else str(result)
            rows.append(row)
        return Embeddings(values, with_manifest_columns(rows, recordings))
