"""Altered copies of recordings, to train on. A copy is used only in the folds that train on its source."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hearwhy.audio.activity import speech_only
from hearwhy.audio.augment import AUGMENTATIONS
from hearwhy.core.audio import Audio
from hearwhy.core.view import View, Views
from hearwhy.model.masking import Cells, removed

FADED_COPIES = 96
WHOLLY_ABSENT = 3
FADED_CELL_S = (0.05, 0.1, 0.2)


@dataclass(frozen=True)
class Copy:
    """A recording with `changes` made to its sound, or with only the share `kept` of its view left.

    Faded copies are taught that share of their label. The model thereby learns that absence is evidence for nothing,
    which is what makes it fair to explain it by taking things away. `key` names the content and seeds its randomness.
    """

    source: int
    key: str
    kept: float = 1.0
    changes: tuple[str, ...] = ()

    def windows(self, speech: Audio, view: Callable[[Audio], Iterator[Views]]) -> Iterable[Views]:
        random = _random(self.key)
        if self.kept < 1:
            views = next(view(speech))
            return [{name: _faded(each, self.kept, random) for name, each in views.items()}]
        made = random.random(len(self.changes)) < 0.5
        made[random.integers(len(made))] = True
        for name in np.array(self.changes)[made]:
            speech = AUGMENTATIONS[name](speech, random)
        return view(speech_only(speech))


def plan_copies(keys: Sequence[str], *, changes: Sequence[str], per_recording: int, fade: bool = True) -> list[Copy]:
    """Chosen by the recordings' content alone, so that neither labels, seed nor order matter, and the cache serves."""
    faded = []
    for rank, source in enumerate(np.argsort(keys, kind="stable")[: FADED_COPIES * fade]):
        kept = 0.0 if rank < WHOLLY_ABSENT else round(_random(keys[source]).uniform(0, 0.99), 2)
        faded.append(Copy(int(source), f"{keys[source]}-kept{kept}", kept=kept))
    return faded + [
        Copy(source, f"{key}-{'+'.join(changes)}-{number}", changes=tuple(changes))
        for source, key in enumerate(keys)
        for number in range(per_recording if changes else 0)
    ]


def _random(key: str) -> np.random.Generator:
    return np.random.default_rng(list(hashlib.sha256(key.encode()).digest()))


def _faded(view: View, kept: float, random: np.random.Generator) -> View:
    """Turned down as a whole, as on the path of integrated gradients, or with cells cut out, as in occlusion."""
    cells = Cells.over(view, seconds=random.choice(FADED_CELL_S))
    mask = np.full(cells.shape, 1 - kept) if random.random() < 0.4 else random.random(cells.shape) >= kept
    return replace(view, values=removed(view, cells.spread(mask)))
