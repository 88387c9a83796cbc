"""Taking parts of a view away. Training, occlusion and the faithfulness scores share these cells and this baseline."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.view import View

# Narrow where the harmonics and first formants are, and never wider than 800 Hz.
BAND_EDGES_HZ = (0, 250, 500, 800, 1200, 1600, 2100, 2600, 3200, 4000, 4800, 5600, 6400, 7200)
OTHER_BANDS = 12


def removed(view: View, mask: Array | float) -> Array:
    """The view's values with the masked part absent. The mask may be soft."""
    return np.asarray(view.values + mask * (view.absent - view.values), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Cells:
    """A grid over a view: the first row of each band and the first frame of each column, then the view's size."""

    row_edges: Array
    frame_edges: Array

    @classmethod
    def over(cls, view: View, *, seconds: float, most_columns: int | None = None) -> Self:
        rows, frames = view.values.shape
        if view.rows.unit == "Hz":
            starts = np.searchsorted(view.rows.centres, BAND_EDGES_HZ)
        else:
            starts = np.linspace(0, rows, OTHER_BANDS, endpoint=False).astype(int)
        wanted = round(float(np.ptp(view.time.edges)) / seconds)
        columns = int(np.clip(wanted, 1, min(frames, most_columns or frames)))
        return cls(np.unique([*starts, rows]), np.linspace(0, frames, columns + 1).round().astype(int))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_edges) - 1, len(self.frame_edges) - 1

    @property
    def sizes(self) -> Array:
        return np.outer(np.diff(self.row_edges), np.diff(self.frame_edges))

    def total(self, values: Array) -> Array:
        """The sum of a map within each cell."""
        return np.add.reduceat(np.add.reduceat(values, self.row_edges[:-1], axis=0), self.frame_edges[:-1], axis=1)

    def spread(self, per_cell: Array) -> Array:
        """A map in which each point has its cell's value."""
        return per_cell.repeat(np.diff(self.row_edges), axis=0).repeat(np.diff(self.frame_edges), axis=1)

    def audible(self, view: View) -> Array:
        """The cells in which there is anything to take away."""
        return np.asarray(self.total(view.strength) > 0.01 * self.sizes)
