"""Speech rate and pauses in running speech."""

import math

import numpy as np

from hearwhy.audio.endpoints import runs
from hearwhy.core.audio import Audio
from hearwhy.measures.envelope import RANGE_DB, STEP_S, Envelope
from hearwhy.measures.readings import Readings
from hearwhy.measures.syllables import count_nuclei

PAUSE_S = 0.25
PAUSE_BELOW_DB, LEAST_BELOW_DB = 25.0, 12.0
ABOVE_BACKGROUND_DB = 7.0


def add_timing(readings: Readings, speech: Audio, method: int) -> None:
    envelope = Envelope.of(speech)
    loud = np.quantile(envelope.levels, 0.99)
    threshold = loud - PAUSE_BELOW_DB
    if method > 1:  # in a quiet voice or a noisy room, the background itself is louder than that
        background = np.quantile(envelope.levels[envelope.levels > -RANGE_DB], 0.05) if loud > -RANGE_DB else loud
        threshold = np.clip(background + ABOVE_BACKGROUND_DB, threshold, loud - LEAST_BELOW_DB)
    sounding = runs(envelope.levels > threshold) * STEP_S
    gaps = sounding[1:, 0] - sounding[:-1, 1]
    pauses = gaps[gaps >= PAUSE_S]
    syllables = count_nuclei(envelope) or math.nan
    rates = {
        "speech_rate_per_s": syllables / speech.duration,
        "articulation_rate_per_s": syllables / (speech.duration - pauses.sum()),
    }
    readings.add(rates, "no syllable was found")
    readings.add({"pauses": len(pauses), "pause_pct": 100 * pauses.sum() / speech.duration})
    readings.add({"pause_mean_s": pauses.mean() if len(pauses) else math.nan}, "there is no pause")
