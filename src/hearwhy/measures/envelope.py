"""The loudness of the vowel band over time, and its humps."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from hearwhy.audio.humps import find_humps
from hearwhy.audio.resample import resample
from hearwhy.core.audio import Array, Audio, decibels

RATE = 6000  # hiss lies above its band
STEP = 30
STEP_S = STEP / RATE
SMOOTH_STEPS = 9
EMPHASIS = 0.85  # turns down the murmur of a voiced closure, and rumble
RANGE_DB = 60.0
PERIODS_S = (0.002, 0.022)
PERIODIC_S = 0.07
ECHO_STEPS = 10
LEAST_LEFT = 0.1
FFT_SIZE = 1024
OUTLINE = np.hanning(2 * round(400 * FFT_SIZE / RATE))


@dataclass(frozen=True, eq=False)
class Envelope:
    """`levels` are dB under the loudest moment, every 5 ms, with silence put before and after."""

    audio: Audio
    levels: Array

    @classmethod
    def of(cls, audio: Audio, decay_s: float = 0.0) -> Self:
        """With `decay_s`, less the echo of a room in which sound takes so long to fall by 60 dB."""
        margin = 2 * SMOOTH_STEPS * STEP
        band = resample(audio.with_samples(audio.samples - audio.samples.mean()), RATE)
        samples = np.pad(band.samples, (margin, margin + -len(band.samples) % STEP))
        blocks = (samples - EMPHASIS * np.roll(samples, 1)).reshape(-1, STEP)
        power = np.convolve(np.einsum("ij,ij->i", blocks, blocks), np.hanning(SMOOTH_STEPS + 2), "same")
        if decay_s:
            echo = np.roll(power, ECHO_STEPS) * 10 ** (-6 * ECHO_STEPS * STEP_S / decay_s)
            power = np.maximum(power - echo, LEAST_LEFT * power)
        levels = (decibels(power) - decibels(power.max())).clip(min=-RANGE_DB)
        if not power.any():  # silence has no loudest moment
            levels[:] = -RANGE_DB
        return cls(Audio(samples, RATE, audio.offset - margin / RATE), levels)

    def second(self, step: float) -> float:
        return self.audio.offset + (step + 0.5) * STEP_S

    def humps(self, prominence_db: float) -> list[int]:
        """The peaks that the level falls at least this far from, on both sides."""
        return find_humps(self.levels, prominence_db, -RANGE_DB)

    def periodicity(self, step: int) -> float:
        """Near 1 for a clear vowel, and under 0.4 for a breath."""
        half = round(PERIODIC_S * RATE / 2)
        part = self.audio.samples[max(0, step * STEP - half) : step * STEP + half]
        taper, window = _taper(len(part))
        # A flattened spectrum keeps a breath's resonances from passing for a pitch.
        power = np.abs(np.fft.rfft(part * taper, FFT_SIZE)) ** 2
        outline = np.convolve(power, OUTLINE, "same")
        correlation = np.fft.irfft(power / np.sqrt(outline + 1e-30))
        shortest, longest = PERIODS_S
        lags = slice(round(shortest * RATE), round(longest * RATE))
        return float(np.max(correlation[lags] / np.sqrt(window[lags] / window[0])) / (correlation[0] + 1e-30))


@lru_cache(maxsize=8)
def _taper(length: int) -> tuple[Array, Array]:
    """A Hann window, and its own autocorrelation."""
    taper = np.hanning(length)
    return taper, np.fft.irfft(np.abs(np.fft.rfft(taper, FFT_SIZE)) ** 2)
