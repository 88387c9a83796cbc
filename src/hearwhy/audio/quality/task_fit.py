"""Whether a sound is of the kind that its task asks for: a held vowel, repeated syllables or connected speech.

A take is called wrong only if it is clearly of another kind. A voice that breaks, or a train that stumbles, lies
between the kinds, and keeps its task.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hearwhy.audio.endpoints import runs
from hearwhy.audio.humps import find_humps
from hearwhy.audio.spectrum import band_powers, frame_spectra
from hearwhy.core.audio import Array, Audio, decibels

FRAME_S = 0.032
STEP_S = FRAME_S / 2
JUDGED_S = 60.0
BAND_EDGES_HZ = (200, 350, 500, 650, 800, 1000, 1200, 1400, 1650, 1900, 2200, 2500, 2900, 3400)
PROMINENCE_DB = 6.0
HUMPS_WITHIN_DB, ACTIVE_WITHIN_DB, FLOOR_DB = 15.0, 12.0, 30.0
HUMP_TOP_DB, SOUNDING_WITHIN_DB = 8.0, 18.0
MODULATION_STEPS = 4
SHAPE_RANGE_DB = 35.0
NEIGHBOURS = 4  # pa-ta-ka comes round in three syllables, and a burst can add a hump
CYCLES_S, STEADY_PACE_S = (0.11, 1.5), 2.5

HELD_BELOW_DB, MODULATED_FROM_DB = 4.2, 5.0
HELD_FROM_S, SYLLABLES_BELOW_S = 0.3, 0.5
SHORTEST_HELD_S = 0.8  # a drawn-out word is shorter
ALIKE_BELOW_DB, UNLIKE_FROM_DB, FEW_UNLIKE_FROM_DB = 2.4, 3.2, 4.5
ACYCLIC_BELOW, CYCLIC_FROM = 0.3, 0.42
BROKEN_VOWEL_SOUNDS = 0.65
TRAIN_SHARE, TRAIN_ALIKE_DB, EVEN_WITHIN = 0.4, 3.0, 1.3
FEWEST_SYLLABLES, FEWEST_REPEATS = 3, 4


@dataclass(frozen=True)
class Pattern:
    """How a sound goes on in time.

    `modulation_db` is the mean change of level in 64 ms. `humps` counts the rises of level, which usually last
    `hump_s`. `unlikeness_db` is how far a hump's spectrum usually lies from the most similar of the next few.
    `recurrence`, from 0 to 1, is how well the sound matches itself one cycle later. `sounding` is the share of
    the time that it is near its full level, and `in_train` the share that the longest even row of like humps takes.
    """

    seconds: float
    modulation_db: float
    humps: int
    hump_s: float
    unlikeness_db: float
    recurrence: float
    sounding: float
    in_train: float

    @classmethod
    def of(cls, speech: Audio) -> Self:
        bands = band_frames(speech.cut(0, round(JUDGED_S * speech.rate)))
        levels = decibels(bands[:, 1:].sum(axis=1))  # the lowest band hums on through a closure
        levels = (levels - np.quantile(levels, 0.95)).clip(min=-FLOOR_DB)
        peaks = [peak for peak in find_humps(levels, PROMINENCE_DB, -FLOOR_DB) if levels[peak] > -HUMPS_WITHIN_DB]
        valleys = [first + int(levels[first:second].argmin()) for first, second in pairwise(peaks)]
        widths = [np.count_nonzero(each > each.max() - HUMP_TOP_DB) for each in np.split(levels, valleys)]
        humps = np.add.reduceat(bands, [0, *valleys])
        return cls(
            seconds=speech.duration,
            modulation_db=_modulation(levels),
            humps=len(widths),
            hump_s=STEP_S * float(np.average(widths, weights=widths)),
            unlikeness_db=_unlikeness(humps),
            recurrence=_recurrence(bands),
            sounding=float(np.mean(levels > -SOUNDING_WITHIN_DB)),
            in_train=_longest_train(peaks, humps) / len(levels),
        )

    @property
    def is_held(self) -> bool:
        is_level = self.modulation_db < HELD_BELOW_DB and self.hump_s >= HELD_FROM_S
        return is_level and self.seconds >= SHORTEST_HELD_S

    @property
    def has_syllables(self) -> bool:
        is_modulated = self.modulation_db >= MODULATED_FROM_DB and self.hump_s < SYLLABLES_BELOW_S
        return is_modulated and self.humps >= FEWEST_SYLLABLES

    @property
    def is_repeated(self) -> bool:
        repeats = self.unlikeness_db < ALIKE_BELOW_DB or self.recurrence >= CYCLIC_FROM
        return self.has_syllables and self.humps >= FEWEST_REPEATS and repeats

    @property
    def may_be_broken_vowel(self) -> bool:
        """Tremor and voice breaks make humps too, but leave the voice on for most of the time, and keep no beat."""
        return self.sounding >= BROKEN_VOWEL_SOUNDS and self.recurrence < CYCLIC_FROM and not self.is_connected

    @property
    def may_be_short_train(self) -> bool:
        """So few syllables can differ a good deal by chance."""
        return self.humps < FEWEST_REPEATS and self.unlikeness_db < FEW_UNLIKE_FROM_DB

    @property
    def is_connected(self) -> bool:
        return self.has_syllables and self.unlikeness_db >= UNLIKE_FROM_DB and self.recurrence < ACYCLIC_BELOW


def misfit(speech: Audio, family: str) -> str | None:
    """What the sound is, if it is clearly not of this family of tasks. Naming and cries take too many forms to tell."""
    if family not in ("vowel", "speech", "ddk"):
        return None
    pattern = Pattern.of(speech)
    if family == "ddk" and pattern.in_train >= TRAIN_SHARE and not pattern.is_held:  # with talk beside it
        return None
    if family == "vowel" and pattern.may_be_broken_vowel:
        return None
    # An echo, or a voice that runs on through its closures, levels a train out. It still has its beat.
    has_beat = family == "ddk" and pattern.recurrence >= ACYCLIC_BELOW
    if family != "vowel" and pattern.is_held and not has_beat:
        return "one held sound"
    if family != "ddk" and pattern.is_repeated:
        return "repeated syllables"
    if family != "speech" and pattern.is_connected and not pattern.may_be_short_train:
        return "connected speech"
    if family == "vowel" and pattern.has_syllables:
        return "a row of syllables"
    return None


def band_frames(audio: Audio) -> Array:
    """Power in the bands that tell vowels apart, every 16 ms."""
    return band_powers(*frame_spectra(audio, round(FRAME_S * audio.rate)), BAND_EDGES_HZ)


def spectral_shapes(powers: Array) -> Array:
    """Each row of band powers in dB, without its overall level."""
    shapes = decibels(powers)
    shapes = np.maximum(shapes, shapes.max(axis=1, keepdims=True) - SHAPE_RANGE_DB)
    return np.asarray(shapes - shapes.mean(axis=1, keepdims=True))


def _modulation(levels: Array) -> float:
    before, after = levels[:-MODULATION_STEPS], levels[MODULATION_STEPS:]
    active = np.maximum(before, after) > -ACTIVE_WITHIN_DB
    return float(np.abs(after - before)[active].mean()) if active.any() else 0.0


def _unlikeness(humps: Array) -> float:
    """From each hump's power by band."""
    if len(humps) < 2:
        return 0.0
    shapes = spectral_shapes(humps)
    groups = sliding_window_view(shapes, min(NEIGHBOURS + 1, len(shapes)), axis=0)
    distances = np.sqrt(np.square(groups[..., 1:] - groups[..., :1]).mean(axis=1))
    return float(np.median(distances.min(axis=1)))


