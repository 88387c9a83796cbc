"""LIME (Ribeiro, Singh and Guestrin 2016): a linear model of the target over parts of the view that come and go."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import ndimage
from scipy.cluster.vq import kmeans2

from hearwhy.attribution.probe import Probe
from hearwhy.attribution.target import Target
from hearwhy.core.attribution import Map
from hearwhy.core.audio import Array
from hearwhy.core.view import View, Views
from hearwhy.model.masking import Cells, removed

CELL_S = 0.12
MOST_COLUMNS = 16
SAMPLES_PER_PART = 3
FEWEST_SAMPLES = 200
KERNEL_WIDTH = 0.25
PENALTY = 1.0
COMPACTNESS = 1.5  # one SD of the view's values counts as this many cells of distance


def grid(view: View) -> Array:
    """The number of the part that each point belongs to."""
    cells = Cells.over(view, seconds=CELL_S, most_columns=MOST_COLUMNS)
    return cells.spread(np.arange(cells.sizes.size).reshape(cells.shape))


def superpixels(view: View) -> Array:
    """As SLIC does it: k-means over place and level, starting from the grid."""
    cells = Cells.over(view, seconds=CELL_S, most_columns=MOST_COLUMNS)
    start = grid(view).ravel()
    rows = _in_cells(cells.row_edges)
    frames = _in_cells(cells.frame_edges)
    level = ndimage.gaussian_filter(view.values, 1.5) * COMPACTNESS / (view.values.std() or 1)
    points = np.stack(np.broadcast_arrays(rows[:, None], frames, level), axis=-1).reshape(-1, 3)
    centres = np.stack([np.bincount(start, each) / np.bincount(start) for each in points.T], axis=1)
    with warnings.catch_warnings(action="ignore"):  # a part that loses all its points is harmless
        parts = kmeans2(points, centres, iter=5, minit="matrix")[1]
    return np.unique(parts, return_inverse=True)[1].reshape(view.values.shape)


def _in_cells(edges: Array) -> Array:
    """Each point's place along one axis, counted in cells."""
    return np.asarray(np.interp(np.arange(edges[-1]), edges, np.arange(len(edges))))


def lime(probe: Probe, views: Views, target: Target, *, parts_of: Callable[[View], Array] = superpixels) -> Map:
    """Each part's coefficient is spread evenly over it."""
    view = probe.view(views)
    parts = parts_of(view)
    sizes = np.bincount(parts.ravel())
    samples = max(FEWEST_SAMPLES, SAMPLES_PER_PART * len(sizes))
    kept = np.random.default_rng(0).random((samples, len(sizes))) < 0.5
    kept[0] = True
    versions = (removed(view, ~each[parts]) for each in kept)
    scores = target.score(probe.outputs(views, versions)).cpu().numpy()
    distance = 1 - np.sqrt(kept.mean(axis=1))  # the cosine's, from the whole view
    weights = np.exp(-(distance**2) / KERNEL_WIDTH**2)  # eq. 8 of Masri et al. 2024
    centred = kept - np.average(kept, axis=0, weights=weights)
    weighted = centred.T * weights
    coefficients = np.linalg.solve(weighted @ centred + PENALTY * np.eye(len(sizes)), weighted @ scores)
    has_sound = view.values != view.absent
    return Map((coefficients / sizes)[parts] * has_sound)
