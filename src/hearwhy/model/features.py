"""What training reads of each window: the views, or the outputs of the network's frozen parts, computed once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import torch

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError
from hearwhy.core.view import Views
from hearwhy.model.batching import as_example, collate, frames_of
from hearwhy.model.cache import ArrayCache, cache_folder, content_key
from hearwhy.model.frontend import FrontEnd
from hearwhy.networks.base import Example, Network

HELD_BYTES = 800_000_000  # the rest is read from the cache each time


@dataclass(frozen=True, eq=False)
class Window:
    frames: int
    parts: dict[str, Array | Callable[[], Array]]

    @property
    def example(self) -> Example:
        return {name: part() if callable(part) else part for name, part in self.parts.items()}


@dataclass(eq=False)
class FeatureStore:
    network: Network
    front_end: FrontEnd
    held: int = 0
    _caches: dict[str, ArrayCache] = field(default_factory=dict)

    def add(self, key: str, windows: Iterable[Views]) -> list[Window]:
        """`key` names the sound."""
        return [Window(frames_of(views), self._parts(f"{key}-{at}", views)) for at, views in enumerate(windows)]

    def _parts(self, key: str, views: Views) -> dict[str, Array | Callable[[], Array]]:
        plain = as_example(views)
        parts = {name: self._frozen(name, key, views) for name in self.network.frozen}
        if not parts:
            parts = {name: self._kept(name, key, values) for name, values in plain.items() if name != "measures"}
        return parts | ({"measures": plain["measures"]} if "measures" in plain else {})

    @torch.no_grad()
    def _frozen(self, name: str, key: str, views: Views) -> Array | Callable[[], Array]:
        cache = self._cache(name)
        if (values := cache.read(key)) is not None:
            return self._kept(name, key, values, is_saved=True)
        values = self.network.frozen[name](collate([views], self.network.device))[0].contiguous().cpu().numpy()
        return self._kept(name, key, values, is_saved=cache.write(key, values))

    def _kept(self, name: str, key: str, values: Array, *, is_saved: bool = False) -> Array | Callable[[], Array]:
        self.held += values.nbytes
        if self.held <= HELD_BYTES or not (is_saved or self._cache(name).write(key, values)):
            return values

        def read() -> Array:
            if (stored := self._cache(name).read(key)) is None:
                raise InputError("The cache was cleared while this study was using it. Run the study again.")
            return stored

        return read

    def _cache(self, name: str) -> ArrayCache:
        """By the part's own weights, so that recipes which share a part share its work."""
        if name not in self._caches:
            part = self.network.frozen[name] if name in self.network.frozen else torch.nn.Identity()
            settings = self.front_end.model_dump(exclude={"measures", "task", "phase"})
            self._caches[name] = ArrayCache(
                cache_folder("features") / content_key(name, settings, part, part.state_dict())
            )
        return self._caches[name]
