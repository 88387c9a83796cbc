"""The layers of the linear model of features."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from hearwhy.networks.base import Example
from hearwhy.networks.features import FeaturesSpec
from hearwhy.networks.parts.measured import MeasureNetwork


class LinearFeatures(MeasureNetwork):
    """A missing feature counts as its training mean."""

    fits_head_only = True
    reads_measures = False  # its inputs are not the catalogue's, so nothing can put them into words

    def __init__(self, spec: FeaturesSpec) -> None:
        super().__init__((False,) * spec.width)
        self.spec = spec
        self.head = nn.Linear(spec.width, spec.outputs)

    def adapt(self, examples: Iterable[Example]) -> None:
        """By plain means and SDs, all columns at once, since there may be thousands."""
        values = np.ma.masked_invalid(np.array([each["measures"][:, 0] for each in examples], dtype=float))
        spread = values.std(axis=0).filled(0)
        varies = np.ma.ptp(values, axis=0).filled(0) > 0
        self.measure_scale.typical.copy_(torch.tensor(values.mean(axis=0).filled(0)))
        self.measure_scale.per_unit.copy_(torch.tensor(np.divide(1, spread, out=np.zeros_like(spread), where=varies)))

    def fuse(self, measures: Tensor, audio: Tensor) -> Tensor:
        scaled, _ = self.measure_scale(measures)
        return scaled
