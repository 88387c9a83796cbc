"""Teaching a linear head to ignore the room, the microphone, steady noise and the codec.

Some recordings are embedded again as if they had been made elsewhere. The head is penalised for every change of score
between the two of a pair, which needs no labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hearwhy.audio.conditions import ELSEWHERE
from hearwhy.core.audio import Array
from hearwhy.training.augmented_examples import AugmentedExample

MOST_PER_RECORDING = 3
LONGEST_S = 4.0
STRENGTH = 1000.0  # a mean squared change of score costs this many times as much as the weights' squared length


@dataclass(frozen=True)
class Pair:
    """A recording's row, and the rows of the same sound as it was and as it might have been."""

    source: int
    plain: int
    changed: int


def plan_pairs(
    keys: Sequence[str], seconds: Sequence[float], wanted: int, first_row: int
) -> tuple[list[Pair], list[AugmentedExample]]:
    """Chosen by content alone, so that the cache serves. The examples are to take the rows from `first_row` on."""
    order = np.argsort(keys, kind="stable").tolist()
    turns = [(source, number) for number in range(MOST_PER_RECORDING) for source in order][:wanted]
    pairs = []
    examples: list[AugmentedExample] = []
    plain_rows = {source: source for source in order if seconds[source] <= LONGEST_S}
    for source, number in turns:
        if source not in plain_rows:  # an excerpt shows the change as well as the whole
            plain_rows[source] = first_row + len(examples)
            examples.append(AugmentedExample(source, f"{keys[source]}-opening", opening_s=LONGEST_S))
        pairs.append(Pair(source, plain_rows[source], first_row + len(examples)))
        key = f"{keys[source]}-{ELSEWHERE}{number}"
        examples.append(AugmentedExample(source, key, augmentations=(ELSEWHERE,), opening_s=LONGEST_S))
    return pairs, examples


@dataclass(frozen=True, eq=False)
class Nuisance:
    """The `directions` in which conditions move the features, and the share of each that is taken away.

    Ridge regression on the damped features equals that on the plain ones with the pairs' penalty added.
    """

    directions: Array
    damping: Array

    @classmethod
    def of(cls, differences: Array) -> Self:
        scaled = differences / np.sqrt(np.float32(max(1, len(differences))))
        energy, mixtures = np.linalg.eigh((scaled @ scaled.T).astype(float))
        matters = STRENGTH * energy > 1e-3
        directions = (mixtures[:, matters] / np.sqrt(energy[matters])).T.astype(np.float32) @ scaled
        return cls(directions, (1 - 1 / np.sqrt(1 + STRENGTH * energy[matters])).astype(np.float32))

    def damped(self, rows: Array) -> Array:
        """Of features; or of the weights that were fitted to damped features, for use on plain ones."""
        return np.asarray(rows - (rows @ self.directions.T * self.damping) @ self.directions)


def damped_kernel(products: Array, rows: int) -> tuple[Array, Array]:
    """As `Nuisance` does it, from the products of so many rows of features and then the pairs' differences.

    Gives the damped rows' products, and how much of each difference the damping takes from each row's part in the
    weights. This is Woodbury's identity, and needs no pass over the features.
    """
    among_pairs = products[rows:, rows:].astype(float)
    with_pairs = products[rows:, :rows].astype(float)
    among_pairs[np.diag_indices_from(among_pairs)] += len(among_pairs) / STRENGTH
    taken = np.linalg.solve(among_pairs, with_pairs)
    return products[:rows, :rows] - with_pairs.T @ taken, taken
