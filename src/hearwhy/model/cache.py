"""Embeddings kept between studies, under a hash of the sound and of all that turned it into numbers."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from hearwhy.core.audio import Array
from hearwhy.core.view import Views
from hearwhy.model.batching import embed
from hearwhy.model.frontend import FrontEnd
from hearwhy.networks.pooled import PooledEncoder

REVISION = 1  # raise it when the same weights and settings start to give other numbers


def cache_folder() -> Path:
    return Path(os.environ.get("HEARWHY_CACHE") or user_cache_path("hearwhy")) / "embeddings"


def cached_embeddings(
    network: PooledEncoder, front_end: FrontEnd, keys: Sequence[str], windows: Callable[[int], Iterable[Views]]
) -> Iterator[Array]:
    """The embedding for each key, in order. `windows(index)` is called only for those that are not in the cache."""
    folder = cache_folder() / _network_key(network, front_end)
    known = {key: _read(folder / f"{key}.npy", network.head.in_features) for key in keys}
    first_at = {key: index for index, key in reversed(list(enumerate(keys))) if known[key] is None}
    fresh = embed(network, map(windows, sorted(first_at.values())))
    for key in keys:
        embedding = known[key]
        if embedding is None:
            embedding = known[key] = next(fresh)
            _write(folder / f"{key}.npy", embedding)
        yield embedding


def _network_key(network: PooledEncoder, front_end: FrontEnd) -> str:
    configs = [(encoder.config, encoder.depth) for encoder in network.spec.encoders]
    digest = hashlib.sha256(repr((REVISION, front_end, network.spec.pooling, configs)).encode())
    for tensor in network.encoders.state_dict().values():
        digest.update(tensor.cpu().contiguous().numpy().data)
    return digest.hexdigest()[:32]


def _read(path: Path, size: int) -> Array | None:
    with suppress(OSError, ValueError, EOFError):
        embedding: Array = np.load(path, allow_pickle=False)
        return embedding if embedding.shape == (size,) else None
    return None


def _write(path: Path, embedding: Array) -> None:
    """An embedding can identify a voice, so only its owner may read it. A cache that cannot be written is no error."""
    with suppress(OSError):
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            np.save(file, embedding)
        Path(file.name).replace(path)
