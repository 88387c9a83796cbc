"""The short-time spectrum in dB, and the way back from it to sound."""

from dataclasses import replace

import numpy as np
import torch

from hearwhy.core.audio import Array, Audio
from hearwhy.core.stft import FLOOR_DB, HOP, SIZE
from hearwhy.core.view import Axis, View


def spectrogram(audio: Audio, *, top_hz: float = np.inf, phase: bool = False) -> View:
    """Power over a constant floor, which hides what a recorder adds far below the voice and is what absence looks like.

    Frame n is centred on sample n * HOP.
    """
    hertz = np.fft.rfftfreq(SIZE, 1 / audio.rate)
    view = in_decibels(power_spectrum(audio), Axis(hertz, "Hz"), audio, hertz <= min(top_hz, audio.nyquist))
    return replace(view, companions={"phase": _transform(audio).angle().numpy()}) if phase else view


def power_spectrum(audio: Audio, size: int = SIZE) -> Array:
    spectrum = _transform(audio, size)
    return (spectrum.real.square() + spectrum.imag.square()).numpy()


def frame_axis(audio: Audio, frames: int) -> Axis:
    return Axis(audio.offset + np.arange(frames) * HOP / audio.rate, "s")


def in_decibels(power: Array, rows: Axis, audio: Audio, present: Array) -> View:
    floored = torch.from_numpy(power * present[:, None] + np.float32(10 ** (FLOOR_DB / 10)))
    return View(
        values=10 * floored.log10_().numpy(),  # NumPy's own is five times slower without AVX-512
        axes=(rows, frame_axis(audio, power.shape[1])),
        absent=np.full((1, 1), FLOOR_DB, dtype=np.float32),
        present=present[:, None],
    )


def with_other_rows(values: Array, unit: str, audio: Audio, absent: Array | None = None) -> View:
    """A view on the spectrogram's frames whose rows are not hertz. Absence is 0 unless given."""
    axes = Axis(np.arange(len(values)), unit), frame_axis(audio, values.shape[1])
    absent = np.zeros((1, 1), dtype=np.float32) if absent is None else absent
    return View(np.ascontiguousarray(values, dtype=np.float32), axes, absent, np.ones((len(values), 1), dtype=bool))


def filtered(audio: Audio, gains: Array) -> Audio:
    """The sound with each cell of its spectrogram scaled by a gain."""
    spectrum = _transform(audio) * torch.from_numpy(gains.astype(np.float32))
    samples = torch.istft(spectrum, SIZE, HOP, window=torch.hann_window(SIZE), length=len(audio.samples))
    return audio.with_samples(samples.numpy())


def _transform(audio: Audio, size: int = SIZE) -> torch.Tensor:
    samples = torch.tensor(audio.samples, dtype=torch.float32)
    return torch.stft(samples, size, HOP, window=torch.hann_window(size), pad_mode="constant", return_complex=True)
