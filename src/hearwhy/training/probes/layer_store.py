"""A corpus's embeddings, layer by layer. The deep layers are run only if some fold gets that far."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from threading import Lock
from typing import Any

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.networks.pooled.network import PooledEncoder

FIRST_DEPTH = 2  # the least that shows whether depth helps
SMALL_CORPUS = 300  # recordings


def first_depth(network: PooledEncoder, least: Sequence[int], recordings: int) -> int:
    """In a small corpus some fold nearly always goes deeper, by chance, and all would be embedded twice."""
    if recordings <= SMALL_CORPUS:
        return max(spec.depth for spec in network.spec.encoders)
    return max(FIRST_DEPTH, *least)


class LayerStore:
    """`embed` gives a network's embedding of every row."""

    def __init__(self, network: PooledEncoder, embed: Callable[[PooledEncoder], Array], depth: int) -> None:
        self._whole = network
        self._embed = embed
        self._lock = Lock()
        self._context = copy_context()  # a fold's thread that deepens the store does so with all the study's cores
        self._network = network.shortened([min(depth, spec.depth) for spec in network.spec.encoders])
        self.values = embed(self._network)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another machine has every layer already, and so needs no recordings."""
        self._deepen()
        return _filled, (self._whole, self.values)

    def blocks(self, rows: Array, layers: Sequence[range]) -> list[Array]:
        """For each encoder of which any are wanted, these layers of these rows. Layer 0 is the stem."""
        with self._lock:
            encoders = self._network.spec.encoders
            if any(wanted.stop > spec.depth + 1 for wanted, spec in zip(layers, encoders, strict=True)):
                self._deepen()
            network = self._network
            values = self.values
        blocks = []
        start = 0
        for wanted, spec, size in zip(layers, network.spec.encoders, network.layer_sizes, strict=True):
            if wanted:
                blocks.append(values[rows, start + wanted.start * size : start + wanted.stop * size])
            start += (spec.depth + 1) * size
        return blocks

    def up_to(self, rows: Array, depths: Sequence[int]) -> Array:
        """The embedding of a network cut to these depths."""
        return self.joined(rows, [range(depth + 1) for depth in depths])

    def joined(self, rows: Array, layers: Sequence[range]) -> Array:
        first, *others = self.blocks(rows, layers)
        return np.hstack([first, *others]) if others else first

    def _deepen(self) -> None:
        if self._network.spec != self._whole.spec:
            self.values = self._context.run(self._embed, self._whole)
            self._network = self._whole


def _filled(network: PooledEncoder, values: Array) -> LayerStore:
    return LayerStore(network, lambda _: values, max(spec.depth for spec in network.spec.encoders))
