"""Fitting the linear head over frozen encoders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.networks.pooled.network import PooledEncoder
from hearwhy.training.augmented_examples import AugmentedExample
from hearwhy.training.learner import Fitted, Part, calibrated, fitted_card, with_augmented
from hearwhy.training.novelty import fit_familiarity
from hearwhy.training.nuisance import Nuisance, Pair
from hearwhy.training.probes.head_search import Head, HeadSearch, pair_changes
from hearwhy.training.probes.layer_store import LayerStore
from hearwhy.training.ridge import Sample, fit_large_ridge

MOST_EXACT = 2000  # rows; the exact search takes their cube in time


@dataclass(eq=False)
class LinearProbe:
    """`store` has a row for each of the `recordings`, then one for each of the `augmented`, then those of `pairs`."""

    network: PooledEncoder
    front_end: FrontEnd
    outcome: Outcome
    store: LayerStore
    recordings: int
    augmented: Sequence[AugmentedExample]
    pairs: Sequence[Pair] = ()
    least_layers: Sequence[int] = ()
    closed_form: bool = True

    def fit(self, part: Part) -> Fitted:
        rows, sample = with_augmented(self.outcome, part, self.augmented, self.recordings + len(self.augmented))
        some = _some_of(len(rows))
        own = set(part.rows.tolist())
        pairs = [each for each in self.pairs if each.source in own]
        head = self._best_head(rows[some], sample[some], pairs)
        if len(some) < len(rows):
            head = self._refitted(head, rows, sample, pairs)
        depths = [layers[-1] for layers in head.layers]
        known = part[_some_of(len(part.rows))]
        changes = pair_changes(self.store, pairs, [range(depth + 1) for depth in depths])
        familiarity, bound = fit_familiarity(self.store.up_to(known.rows, depths), known.groups, changes=changes)
        matrix, offset, limits, loss = calibrated(self.outcome, head.fit.held_out[: len(part.rows)], part, bound)
        used = self._used_features(head)
        weight = np.zeros((len(used), len(matrix)))
        weight[used] = head.fit.weights / head.scale[:, None]
        network = self.network.shortened(depths)
        bias = head.fit.bias - head.mean @ weight[used]
        network.set_head(weight @ matrix, bias @ matrix + offset)
        card = fitted_card(self.outcome, self.front_end, network, limits, part.truth)
        return Fitted(Model(card, network, familiarity), loss)

    def embeddings(self, model: Model, rows: Array) -> Array:
        return self.store.up_to(rows, [depth for _, depth in model.network.pretrained])

    def _used_features(self, head: Head) -> Array:
        """True for the features of the shortened network's embedding that the head reads."""
        used = []
        for layers, size in zip(head.layers, self.network.layer_sizes, strict=True):
            is_read = [layer in layers for layer in range(layers.stop)]
            used.append(np.repeat(is_read, size))
        return np.concatenate(used)

    def _best_head(self, rows: Array, sample: Sample, pairs: Sequence[Pair]) -> Head:
        depths = [each.depth for each in self.network.spec.encoders]
        return HeadSearch(self.store, rows, sample, pairs, depths, self.least_layers or [1] * len(depths)).best()

    def _refitted(self, head: Head, rows: Array, sample: Sample, pairs: Sequence[Pair]) -> Head:
        """To all the rows, with the layers, the scale and the penalty that some of them chose."""
        nuisance = Nuisance.of(pair_changes(self.store, pairs, head.layers) / head.scale)
        features = self.store.joined(rows, head.layers)
        features -= head.mean
        features /= head.scale
        for block in np.array_split(features, 1 + len(features) // MOST_EXACT):
            block[:] = nuisance.damped(block)
        fit = fit_large_ridge(features, sample, head.fit.penalty)
        return replace(head, fit=replace(fit, weights=nuisance.damped(fit.weights.T).T))


def _some_of(count: int) -> Array:
    return np.sort(np.random.default_rng(0).permutation(count)[:MOST_EXACT])
