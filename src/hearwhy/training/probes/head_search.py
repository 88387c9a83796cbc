"""Choosing the layers that a linear head reads, within one training fold.

Each layer is standardised and multiplied with itself once. Every set of layers that is tried then costs only a sum of
those small matrices, which is what makes many folds cheap.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.training.nuisance import Pair, damped_kernel
from hearwhy.training.probes.layer_store import LayerStore
from hearwhy.training.ridge import DualFit, RidgeFit, Sample, fit_kernel_ridge, standardiser

LAYER_MUST_GAIN = 0.03  # of the held-out loss; smaller gains are mostly noise


@dataclass(frozen=True, eq=False)
class Head:
    """`fit` is to the features of `layers`, less `mean` and over `scale`."""

    fit: RidgeFit
    layers: Sequence[range]
    mean: Array
    scale: Array


@dataclass(frozen=True, eq=False)
class _Layer:
    """`values` are the standardised rows, and then the pairs' differences on the same scale."""

    mean: Array
    spread: Array
    values: Array
    products: Array


@dataclass(frozen=True, eq=False)
class _Candidate:
    layers: Sequence[range]
    fit: DualFit
    taken: Array

    def beats(self, simpler: _Candidate) -> bool:
        return self.fit.loss < simpler.fit.loss * (1 - LAYER_MUST_GAIN)


@dataclass(eq=False)
class HeadSearch:
    """`depths` are the most layers of each encoder that may be read, and `least` the fewest."""

    store: LayerStore
    rows: Array
    sample: Sample
    pairs: Sequence[Pair]
    depths: Sequence[int]
    least: Sequence[int]
    _layers: dict[tuple[int, int], _Layer] = field(default_factory=dict)

    def best(self) -> Head:
        """Each encoder gets the layers that serve it best alone; then all are fitted together."""
        alone = [self._best_alone(encoder) for encoder in range(len(self.depths))]
        if len(alone) == 1:
            return self._head(alone[0])
        return self._head(self._tried([each.layers[encoder] for encoder, each in enumerate(alone)]))

    def _best_alone(self, encoder: int) -> _Candidate:
        """Deeper for as long as that helps, and with the stem if that helps too."""
        least = min(self.least[encoder], self.depths[encoder])
        best = self._tried(self._only(encoder, range(1, least + 1)))
        for depth in range(least + 1, self.depths[encoder] + 1):
            deeper = self._tried(self._only(encoder, range(1, depth + 1)))
            if not deeper.beats(best):
                break
            best = deeper
        with_stem = self._tried(self._only(encoder, range(best.layers[encoder].stop)))
        return with_stem if with_stem.beats(best) else best

    def _only(self, encoder: int, layers: range) -> list[range]:
        return [layers if at == encoder else range(0) for at in range(len(self.depths))]

    def _tried(self, layers: Sequence[range]) -> _Candidate:
        products = np.sum([layer.products / np.float32(size) for layer, size in self._sized(layers)], axis=0)
        kernel, taken = damped_kernel(products, len(self.rows))
        return _Candidate(layers, fit_kernel_ridge(kernel, self.sample), taken)

    def _head(self, chosen: _Candidate) -> Head:
        sized = self._sized(chosen.layers)
        fit = chosen.fit
        mixture = np.vstack([fit.mixture, -chosen.taken @ fit.mixture])
        weights = np.vstack([layer.values.T @ mixture / np.sqrt(size) for layer, size in sized])
        return Head(
            fit=RidgeFit(weights, fit.bias, fit.held_out, fit.loss, fit.penalty),
            layers=chosen.layers,
            mean=np.concatenate([layer.mean for layer, _ in sized]),
            scale=np.concatenate([layer.spread * np.sqrt(np.float32(size)) for layer, size in sized]),
        )

    def _sized(self, layers: Sequence[range]) -> list[tuple[_Layer, int]]:
        """With what each one's products are divided by: every encoder gets the same say, however wide or deep it is."""
        encoders = sum(map(bool, layers))
        sized = []
        for encoder, numbers in enumerate(layers):
            for number in numbers:
                layer = self._layer(encoder, number)
                sized.append((layer, len(layer.mean) * len(numbers) * encoders))
        return sized

    def _layer(self, encoder: int, number: int) -> _Layer:
        if (encoder, number) not in self._layers:
            wanted = self._only(encoder, range(number, number + 1))
            features = self.store.joined(self.rows, wanted)
            mean, spread = standardiser(features[self.sample.judged])
            values = np.vstack([features - mean, pair_changes(self.store, self.pairs, wanted)])
            values /= spread
            self._layers[encoder, number] = _Layer(mean, spread, values, values @ values.T)
        return self._layers[encoder, number]


def pair_changes(store: LayerStore, pairs: Sequence[Pair], layers: Sequence[range]) -> Array:
    plain = store.joined(np.array([each.plain for each in pairs], dtype=int), layers)
    changed = store.joined(np.array([each.changed for each in pairs], dtype=int), layers)
    return np.asarray(changed - plain)
