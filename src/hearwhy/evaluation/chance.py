"""Could guessing have scored as well?"""

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.results.records import Estimate, Notice, Record, rounded
from hearwhy.training.metrics import headline, ranks
from hearwhy.training.splits import Splits

PERMUTATIONS = 999
SIGNIFICANT = 0.05


class ChanceTest(Record, frozen=True):
    """`level` is what guessing scores. The model beats it if the test says so and its interval lies above it."""

    level: float
    p_value: float
    permutations: int
    beaten: bool

    @property
    def notices(self) -> list[Notice]:
        if self.beaten:
            return []
        why = f"permutation test, p = {self.p_value:.3f}"
        if self.p_value < SIGNIFICANT:
            why = f"its interval reaches down to {self.level:.2f}, despite the {why}"
        return [Notice(code="chance", message=f"The score is not clearly better than guessing ({why}).")]


def against_chance(splits: Splits, predicted: Array, score: Estimate) -> ChanceTest:
    """Speakers with equally many recordings swap their labels, so that one person's recordings stay alike."""
    random = np.random.default_rng(splits.seed)
    ones = np.ones((1, len(predicted)))
    sizes = np.bincount(splits.groups)[splits.groups]
    order = np.lexsort((splits.groups, sizes))
    blocks = [order[sizes[order] == size].reshape(-1, size) for size in np.unique(sizes)]
    if all(len(set(splits.truth[rows])) == 1 for block in blocks for rows in block):
        _, first, speaker = np.unique(splits.groups, return_index=True, return_inverse=True)
        # With one label a speaker, anybody can swap with anybody.
        shuffles = (random.permutation(first)[speaker] for _ in range(PERMUTATIONS))
    else:
        shuffles = (_swapped(blocks, len(predicted), random) for _ in range(PERMUTATIONS))
    observed = headline(splits.outcome, ones, splits.truth, predicted)[0]
    if splits.outcome.is_number:
        truth_ranks = ranks(ones, splits.truth)[0]
        predicted_ranks = ranks(ones, predicted)[0]
        null = [np.corrcoef(truth_ranks[rows], predicted_ranks)[0, 1] for rows in shuffles]
    else:
        null = [_uar(splits.truth[rows], predicted) for rows in shuffles]
    p_value = (1 + np.sum(np.array(null) >= observed - 1e-9)) / (PERMUTATIONS + 1)
    beaten = bool(p_value < SIGNIFICANT and score.low > splits.chance)
    return ChanceTest(level=rounded(splits.chance), p_value=rounded(p_value), permutations=PERMUTATIONS, beaten=beaten)


def _swapped(blocks: list[Array], count: int, random: np.random.Generator) -> Array:
    rows = np.empty(count, dtype=int)
    for block in blocks:
        rows[block] = random.permuted(random.permutation(block), axis=1)
    return rows


def _uar(truth: Array, predicted: Array) -> float:
    counts = np.bincount(truth)
    right = np.bincount(truth, truth == predicted)
    occurs = counts > 0
    return float(np.mean(right[occurs] / counts[occurs]))
