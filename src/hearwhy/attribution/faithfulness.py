"""Testing a map: does the model's confidence go with the parts that the map ranks first?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from scipy import ndimage, special

from hearwhy.attribution.probe import Probe
from hearwhy.attribution.target import Target
from hearwhy.core.attribution import Attribution
from hearwhy.core.audio import Array
from hearwhy.core.view import View, Views
from hearwhy.model.batching import window_shares
from hearwhy.model.masking import Cells, removed
from hearwhy.results.progress_bar import tracked_windows

CELL_S = 0.05
FRACTIONS = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.55, 0.8])
IMPORTANT = 3  # the fraction that the paper's perturbation and sufficiency are taken at
RANDOM_MAPS = 2
MARGIN = 0.02
PATCHES = 32
PATCH_SIDE = 0.3
BLUR_ROWS = 0.1
BLUR_FRAMES = 15


@dataclass(frozen=True)
class MapScores:
    """`deletion` and `insertion` are the mean confidence as the map's cells are taken away or put back, best first.

    `perturbation` is the confidence lost without the best fifth, and `sufficiency` the percentage kept with it alone.
    `infidelity` is the squared error, in log-odds, with which the map foretells the effect of removing a patch.
    """

    deletion: float
    insertion: float
    perturbation: float
    sufficiency: float
    infidelity: float | None

    @property
    def gap(self) -> float:
        return self.insertion - self.deletion

    def beats(self, other: MapScores) -> bool:
        """Both scores are shown, so a lead in one does not make up for a loss in the other."""
        is_no_worse = self.deletion <= other.deletion and self.insertion >= other.insertion
        return is_no_worse and self.gap > other.gap + MARGIN


@dataclass(frozen=True)
class Faithfulness(MapScores):
    random: MapScores
    loudness: MapScores
    beats_random: bool
    beats_loudness: bool

    @classmethod
    def of(cls, own: MapScores, random: MapScores, loudness: MapScores) -> Faithfulness:
        return cls(
            deletion=own.deletion,
            insertion=own.insertion,
            perturbation=own.perturbation,
            sufficiency=own.sufficiency,
            infidelity=own.infidelity,
            random=random,
            loudness=loudness,
            beats_random=own.beats(random),
            beats_loudness=own.beats(loudness),
        )


def mean_scores(scores: Sequence[MapScores]) -> MapScores:
    infidelities = [each.infidelity for each in scores if each.infidelity is not None]
    return MapScores(
        deletion=float(np.mean([each.deletion for each in scores])),
        insertion=float(np.mean([each.insertion for each in scores])),
        perturbation=float(np.mean([each.perturbation for each in scores])),
        sufficiency=float(np.mean([each.sufficiency for each in scores])),
        infidelity=float(np.mean(infidelities)) if len(infidelities) == len(scores) else None,
    )


class FaithfulnessTest:
    """Deletion and insertion (Petsiuk, Das and Saenko 2018) on one recording, with its two baseline maps.

    Cells, not single points, are taken away: scattered points act on a network as an attack, and nobody can hear them.
    They give way to silence, or to a blur of the view, which no method is built around.
    """

    def __init__(
        self,
        probe: Probe,
        windows: Sequence[Views],
        target: Target,
        *,
        fill: Literal["silence", "blur"] = "silence",
        with_infidelity: bool = True,
    ) -> None:
        self.probe = probe
        self.windows = windows
        self.target = target
        self.with_infidelity = with_infidelity
        views = [probe.view(each) for each in windows]
        self.grids = [Cells.over(view, seconds=CELL_S) for view in views]
        self.views = views if fill == "silence" else list(map(_over_blur, views))
        self.audible = np.hstack([grid.audible(view) for grid, view in zip(self.grids, views, strict=True)])
        none_and_all = np.stack([np.zeros(self.audible.shape), np.ones(self.audible.shape)])
        self.whole, self.nothing = special.expit(self._scores(none_and_all))
        loudness = np.hstack([g.total(view.strength) / g.sizes for g, view in zip(self.grids, views, strict=True)])
        generator = np.random.default_rng(0)
        self._ties = generator.random(loudness.shape)
        self.random = mean_scores([self.scores(generator.random(loudness.shape)) for _ in range(RANDOM_MAPS)])
        self.loudness = self.scores(loudness)

    def judge(self, attribution: Attribution) -> Faithfulness:
        return Faithfulness.of(self.scores(self.by_cell(attribution)), self.random, self.loudness)

    def by_cell(self, attribution: Attribution) -> Array:
        window_ends = np.cumsum([grid.frame_edges[-1] for grid in self.grids])
        parts = np.hsplit(attribution.values, window_ends[:-1])
        return np.hstack([grid.total(part) for grid, part in zip(self.grids, parts, strict=True)])

    def scores(self, relevance: Array) -> MapScores:
        """Cells that the map ranks equally come in a random order."""
        order = np.lexsort((self._ties.ravel(), np.where(self.audible, -relevance, np.inf).ravel()))
        rank = np.argsort(order).reshape(relevance.shape) / max(1, self.audible.sum())
        best = rank < FRACTIONS[:, None, None]
        confidences = special.expit(self._scores(np.concatenate([best, ~best])))
        deleted, inserted = np.split(confidences, 2)
        steps = [0, *FRACTIONS, 1]
        return MapScores(
            deletion=float(np.trapezoid([self.whole, *deleted, self.nothing], steps)),
            insertion=float(np.trapezoid([self.nothing, *inserted, self.whole], steps)),
            perturbation=float(self.whole - deleted[IMPORTANT]),
            sufficiency=float(100 * inserted[IMPORTANT] / max(self.whole, 1e-9)),
            infidelity=self._infidelity(relevance) if self.with_infidelity else None,
        )

    def _infidelity(self, relevance: Array) -> float:
        """Yeh et al. 2019, with their square removal and their optimal scale, since a CAM has no unit."""
        patches, falls = self._patches
        foretold = (patches * (relevance * self.audible)).sum(axis=(1, 2), dtype=float)
        scale = max(0.0, foretold @ falls / (foretold @ foretold or 1))
        return float(np.mean((scale * foretold - falls) ** 2))

    @cached_property
    def _patches(self) -> tuple[Array, Array]:
        centres = np.random.default_rng(0).random((2, PATCHES, 1))
        down, across = (
            np.abs((np.arange(size) + 0.5) / size - centre) <= PATCH_SIDE / 2
            for size, centre in zip(self.audible.shape, centres, strict=True)
        )
        patches = down[:, :, None] & across[:, None, :]
        scores = self._scores(np.concatenate([np.zeros_like(patches[:1]), patches]))
        return patches, scores[0] - scores[1:]

    def _scores(self, masks: Array) -> Array:
        window_ends = np.cumsum([grid.shape[1] for grid in self.grids])
        parts = np.split(masks.astype(np.float32), window_ends[:-1], axis=2)
        shares = window_shares(self.windows)
        outputs = []
        each_window = list(zip(self.windows, self.views, shares, self.grids, parts, strict=True))
        for views, view, share, grid, part in tracked_windows(each_window, "Testing a map", len(each_window)):
            versions = (removed(view, grid.spread(mask)) for mask in part)
            outputs.append(share * self.probe.outputs(views, versions))
        return self.target.score(torch.stack(outputs).sum(dim=0)).cpu().numpy().astype(float)


def _over_blur(view: View) -> View:
    blur = ndimage.gaussian_filter(view.values, (BLUR_ROWS * len(view.values), BLUR_FRAMES))
    return replace(view, absent=np.where(view.present, blur, view.absent))
