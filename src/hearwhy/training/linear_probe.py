"""Fitting the linear head over frozen encoders. Every choice is made on the rows it is given, and on no others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import torch

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.model.card import Card, Limits
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Decisions, Model, softmax
from hearwhy.networks.pooled import PooledEncoder
from hearwhy.training.calibration import calibrate, conformal_bound, plausible_from
from hearwhy.training.copies import Copy
from hearwhy.training.novelty import fit_familiarity
from hearwhy.training.ridge import RidgeFit, Sample, fit_ridge, standardiser

LAYER_MUST_GAIN = 0.03  # of the held-out loss; smaller gains are mostly noise


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model, which columns of the full embedding it reads, and its loss on held-out training speakers."""

    model: Model
    columns: Array
    inner_loss: float

    def decide(self, embeddings: Array) -> Decisions:
        return self.model.decide(embeddings[:, self.columns])


@dataclass(frozen=True, eq=False)
class _Head:
    fit: RidgeFit
    layers: Sequence[range]
    columns: Array
    mean: Array
    scale: Array


@dataclass(frozen=True, eq=False)
class LinearProbe:
    """`embeddings` has a row for each recording, then one for each of the `copies`."""

    network: PooledEncoder
    front_end: FrontEnd
    outcome: Outcome
    embeddings: Array
    copies: Sequence[Copy]

    def fit(self, rows: Array, truth: Array, groups: Array, weights: Array) -> Fitted:
        """`truth`, `groups` and `weights` describe the chosen rows only. Copies of other rows are not touched."""
        features, sample = self._with_copies(rows, truth, groups, weights)
        head = self._best_head(features, sample)
        held_out, depths = head.fit.held_out[: len(rows)], [layers[-1] for layers in head.layers]
        read = np.concatenate(self._blocks([range(depth + 1) for depth in depths]))
        familiarity, bound = fit_familiarity(features[: len(rows)].take(read, axis=1), groups)
        if self.outcome.is_number:
            matrix, offset, errors = np.eye(1), np.zeros(1), np.abs(held_out[:, 0] - truth)
            limits = Limits(margin=min(conformal_bound(errors), float(errors.max())), unfamiliar_above=bound)
        else:
            matrix, offset = calibrate(held_out, truth, weights, ordered=self.outcome.kind == "ordered")
            thresholds = plausible_from(softmax(held_out @ matrix + offset), truth)
            limits = Limits(plausible_from=thresholds, unfamiliar_above=bound)
        weight = np.zeros((features.shape[1], len(matrix)))
        weight[head.columns] = head.fit.weights / head.scale[:, None]
        bias = (head.fit.bias - head.mean @ weight[head.columns]) @ matrix + offset
        network = self.network.shortened(depths)
        network.head.load_state_dict({"weight": torch.tensor((weight[read] @ matrix).T), "bias": torch.tensor(bias)})
        scaling = {"centre": float(truth.mean()), "spread": float(truth.std()) or 1.0} if self.outcome.is_number else {}
        card = Card(outcome=self.outcome, front_end=self.front_end, network=network.spec, limits=limits)
        return Fitted(Model(card.model_copy(update=scaling), network, familiarity), read, head.fit.loss)

    def _with_copies(self, rows: Array, truth: Array, groups: Array, weights: Array) -> tuple[Array, Sample]:
        position, first_copy = {row: at for at, row in enumerate(rows)}, len(self.embeddings) - len(self.copies)
        used = [index for index, copy in enumerate(self.copies) if copy.source in position]
        sources = np.array([*range(len(rows)), *(position[self.copies[index].source] for index in used)])
        kept = np.array([1.0] * len(rows) + [self.copies[index].kept for index in used])[:, None]
        targets = truth[:, None] if self.outcome.is_number else np.eye(len(self.outcome.classes))[truth]
        neutral = np.average(targets, axis=0, weights=weights)
        judged = np.arange(len(sources)) < len(rows)
        sample = Sample(neutral + kept * (targets[sources] - neutral), groups[sources], weights[sources], judged)
        return self.embeddings[[*rows, *(first_copy + index for index in used)]], sample

    def _best_head(self, features: Array, sample: Sample) -> _Head:
        """Each encoder gets the layers that serve it best alone; then all are fitted together."""
        encoders, heads = self.network.spec.encoders, []
        for index, spec in enumerate(encoders):

            def alone(layers: range, index: int = index) -> _Head:
                return self._head(
                    features, sample, [layers if at == index else range(0) for at in range(len(encoders))]
                )

            best = reduce(_simpler_unless_worse, (alone(range(1, depth + 1)) for depth in range(1, spec.depth + 1)))
            heads.append(_simpler_unless_worse(best, alone(range(best.layers[index].stop))))
        if len(heads) == 1:
            return heads[0]
        return self._head(features, sample, [head.layers[index] for index, head in enumerate(heads)])

    def _head(self, features: Array, sample: Sample, layers: Sequence[range]) -> _Head:
        blocks = self._blocks(layers)
        columns = np.concatenate(blocks)
        chosen = features.take(columns, axis=1)
        mean, spread = standardiser(chosen[sample.judged])
        # Every encoder gets the same say, however wide or deep it is.
        scale = spread * np.concatenate([np.full(len(b), np.sqrt(len(b) * len(blocks)), np.float32) for b in blocks])
        return _Head(fit_ridge((chosen - mean) / scale, sample), layers, columns, mean, scale)

    def _blocks(self, layers: Sequence[range]) -> list[Array]:
        """The embedding's columns for these layers of each encoder. Layer 0 is the stem."""
        blocks, start = [], 0
        for wanted, spec, size in zip(layers, self.network.spec.encoders, self.network.layer_sizes, strict=True):
            if wanted:
                blocks.append(np.arange(start + wanted.start * size, start + wanted.stop * size))
            start += (spec.depth + 1) * size
        return blocks


def _simpler_unless_worse(simpler: _Head, larger: _Head) -> _Head:
    return larger if larger.fit.loss < simpler.fit.loss * (1 - LAYER_MUST_GAIN) else simpler
