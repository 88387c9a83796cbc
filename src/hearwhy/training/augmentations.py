"""What a recipe's `[augmentation]` can name. The augmentations here act on a view; the rest act on the sound."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from hearwhy.audio.augment import AUGMENTATIONS
from hearwhy.audio.conditions import DISTANT, ELSEWHERE, across_a_room, recorded_elsewhere
from hearwhy.audio.pauses import with_other_pauses
from hearwhy.core.audio import Array

Random = np.random.Generator
Arrays = Mapping[str, Array]
ViewAugmentation = Callable[[Arrays, str, Array, Random], Arrays]
REAL_NOISE = "real-noise"
MOST_SHIFT = 0.1
MOST_SHIFT_FRAMES = 20
MASKS = 2
WIDEST_MASK = 0.12
WIDEST_MASK_FRAMES = 30


def shift_time(arrays: Arrays, view: str, absent: Array, random: Random) -> Arrays:
    """Silence moves in at one end, and as much of the sound is lost at the other."""
    frames = arrays[view].shape[-1]
    reach = min(int(MOST_SHIFT * frames), MOST_SHIFT_FRAMES)
    shift = int(random.integers(-reach, reach + 1))
    moved = {name: np.roll(each, shift, axis=-1) if each.shape[-1] == frames else each for name, each in arrays.items()}
    wrapped = np.s_[:shift] if shift >= 0 else np.s_[shift:]
    moved[view][..., wrapped] = absent
    return moved


def spec_augment(arrays: Arrays, view: str, absent: Array, random: Random) -> Arrays:
    """SpecAugment (Park et al. 2019): some bands and some moments are absent."""
    values = arrays[view].copy()
    rows, frames = values.shape
    absent = np.broadcast_to(absent, values.shape)
    for _ in range(MASKS):
        band = _random_span(rows, WIDEST_MASK * rows, random)
        values[band, :] = absent[band, :]
        moment = _random_span(frames, min(WIDEST_MASK * frames, WIDEST_MASK_FRAMES), random)
        values[:, moment] = absent[:, moment]
    return {**arrays, view: values}


def _random_span(size: int, widest: float, random: Random) -> slice:
    width = int(random.uniform(0, widest))
    first = int(random.integers(size - width + 1))
    return slice(first, first + width)


VIEW_AUGMENTATIONS: dict[str, ViewAugmentation] = {"time-shift": shift_time, "spec-augment": spec_augment}
SOUND_AUGMENTATIONS = {
    "pauses": with_other_pauses,
    **AUGMENTATIONS,
    DISTANT: across_a_room,
    ELSEWHERE: recorded_elsewhere,
}
AUGMENTATION_NAMES = (*SOUND_AUGMENTATIONS, REAL_NOISE, *VIEW_AUGMENTATIONS)  # in the order in which they are made
MOVE_IN_TIME = frozenset({"time-stretch", "time-shift"})


def vary(arrays: Arrays, random: Random, *, view: str, absent: Array, augmentations: Sequence[str]) -> Arrays:
    """Each augmentation is applied every second time."""
    for name in augmentations:
        if random.random() < 0.5:
            arrays = VIEW_AUGMENTATIONS[name](arrays, view, absent, random)
    return arrays
