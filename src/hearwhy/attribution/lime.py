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

CELL_S, MOST_COLUMNS = 0.12, 16
SAMPLES_PER_PART, FEWEST_SAMPLES = 3, 200
KERNEL_WIDTH, PENALTY = 0.25, 1.0
COMPACTNESS = 1.5  # one SD of the view's values counts as this many cells of distance


def grid(view: View) -> Array:
    """The number of the part that each point belongs to."""
    cells = Cells.over(view, seconds=CELL_S, most_columns=MOST_COLUMNS)
    return cells.spread(np.arange(cells.sizes.size).reshape(cells.shape))


def superpixels(view: View) -> Array:
    """As SLIC does it: k-means over place and level, starting from the grid."""
    cells, start = Cells.over(view, seconds=CELL_S, most_columns=MOST_COLUMNS), grid(view).ravel()
    rows, frames = (
        np.interp(np.arange(edges[-1]), edges, np.arange(len(edges))) for edges in (cells.row_edges, cells.frame_edges)
    )
    level = ndimage.gaussian_filter(view.values, 1.5) * COMPACTNESS / (view.values.std() or 1)
    points = np.stack(np.broadcast_arrays(rows[:, None], frames, level), axis=-1).reshape(-1, 3)
    centres = np.stack([np.bincount(start, each) / np.bincount(start) for each in points.T], axis=1)
    with warnings.catch_warnings(action="ignore"):  # a part that loses all its points is harmless
        parts = kmeans2(points, centres, iter=5, minit="matrix")[1]
    return np.unique(parts, return_inverse=True)[1].reshape(view.values.shape)


def lime(probe: Probe, views: Views, target: Target, *, parts_of: Callable[[View], Array] = superpixels) -> Map:
    """Each part's coefficient is spread evenly over it."""
    view = probe.view(views)
    parts = parts_of(view)
    sizes = np.bincount(parts.ravel())
    samples = max(FEWEST_SAMPLES, SAMPLES_PER_PART * len(sizes))
    kept = np.random.default_rng(0).random((samples, len(sizes))) < 0.5
    kept[0] = True
    scores = target.score(probe.outputs(views, (removed(view, ~each[parts]) for each in kept))).cpu().numpy()
    distance = 1 - np.sqrt(kept.mean(axis=1))  # the cosine's, from the whole view
    weights = np.sqrt(np.exp(-(distance**2) / KERNEL_WIDTH**2))
    centred = kept - np.average(kept, axis=0, weights=weights)
    coefficients = np.linalg.solve(
        (centred.T * weights) @ centred + PENALTY * np.eye(len(sizes)), (centred.T * weights) @ scores
    )
    return Map((coefficients / sizes)[parts] * (view.values != view.absent))
