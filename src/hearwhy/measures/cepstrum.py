"""Smoothed cepstral peak prominence with the AVQI's settings: Praat's figure, with all frames computed at once."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy import fft
from numpy.lib.stride_tricks import sliding_window_view

from hearwhy.core.audio import Array

RATE = 10_000
WINDOW = 1000
SIZE = 1024
HOP = 20
PRE_EMPHASIS_HZ = 50
TIME_SMOOTHING = 5  # in frames of 2 ms
QUEFRENCY_SMOOTHING = 10  # in steps of 0.1 ms
PEAK_HZ = (60, 330)
LEVEL = 1e-5  # one level for all, as far below 1 as Praat's scaling puts a recording
BLOCK = 128  # frames; more would fall out of the processor's cache


@dataclass(frozen=True, eq=False)
class Prominence:
    """For each frame, the peak's height over the trend in dB, and the pitch that it stands for."""

    heights: Array
    hertz: Array
    duration: float

    @property
    def seconds(self) -> Array:
        frames = len(self.heights)
        return self.duration / 2 + (np.arange(frames) - frames / 2) * HOP / RATE

    @property
    def cpps(self) -> float:
        return float(self.heights.mean())


def cepstral_prominence(samples: Array, duration: float) -> Prominence:
    """`samples` are at 10 kHz, and `duration`, at least 0.1 s, is the sound's before it was resampled."""
    emphasised = samples - np.exp(-2 * np.pi * PRE_EMPHASIS_HZ / RATE) * np.append(0, samples[:-1])
    count = int((duration - WINDOW / RATE) / (HOP / RATE)) + 1
    # The frames are centred in the sound.
    first = (len(samples) - WINDOW - (count - 1) * HOP) // 2
    padded = np.pad(emphasised * LEVEL / (emphasised.std() or 1), (HOP, HOP + SIZE - WINDOW))
    frames = sliding_window_view(padded, SIZE)[first + HOP :: HOP][:count]
    heights, quefrencies = np.hstack([_peaks(levels) for levels in _smoothed_levels(frames)])
    return Prominence(heights, RATE / quefrencies, duration)


def _smoothed_levels(frames: Array) -> Iterator[Array]:
    edge = np.exp(-12)
    position = (np.arange(WINDOW) - (WINDOW - 1) / 2) / (WINDOW + 1)
    gaussian = (np.exp(-48 * position**2) - edge) / (1 - edge)
    window = np.pad(gaussian, (0, SIZE - WINDOW))
    reach = TIME_SMOOTHING // 2 + 1
    for start in range(0, len(frames), BLOCK):
        first = max(0, start - reach)
        block = frames[first : start + BLOCK + reach]
        # Double precision up to the logarithm: the empty band of 8 kHz audio lies under single precision's noise.
        spectrum = fft.rfft((block - block[:, :WINDOW].mean(axis=1, keepdims=True)) * window)
        logs = np.log((spectrum.real**2 + spectrum.imag**2 + 1e-37).astype(np.float32))
        power = np.square(fft.irfft(logs.astype(np.complex64))[:, : SIZE // 2 + 1])
        in_time = _moving_mean(power, TIME_SMOOTHING)[start - first :][:BLOCK]
        smoothed = _moving_mean(in_time.T, QUEFRENCY_SMOOTHING).T
        yield 10 / math.log(10) * np.log(smoothed + 1e-36)  # `log10` is five times slower without AVX-512


def _moving_mean(values: Array, width: int) -> Array:
    """Down the rows: the mean of the line through the points, over `width` steps or up to the edge."""
    taper = (0.125, 0.875) if width % 2 else (0.5,)
    kernel = np.array([*taper, *np.ones(width - len(taper)), *taper[::-1]], dtype=np.float32)
    half = len(kernel) // 2
    padded = np.pad(values, ((half, half), (0, 0)))
    total = sum(weight * padded[shift : shift + len(values)] for shift, weight in enumerate(kernel))
    covered = np.convolve(np.ones(len(values), np.float32), kernel)[half:][: len(values)]
    return np.asarray(total / covered[:, None])


def _peaks(levels: Array) -> Array:
    """The height of each frame's peak over its trend line, and its quefrency in samples."""
    low, high = int(np.ceil(RATE / PEAK_HZ[1])), int(RATE / PEAK_HZ[0])
    before, here, after = (levels[:, low + shift : high + 1 + shift] for shift in (-1, 0, 1))
    is_peak = (here > before) & (here >= after)
    shift = np.divide((after - before) / 2, 2 * here - before - after, out=np.zeros_like(here), where=is_peak)
    tops = here + (after - before) * shift / 4
    best = tops.argmax(axis=1)
    rows = np.arange(len(levels))
    quefrency = np.clip(low + best + shift[rows, best], RATE / PEAK_HZ[1], RATE / PEAK_HZ[0])
    # The script asks for a trend from 1 ms to 0, which Praat takes to mean all quefrencies.
    slope, intercept = _theil_line(levels)
    return np.stack([tops[rows, best] - intercept - slope * quefrency, quefrency])


def _theil_line(levels: Array) -> tuple[Array, Array]:
    """Theil's incomplete method: the median slope between points that are half the range apart."""
    count = levels.shape[1]
    apart = (count + 1) // 2
    slope = _median(levels[:, apart:] - levels[:, : count - apart]) / apart
    return slope, _median(levels - slope[:, None] * np.arange(count, dtype=np.float32))


def _median(rows: Array) -> Array:
    """Sorting short rows is several times quicker than numpy.median."""
    ordered = np.sort(rows, axis=1)
    count = rows.shape[1]
    return np.asarray((ordered[:, (count - 1) // 2] + ordered[:, count // 2]) / 2)
