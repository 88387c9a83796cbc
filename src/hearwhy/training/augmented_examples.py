"""Altered recordings, to train on. An augmented example is used only in the folds that train on its source."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from hearwhy.audio.augment import add_real_noise
from hearwhy.audio.conditions import DISTANT
from hearwhy.audio.decode import read_audio
from hearwhy.audio.endpoints import speech_only
from hearwhy.core.audio import Audio
from hearwhy.core.stft import RATE
from hearwhy.core.view import View, Views
from hearwhy.model.masking import Cells, removed
from hearwhy.training.augmentations import AUGMENTATION_NAMES, REAL_NOISE, SOUND_AUGMENTATIONS, VIEW_AUGMENTATIONS

FADED_EXAMPLES = 96
WHOLLY_ABSENT = 3
FADED_CELL_S = (0.05, 0.1, 0.2)
NOISE_SNR_DB = (5, 25)
LONGEST_NOISE_S = 120


@dataclass(frozen=True)
class AugmentedExample:
    """A recording with `augmentations` applied to it, or with only the share `kept` of its view left.

    Faded examples are taught that share of their label. The model thereby learns that absence is evidence for nothing,
    which is what makes it fair to explain it by taking things away. `key` names the content and seeds its randomness.
    With `opening_s`, it is made of so much of the recording's start.
    """

    source: int
    key: str
    kept: float = 1.0
    augmentations: tuple[str, ...] = ()
    noise: Path | None = None
    opening_s: float | None = None

    def sound(self, speech: Audio) -> Audio:
        random = _random(self.key)
        if self.opening_s:
            speech = speech.crop(speech.offset, speech.offset + self.opening_s)
        augmentations = [name for name in self.augmentations if name not in VIEW_AUGMENTATIONS]
        for name in augmentations:
            if name == REAL_NOISE and self.noise:
                speech = add_real_noise(speech, random, read_noise(self.noise), snr_db=random.uniform(*NOISE_SNR_DB))
            else:
                speech = SOUND_AUGMENTATIONS[name](speech, random)
        return speech_only(speech) if augmentations else speech

    def windows(self, sound: Audio, view: Callable[[Audio], Iterator[Views]]) -> Iterable[Views]:
        """`sound` is this example's own."""
        random = _random(self.key)
        if self.kept < 1:
            first_window = next(view(sound))
            return [{name: _faded(each, self.kept, random) for name, each in first_window.items()}]
        return (self._varied(views, random) for views in view(sound))

    def _varied(self, views: Views, random: np.random.Generator) -> Views:
        name, view = next(iter(views.items()))
        arrays = {name: view.values, **view.companions}
        for augmentation in self.augmentations:
            if augmentation in VIEW_AUGMENTATIONS:
                arrays = dict(VIEW_AUGMENTATIONS[augmentation](arrays, name, view.absent, random))
        values = arrays.pop(name)
        return {**views, name: replace(view, values=values, companions=arrays)}


def plan_augmented(
    keys: Sequence[str],
    *,
    augmentations: Sequence[str],
    per_recording: int,
    noises: Sequence[Path] = (),
    fade: bool = True,
) -> list[AugmentedExample]:
    """Chosen by the recordings' content alone, so that neither labels, seed nor order matter, and the cache serves.

    An example has each augmentation with a chance of a half, and one at least. A distant microphone hides the other
    changes, so it gets an example of its own.
    """
    augmented = _plan_faded(keys) if fade else []
    if DISTANT in augmentations:
        augmented += [AugmentedExample(at, f"{key}-{DISTANT}", augmentations=(DISTANT,)) for at, key in enumerate(keys)]
    augmentations = [name for name in AUGMENTATION_NAMES if name in augmentations and name != DISTANT]
    noise_keys = [read_noise(path).content_key for path in noises]
    if not augmentations:
        return augmented
    for source, key in enumerate(keys):
        for number in range(per_recording):
            random = _random(f"{key}-{number}")
            applied = random.random(len(augmentations)) < 0.5
            noise_index = int(random.integers(len(noises) or 1))
            applied[random.integers(len(applied))] = True
            names = tuple(name for name, is_applied in zip(augmentations, applied, strict=True) if is_applied)
            noise = noises[noise_index] if noises else None
            noise_key = noise_keys[noise_index] if REAL_NOISE in names else ""
            digest = hashlib.sha256(repr((names, noise_key)).encode()).hexdigest()
            own_key = f"{key}-{number}-{digest[:12]}"
            augmented.append(AugmentedExample(source, own_key, augmentations=names, noise=noise))
    return augmented


def _plan_faded(keys: Sequence[str]) -> list[AugmentedExample]:
    faded = []
    sources = np.argsort(keys, kind="stable")[:FADED_EXAMPLES].tolist()
    for rank, source in enumerate(sources):
        kept = 0.0 if rank < WHOLLY_ABSENT else round(_random(keys[source]).uniform(0, 0.99), 2)
        faded.append(AugmentedExample(source, f"{keys[source]}-kept{kept}", kept=kept))
    return faded


@lru_cache(maxsize=64)
def read_noise(path: Path) -> Audio:
    noise = read_audio(path, rate=RATE)
    return noise.with_samples(noise.samples[: LONGEST_NOISE_S * RATE].copy())


def augmented_sound(pair: tuple[AugmentedExample, Audio]) -> Audio:
    example, speech = pair
    return example.sound(speech)


def _random(key: str) -> np.random.Generator:
    return np.random.default_rng(list(hashlib.sha256(key.encode()).digest()))


def _faded(view: View, kept: float, random: np.random.Generator) -> View:
    """Turned down as a whole, as on the path of integrated gradients, or with cells cut out, as in occlusion."""
    cells = Cells.over(view, seconds=random.choice(FADED_CELL_S))
    as_a_whole = random.random() < 0.4
    mask = np.full(cells.shape, 1 - kept) if as_a_whole else random.random(cells.shape) >= kept
    return replace(view, values=removed(view, cells.spread(mask)))
