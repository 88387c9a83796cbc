"""How far the speech stands over the background. Only a pause can tell: the faint part of a voice is no noise."""

import numpy as np

from hearwhy.audio.quality.voice_marks import FRAME_S, formant_outline, has_formants, has_harmonics, in_band
from hearwhy.core.audio import Array, decibels

RUMBLE_HZ = 100
DIGITAL_SILENCE_DB = 80.0  # under the loudest frame
FLOOR_WITHIN_DB = 2.0
SHORTEST_PAUSE_S = 0.2
PEAKS_WITHIN_DB = 6.0
NEAR_PEAK_S = 1.0
SAME_FORMANTS_FROM = 0.4
CLEARLY_A_PAUSE_DB = 30.0


def signal_to_noise(spectra: Array, hertz: Array) -> float | None:
    """In dB, from frames of `FRAME_S`. None where there is no pause to hear the background in."""
    levels = decibels(spectra[:, hertz > RUMBLE_HZ].sum(axis=1))
    loud = _speech_level(levels)
    band, hertz = in_band(spectra, hertz)
    # The mean of the logarithms hardly moves with a whistle or a thump, and rises with any voice.
    fullness = decibels(band).mean(axis=1)
    recorded = _recorded(levels)
    if not recorded.any():
        return None
    floor = recorded & (fullness < np.quantile(fullness[recorded], 0.05) + FLOOR_WITHIN_DB)
    if floor.sum() * FRAME_S / 2 < SHORTEST_PAUSE_S:
        return None
    # The hum of a closed mouth is as thin as a pause, but the background is never louder than the quietest moments.
    background = min(np.median(levels[floor]), np.quantile(levels[recorded], 0.03) + FLOOR_WITHIN_DB)
    snr = float(loud - background)
    fullest = fullness >= np.quantile(fullness[recorded], 0.85)
    if snr < CLEARLY_A_PAUSE_DB and _is_the_voice(band[floor], band[fullest], hertz):
        return None
    return snr


def _speech_level(levels: Array) -> float:
    """From the first peak to the last, without the middle of a long silence, as in a search for a word."""
    peaks = np.flatnonzero(levels > levels.max() - PEAKS_WITHIN_DB)
    frames = np.arange(peaks[0], peaks[-1] + 1)
    following = np.searchsorted(peaks, frames)
    distances = np.minimum(peaks[following] - frames, np.abs(frames - peaks[following - 1]))
    return float(np.quantile(levels[frames[distances * FRAME_S / 2 <= NEAR_PEAK_S]], 0.9))


def _recorded(levels: Array) -> Array:
    """Silence that an editor put in says nothing of the room, nor do the frames that reach into it."""
    silent = levels < levels.max() - DIGITAL_SILENCE_DB
    return np.convolve(silent, np.ones(5))[2:-2] == 0


def _is_the_voice(faint: Array, full: Array, hertz: Array) -> bool:
    if has_harmonics(faint, hertz):
        return True
    outline = formant_outline(faint, hertz)
    return has_formants(outline) and np.corrcoef(outline, formant_outline(full, hertz))[0, 1] >= SAME_FORMANTS_FROM
