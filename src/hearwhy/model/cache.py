"""Arrays kept between studies, under a hash of the sound and of all that turned it into numbers."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from torch import Tensor

from hearwhy.core.audio import Array
from hearwhy.core.busy_files import when_free
from hearwhy.core.version import VERSION
from hearwhy.model.cache_space import mark_used

REVISION = 2  # raise it when the same weights and settings start to give other numbers


def content_key(*parts: object) -> str:
    """Of arrays, mappings of tensors, and anything whose repr tells it whole."""
    digest = hashlib.sha256(f"{VERSION} {REVISION}".encode())
    for part in parts:
        for each in part.values() if isinstance(part, Mapping) else [part]:
            value = each.detach().cpu().numpy() if isinstance(each, Tensor) else each
            digest.update(np.ascontiguousarray(value).data if isinstance(value, np.ndarray) else repr(value).encode())
    return digest.hexdigest()[:32]


def write_private(path: Path, content: bytes) -> bool:
    """The cache can identify a voice, so only its owner may read it. One that cannot be written is no error."""
    with suppress(OSError):
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete_on_close=False) as file:
            file.write(content)
            file.close()  # Windows moves no open file
            when_free(Path(file.name).replace, path)
        return True
    return False


@dataclass(frozen=True)
class ArrayCache:
    folder: Path

    def read(self, key: str) -> Array | None:
        mark_used(self.folder)
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(when_free(partial(np.load, allow_pickle=False), self.folder / f"{key}.npy"))
        return None

    def write(self, key: str, values: Array) -> bool:
        buffer = BytesIO()
        np.save(buffer, values)
        return write_private(self.folder / f"{key}.npy", buffer.getvalue())

    def each(self, keys: Sequence[str], compute: Callable[[list[int]], Iterable[Array]]) -> Iterator[Array]:
        """The array for each key, in order. `compute` is given the indices of those that are not in the cache."""
        known = {key: self.read(key) for key in keys}
        first_at = {key: index for index, key in reversed(list(enumerate(keys))) if known[key] is None}
        fresh = iter(compute(sorted(first_at.values())))
        waiting = Counter(keys)
        for key in keys:
            values = known[key]
            if values is None:
                values = next(fresh)
                known[key] = values
                self.write(key, values)
            waiting[key] -= 1
            if not waiting[key]:
                del known[key]
            yield values
