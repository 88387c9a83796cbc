"""Fitting the additive model of the measures, by ridge regression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.networks.base import Network
from hearwhy.training.augmented_examples import AugmentedExample
from hearwhy.training.learner import Fitted, Part, calibrated, fitted_card, with_augmented
from hearwhy.training.novelty import fit_familiarity
from hearwhy.training.ridge import fit_ridge


@dataclass(eq=False)
class MeasureProbe:
    """`measures` has a row for each recording, then one for each of the `augmented`."""

    network: Network
    front_end: FrontEnd
    outcome: Outcome
    measures: Array
    augmented: Sequence[AugmentedExample]
    closed_form: bool = True

    def fit(self, part: Part) -> Fitted:
        network = self.network.twin().eval().requires_grad_(False)
        network.adapt({"measures": values[:, None]} for values in self.measures[part.rows])
        rows, sample = with_augmented(self.outcome, part, self.augmented, len(self.measures))
        features = self._embed(network, rows).astype(float)
        mean = features.mean(axis=0)
        scale = np.sqrt(self.measures.shape[1])
        fit = fit_ridge((features - mean) / scale, sample)
        familiarity, bound = fit_familiarity(features[sample.judged], part.groups, floor=0.5)
        matrix, offset, limits, loss = calibrated(self.outcome, fit.held_out[sample.judged], part, bound)
        weight = fit.weights / scale
        bias = fit.bias - mean @ fit.weights / scale
        network.set_head(weight @ matrix, bias @ matrix + offset)
        card = fitted_card(self.outcome, self.front_end, network, limits, part.truth)
        return Fitted(Model(card, network, familiarity), loss)

    def embeddings(self, model: Model, rows: Array) -> Array:
        return self._embed(model.network, rows)

    def _embed(self, network: Network, rows: Array) -> Array:
        measures = torch.tensor(self.measures[rows, :, None], device=network.device)
        return network.embed({"measures": measures}).cpu().numpy()
