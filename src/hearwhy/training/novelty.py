"""Learning what the training recordings are like, and how far an unseen speaker of the same kind strays."""

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.model.familiarity import Familiarity
from hearwhy.training.calibration import conformal_bound
from hearwhy.training.ridge import standardiser

FAMILIAR_SHARE = 0.98
MOST_DIRECTIONS = 16
SPEAKERS_PER_DIRECTION = 10  # so that no direction describes one person
MOST_ROWS = 300
PARTS = 3


def fit_familiarity(embeddings: Array, groups: Array) -> tuple[Familiarity, float]:
    """The description of the training set, and the distance beyond which a recording is unfamiliar."""
    speakers = np.unique(groups, return_inverse=True)[1]
    directions = min(MOST_DIRECTIONS, (int(speakers.max()) + 1) // SPEAKERS_PER_DIRECTION)
    parts = speakers % PARTS
    distances = np.concatenate(
        [_describe(embeddings[parts != part], directions).distance(embeddings[parts == part]) for part in set(parts)]
    )
    return _describe(embeddings, directions), min(conformal_bound(distances, FAMILIAR_SHARE), float(distances.max()))


def _describe(embeddings: Array, directions: int) -> Familiarity:
    mean, scale = standardiser(embeddings)
    rows = np.linspace(0, len(embeddings) - 1, min(len(embeddings), MOST_ROWS)).astype(int)
    standard = (embeddings[rows] - mean) / scale
    main = np.linalg.eigh(standard @ standard.T)[1][:, len(rows) - directions :].T @ standard
    return Familiarity(mean, scale, main / np.linalg.norm(main, axis=1, keepdims=True).clip(min=1e-9))
