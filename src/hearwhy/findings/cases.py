"""Two models compared recording by recording, in the AST paper's four cases."""

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.findings.records import Record
from hearwhy.training.validation import Design

CASES = {"O": (True, True), "X": (False, False), "A": (True, False), "B": (False, True)}  # which of the two is right
EXAMPLES = 2


class CaseCounts(Record, frozen=True):
    """O: both are right. X: neither. A: only `first`. B: only `second`."""

    first: str
    second: str
    recordings: dict[str, int]


def cases(design: Design, first: Array, second: Array) -> Array:
    """Each recording's letter, from two sets of predicted classes."""
    letters = {rights: letter for letter, rights in CASES.items()}
    return np.array(
        [
            letters[pair]
            for pair in zip((first == design.truth).tolist(), (second == design.truth).tolist(), strict=True)
        ]
    )


def case_examples(design: Design, letters: Array) -> list[int]:
    """A few of each case, the disagreements first."""
    order = np.random.default_rng(design.seed).permutation(len(letters))
    return [int(row) for letter in "BAOX" for row in order[letters[order] == letter][:EXAMPLES]]
