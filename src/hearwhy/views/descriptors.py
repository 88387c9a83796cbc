"""The frame features of Ranjith and Chandrasekar (2023, eq. 3-6), each on a scale of about one."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from hearwhy.core.audio import Array, Audio
from hearwhy.core.stft import HOP, RATE, SIZE
from hearwhy.core.view import View
from hearwhy.views.cepstral import mfcc
from hearwhy.views.musical import chroma
from hearwhy.views.spectrogram import power_spectrum, with_other_rows

SUB_BAND_EDGES_HZ = (0, 400, 800, 1200, 1800, 2600, 3600, 5200, 8000)
ROLL_OFF = 0.85
MFCC_SCALE = 60.0
VOICING_SIZE = 640
PITCH_HZ = (60, 500)
VOICED_FROM = 0.5
VOICING_SOFTNESS = 0.08


def descriptors(audio: Audio, *, top_hz: float = RATE / 2) -> View:
    """Rows: zero crossings for each sample; centroid and roll-off over 8 kHz; 20 MFCCs; 12 chroma; voicing."""
    return _descriptors(audio, top_hz, (0, RATE // 2))


def band_descriptors(audio: Audio, *, top_hz: float = RATE / 2) -> View:
    """The same with a centroid for each sub-band, as eq. 4 has it: 0 at the band's low edge, and 1 at its high one."""
    return _descriptors(audio, top_hz, SUB_BAND_EDGES_HZ)


def _descriptors(audio: Audio, top_hz: float, edges_hz: Sequence[int]) -> View:
    power = power_spectrum(audio)
    cepstrum = mfcc(audio, top_hz=top_hz)
    place = np.linspace(0, 1, len(power))[:, None]
    power = power * (place * RATE / 2 <= top_hz)
    total = power.sum(axis=0).clip(min=1e-10)
    spectral = [
        np.diff(_frames(audio, SIZE) >= 0).mean(axis=1),
        *(_centroid(power, low, high) for low, high in pairwise(edges_hz)),
        place[(power.cumsum(axis=0) >= ROLL_OFF * total).argmax(axis=0), 0],
    ]
    rows = [
        *spectral,
        cepstrum.values / MFCC_SCALE,
        chroma(audio, top_hz=top_hz).values,
        _voicing(_frames(audio, VOICING_SIZE)),
    ]
    absent = [np.zeros((len(spectral), 1)), cepstrum.absent / MFCC_SCALE, np.zeros((13, 1))]
    return with_other_rows(np.vstack(rows), "feature", audio, np.vstack(absent, dtype=np.float32))


def _centroid(power: Array, low_hz: int, high_hz: int) -> Array:
    """Eq. 4. A bin on an edge belongs to the band above it, and the last to the top band."""
    hertz = np.linspace(0, RATE / 2, len(power))
    inside = (hertz >= low_hz) & ((hertz < high_hz) | (high_hz == RATE / 2))
    place = (hertz[inside, None] - low_hz) / (high_hz - low_hz)
    return np.asarray((place * power[inside]).sum(axis=0) / power[inside].sum(axis=0).clip(min=1e-10))


def _frames(audio: Audio, size: int) -> Array:
    return sliding_window_view(np.pad(audio.samples, size // 2), size)[::HOP]


def _autocorrelation(samples: Array) -> Array:
    return np.asarray(fft.irfft(np.abs(fft.rfft(samples, 1024)) ** 2))


def _voicing(frames: Array) -> Array:
    """A soft step over the highest autocorrelation at any pitch."""
    window = np.hanning(VOICING_SIZE).astype(np.float32)
    own = _autocorrelation(frames * window)
    of_window = _autocorrelation(window)
    lags = slice(RATE // PITCH_HZ[1], RATE // PITCH_HZ[0])
    peak = (own[:, lags] * of_window[0] / of_window[lags]).max(axis=1) / (own[:, 0] + 1e-4)
    return np.asarray(1 / (1 + np.exp((VOICED_FROM - peak) / VOICING_SOFTNESS)))
