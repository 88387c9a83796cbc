"""Testing a map: does the model's confidence go with the parts that the map ranks first?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from hearwhy.attribution.probe import Probe
from hearwhy.attribution.target import Target
from hearwhy.core.attribution import Attribution
from hearwhy.core.audio import Array
from hearwhy.core.view import Views
from hearwhy.model.batching import window_shares
from hearwhy.model.masking import Cells, removed

CELL_S = 0.05
FRACTIONS = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.55, 0.8])
RANDOM_MAPS = 2
MARGIN = 0.02


@dataclass(frozen=True)
class Areas:
    """Mean confidence as a map's cells are taken away (lower is better) or put back (higher is better), best first."""

    deletion: float
    insertion: float

    @property
    def gap(self) -> float:
        return self.insertion - self.deletion


@dataclass(frozen=True)
class Faithfulness:
    deletion: float
    insertion: float
    random: Areas
    loudness: Areas
    beats_random: bool
    beats_loudness: bool

    @classmethod
    def of(cls, own: Areas, random: Areas, loudness: Areas) -> "Faithfulness":
        beaten = (own.gap > baseline.gap + MARGIN for baseline in (random, loudness))
        return cls(own.deletion, own.insertion, random, loudness, *beaten)


def mean_areas(areas: Sequence[Areas]) -> Areas:
    return Areas(float(np.mean([a.deletion for a in areas])), float(np.mean([a.insertion for a in areas])))


class Trial:
    """Deletion and insertion (Petsiuk, Das and Saenko 2018) on one recording, with its two baseline maps.

    Cells, not single points, are taken away: scattered points act on a network as an attack, and nobody can hear them.
    """

    def __init__(self, probe: Probe, windows: Sequence[Views], target: Target, *, seed: int) -> None:
        self.probe, self.windows, self.target = probe, windows, target
        views = [probe.view(each) for each in windows]
        self.grids = [Cells.over(view, seconds=CELL_S) for view in views]
        self.audible = np.hstack([grid.audible(view) for grid, view in zip(self.grids, views, strict=True)])
        loudness = np.hstack([g.total(view.values) / g.sizes for g, view in zip(self.grids, views, strict=True)])
        generator = np.random.default_rng(seed)
        self.random = mean_areas([self._areas(generator.random(loudness.shape)) for _ in range(RANDOM_MAPS)])
        self.loudness = self._areas(loudness)

    def judge(self, attribution: Attribution) -> Faithfulness:
        parts = np.hsplit(attribution.values, np.cumsum([grid.frame_edges[-1] for grid in self.grids])[:-1])
        relevance = np.hstack([grid.total(part) for grid, part in zip(self.grids, parts, strict=True)])
        return Faithfulness.of(self._areas(relevance), self.random, self.loudness)

    def _areas(self, relevance: Array) -> Areas:
        order = np.argsort(np.where(self.audible, -relevance, np.inf), axis=None, kind="stable")
        rank = np.argsort(order).reshape(relevance.shape) / max(1, self.audible.sum())
        first = rank < FRACTIONS[:, None, None]
        ends = np.stack([np.zeros_like(first[0]), np.ones_like(first[0])])
        (whole, nothing), deleted, inserted = np.split(
            self._confidence(np.concatenate([ends, first, ~first])), [2, 2 + len(FRACTIONS)]
        )
        steps = [0, *FRACTIONS, 1]
        return Areas(
            float(np.trapezoid([whole, *deleted, nothing], steps)),
            float(np.trapezoid([nothing, *inserted, whole], steps)),
        )

    def _confidence(self, masks: Array) -> Array:
        parts = np.split(masks, np.cumsum([grid.shape[1] for grid in self.grids])[:-1], axis=2)
        outputs = [
            share * self.probe.outputs(views, (removed(self.probe.view(views), grid.spread(mask)) for mask in part))
            for views, share, grid, part in zip(
                self.windows, window_shares(self.windows), self.grids, parts, strict=True
            )
        ]
        return self.target.score(torch.stack(outputs).sum(dim=0)).sigmoid().cpu().numpy()
