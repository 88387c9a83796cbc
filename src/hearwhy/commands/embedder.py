"""`Embedder`: `embed` as a scikit-learn transformer."""

import os
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import validate_data

from hearwhy.core.arguments import PathLike, home_expanded
from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Recording
from hearwhy.data.inputs import holds_objects, read_inputs
from hearwhy.data.table import is_frame
from hearwhy.experiment.reuse.embedding import EmbeddingSource, embedding_names
from hearwhy.parallel.resources import using


class Embedder(TransformerMixin, BaseEstimator):
    """Recordings to embeddings. It learns nothing, and an encoder's work is cached, so it is cheap to cross-validate.

    `X` has one entry for each recording: paths, a DataFrame with a `file` column, `(samples, rate)` pairs, or samples
    at `rate`. A two-dimensional array has a recording in each row, and must be as wide as in `fit`.

    Args:
        model: A saved model's folder, whose head's input is the embedding. Without it, the default frozen encoder.
        encoder: A checkpoint's name or folder to use in the place of that encoder.
        layers: How many of the encoder's layers are pooled, after its stem. Without it, 3.
        rate: The sample rate of arrays.
        channel: The channel to use, counted from 1.
        unusable: Whether a recording that cannot be used raises an `InputError`, or gives a row of NaN.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        jobs: How many cores to use. Without it, all.

    Example:
        >>> steps = make_pipeline(hearwhy.Embedder(), StandardScaler(), RidgeClassifier())
        >>> cross_val_score(steps, table["file"], table["label"], groups=table["speaker"], cv=GroupKFold())
    """

    def __init__(
        self,
        model: PathLike | None = None,
        *,
        encoder: PathLike | None = None,
        layers: int | None = None,
        rate: int | None = None,
        channel: int | None = None,
        unusable: Literal["raise", "nan"] = "raise",
        device: str = "auto",
        jobs: int | None = None,
    ) -> None:
        self.model = model
        self.encoder = encoder
        self.layers = layers
        self.rate = rate
        self.channel = channel
        self.unusable = unusable
        self.device = device
        self.jobs = jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.unusable not in ("raise", "nan"):
            raise InputError(f"unusable={self.unusable!r} is not understood. Give 'raise' or 'nan'.")
        if _is_matrix(X):
            validate_data(self, X)
        return self

    def transform(self, X: Any) -> Array:
        """A row for each recording, in order."""
        with using(self.jobs, None):
            found = self._source().embed(self._recordings(X))
        if found.refused and self.unusable != "nan":
            first = found.refused[0]
            raise InputError(f"{first['file']} cannot be used: {first['reason']}. Remove it, or give unusable='nan'.")
        return found.values

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(embedding_names(self._source().width), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _source(self) -> EmbeddingSource:
        """Opened for each call, so that the estimator holds no network and can be pickled and cloned."""
        encoder = os.fspath(home_expanded(self.encoder)) if self.encoder else None
        return EmbeddingSource.open(home_expanded(self.model), encoder, self.layers, self.device)

    def _recordings(self, X: Any) -> list[Recording]:
        if isinstance(X, str | os.PathLike):
            raise InputError("X must have an entry for each recording. Put a single path in a list.")
        if _is_matrix(X):
            given = list(validate_data(self, X, reset=False))
        elif is_frame(X):
            given = X if X.shape[1] > 1 else list(X.iloc[:, 0])
        else:
            given = list(np.ravel(X)) if holds_objects(X) else list(X)
        recordings = read_inputs(home_expanded(given), rate=self.rate, channel=self.channel)
        if len(recordings) != len(given):
            raise InputError("Each entry of X must be one recording, and not a folder, a manifest or an empty cell.")
        return recordings


def _is_matrix(X: Any) -> bool:
    """Whether it is meant as samples, with a recording in each row."""
    if is_frame(X) or not (hasattr(X, "__array__") or hasattr(X, "shape")):
        return False
    return not holds_objects(X) or np.prod(X.shape[1:]) > 1
