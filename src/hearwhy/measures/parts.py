"""A recording too long for Praat to hold, as the sum of its parts."""

import math
from collections.abc import Sequence

import numpy as np

from hearwhy.core.audio import Array, Audio, decibels
from hearwhy.measures import voice
from hearwhy.measures.readings import Readings

WHOLE_UP_TO_S = 1200.0
PART_S = 300.0
SUMMED = ("duration_s", "voice_breaks")
LARGEST = ("phonation_time_s", "level_max_dbfs", "level_max_rel_db")
BY_POWER = ("level_dbfs", "level_db_spl")
BY_TIME = ("cpps_db", "cpps_with_pauses_db", "level_sd_db", "level_mean_rel_db", "voiced_pct", "voice_breaks_pct")


def parts_of(speech: Audio) -> list[Audio]:
    if speech.duration <= WHOLE_UP_TO_S:
        return [speech]
    edges = np.linspace(speech.offset, speech.end, math.ceil(speech.duration / PART_S) + 1)
    return list(map(speech.crop, edges[:-1], edges[1:], strict=False))


def joined(parts: Sequence[tuple[Readings, Array]]) -> Readings:
    """From each part's readings and pitch. What is not named above is averaged by the parts' voiced time."""
    whole = Readings(missing={name: why for own, _ in parts for name, why in own.missing.items()})
    for name in dict.fromkeys(name for own, _ in parts for name in own.values):
        known = [(own.values[name], np.count_nonzero(hertz)) for own, hertz in parts if name in own.values]
        values, voiced = np.array(known).T
        if name in BY_POWER:
            whole.add({name: float(decibels(np.mean(10 ** (values / 10))))})
        elif name in SUMMED:
            whole.add({name: values.sum()})
        elif name in LARGEST:
            whole.add({name: values.max()})
        elif name in BY_TIME or not voiced.any():
            whole.add({name: np.average(values)})
        else:
            whole.add({name: np.average(values, weights=voiced)})
    for name in {name for own, _ in parts for name in own.withheld} - set(whole.values):
        whole.withheld[name] = float(np.mean([own.withheld[name] for own, _ in parts if name in own.withheld]))
    voiced_parts = [hertz[hertz > 0] for own, hertz in parts if "f0_mean_hz" in own.values]
    if voiced_parts:
        voice.add_pitch(whole, np.concatenate(voiced_parts))
        voice.add_range(whole, np.concatenate(voiced_parts))
    return whole
