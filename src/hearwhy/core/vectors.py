"""Rows of numbers as directions."""

import numpy as np

from hearwhy.core.audio import Array


def unit_rows(rows: Array) -> Array:
    """Each at length 1. A row of zeros stays as it is."""
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(min=1e-9))
