"""The traits. To add one, write its measure and its edit, and enter them here."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hearwhy.core.audio import Array, Audio
from hearwhy.traits import intonation, phonation, resonance, surroundings, timbre, timing
from hearwhy.traits.analysis import Analysis
from hearwhy.traits.terms import OPENING_S

SHORTEST_S = 0.25


@dataclass(frozen=True)
class Trait:
    """More of the measure is more of the trait. Its *position* is the measure, or its logarithm if that `is_ratio`.

    An edit moves the position by about its amount. `step` is a change that is plainly heard, and `reach` the largest
    that still sounds like the same person.
    """

    measure_name: str
    measure: Callable[[Analysis], float]
    edit: Callable[[Analysis, float], Audio]
    step: float
    reach: float
    is_ratio: bool = True

    def position(self, sound: Analysis) -> float:
        """NaN where it cannot be measured, and then it cannot be edited either."""
        value = self.measure(sound) if sound.audio.duration >= SHORTEST_S and sound.audio.rms else math.nan
        return math.log(value) if self.is_ratio else value

    def value(self, position: float) -> float:
        return math.exp(position) if self.is_ratio else position

    def moved(self, position: float, amount: float) -> float:
        """The value that an edit aims at."""
        return self.value(position + float(np.clip(amount, -self.reach, self.reach)))

    def edited(self, sound: Analysis, amount: float) -> Audio:
        """At the level that it had."""
        changed = self.edit(sound, self.value(float(np.clip(amount, -self.reach, self.reach))))
        return changed.with_samples(changed.samples * (sound.audio.rms / max(changed.rms, 1e-12)))


TRAITS = {
    "pitch": Trait("f0_median_hz", intonation.pitch, intonation.with_pitch, step=0.12, reach=0.5),
    "melody": Trait("f0_spread_st", intonation.melody, intonation.with_melody, step=0.5, reach=2.3),
    "rate": Trait("syllables_per_s", timing.rate, timing.with_rate, step=0.18, reach=0.7),
    "pauses": Trait("silence_pct", timing.pauses, timing.with_pauses, step=12, reach=50, is_ratio=False),
    "breathiness": Trait("nhr_db", phonation.breathiness, phonation.with_breathiness, step=4, reach=20, is_ratio=False),
    "roughness": Trait("perturbation_pct", phonation.roughness, phonation.with_roughness, step=0.6, reach=2.3),
    "tremor": Trait("tremor_st", intonation.tremor, intonation.with_tremor, step=0.6, reach=2.5),
    "brightness": Trait(
        "slope_db_per_octave", timbre.brightness, timbre.with_brightness, step=1.5, reach=6, is_ratio=False
    ),
    "dynamics": Trait("level_range_db", timbre.dynamics, timbre.with_dynamics, step=0.3, reach=1.2),
    "resonance": Trait("formant_scale", resonance.resonance, resonance.with_resonance, step=0.07, reach=0.25),
    "background": Trait(
        "noise_floor_db", surroundings.background, surroundings.with_background, step=6, reach=30, is_ratio=False
    ),
    "room": Trait("decay_s", surroundings.room, surroundings.with_room, step=0.3, reach=1.2),
}
STEPS = np.array([each.step for each in TRAITS.values()])
REACHES = np.array([each.reach for each in TRAITS.values()])


def opening(speech: Audio) -> Audio:
    return speech.crop(speech.offset, speech.offset + OPENING_S)


def positions(sound: Analysis) -> Array:
    return np.array([trait.position(sound) for trait in TRAITS.values()])
