"""What a model predicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.errors import unknown
from hearwhy.core.text import number, spelling_key


@dataclass(frozen=True)
class Outcome:
    """Classes, ordered classes or a number.

    `positive` is the class that sensitivity and PPV are about. `controls` is that of the healthy speakers, if known.
    """

    column: str
    kind: Literal["classes", "ordered", "number"]
    classes: tuple[str, ...] = ()
    positive: str | None = None
    controls: str | None = None

    @property
    def is_number(self) -> bool:
        return self.kind == "number"

    def index(self, name: str) -> int:
        """Where a class stands among the outputs, however it is spelt."""
        found = self.find(name)
        if found is None:
            raise unknown("class", name, self.classes)
        return found

    def find(self, name: str) -> int | None:
        key = class_key(name)
        return next((index for index, known in enumerate(self.classes) if class_key(known) == key), None)

    def encode(self, labels: Sequence[str]) -> Array:
        """Class indices, or the numbers themselves."""
        if self.is_number:
            return np.array([number(label) for label in labels], dtype=float)
        indices = {label: self.index(label) for label in set(labels)}
        return np.array([indices[label] for label in labels], dtype=int)


def class_key(name: str) -> str | float:
    """Equal for all spellings of one class."""
    value = number(name)
    return spelling_key(name) if value is None else value
