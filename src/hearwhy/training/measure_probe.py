"""Fitting the additive model of the measures, by ridge regression."""

from dataclasses import dataclass

import numpy as np
import torch

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.model.card import Card
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.networks.base import Network
from hearwhy.training.learner import Fitted, Part, calibrated, label_scale, targets_of
from hearwhy.training.novelty import fit_familiarity
from hearwhy.training.ridge import Sample, fit_ridge


@dataclass(eq=False)
class MeasureProbe:
    """`measures` has a row for each recording."""

    network: Network
    front_end: FrontEnd
    outcome: Outcome
    measures: Array
    closed_form: bool = True

    def fit(self, part: Part) -> Fitted:
        network = self.network.twin().eval().requires_grad_(False)
        network.adapt({"measures": values[:, None]} for values in self.measures[part.rows])
        features = self._embed(network, part.rows).astype(float)
        mean, scale = features.mean(axis=0), np.sqrt(self.measures.shape[1])
        sample = Sample(targets_of(self.outcome, part.truth), part.groups, part.weights, part.rows >= 0)
        fit = fit_ridge((features - mean) / scale, sample)
        familiarity, bound = fit_familiarity(features, part.groups, floor=0.5)
        matrix, offset, limits, loss = calibrated(self.outcome, fit.held_out, part, bound)
        network.set_head(fit.weights / scale @ matrix, (fit.bias - mean @ fit.weights / scale) @ matrix + offset)
        card = Card(outcome=self.outcome, front_end=self.front_end, network=network.spec, limits=limits)
        return Fitted(Model(card.model_copy(update=label_scale(self.outcome, part.truth)), network, familiarity), loss)

    def embeddings(self, model: Model, rows: Array) -> Array:
        return self._embed(model.network, rows)

    def _embed(self, network: Network, rows: Array) -> Array:
        return (
            network.embed({"measures": torch.tensor(self.measures[rows, :, None], device=network.device)}).cpu().numpy()
        )