def _longest_train(peaks: list[int], humps: Array) -> int:
    """In frames, from its first peak to its last."""
    if len(peaks) < FEWEST_REPEATS:
        return 0
    is_alike = np.sqrt(np.square(np.diff(spectral_shapes(humps), axis=0)).mean(axis=1)) < TRAIN_ALIKE_DB
    is_even = np.abs(np.diff(np.log(np.diff(peaks)))) < np.log(EVEN_WITHIN)
    rows = runs(is_even & is_alike[:-1] & is_alike[1:])
    return max(
        (peaks[last + 1] - peaks[first] for first, last in rows if last - first + 2 >= FEWEST_REPEATS), default=0
    )


def _recurrence(bands: Array) -> float:
    """Judged a few seconds at a time, since the pace drifts, and differs from trial to trial."""
    levels = decibels(bands + np.quantile(bands, 0.99) * 10 ** (-FLOOR_DB / 10))
    changes = levels[MODULATION_STEPS:] - levels[:-MODULATION_STEPS]
    shortest, longest = (round(seconds / STEP_S) for seconds in CYCLES_S)
    if len(changes) <= 2 * shortest:
        return 0.0
    found, weights = [], []
    for part in np.array_split(changes, max(1, round(len(changes) * STEP_S / STEADY_PACE_S))):
        spectrum = np.fft.rfft(part, 2 * len(part), axis=0)
        correlation = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).sum(axis=1))[: len(part)]
        found.append(correlation[shortest:longest].max() / max(correlation[0], 1e-9))
        weights.append(correlation[0] + 1e-9)
    return float(np.average(found, weights=weights))
