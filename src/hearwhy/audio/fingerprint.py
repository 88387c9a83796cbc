"""Recognising a recording again after a change of format, rate, gain or surrounding silence.

The fingerprint is the fine speckle of the whole recording's spectrum. Magnitudes ignore where in the file the sound
lies, codecs keep the speckle, and no second take of the same words repeats it.
"""

from collections.abc import Iterator

import numpy as np

from hearwhy.core.audio import Array, Audio

SPACING_HZ = 4
LOWEST_HZ = 200
SIZE = 768
NEIGHBOURS = 5
SAME_ABOVE = 0.45
BLOCK = 1024


def fingerprint(audio: Audio) -> Array:
    """A unit vector. The audio's rate must be a multiple of 4 and at least 8 kHz."""
    period = audio.rate // SPACING_HZ
    # Folding the samples onto one period reads the spectrum at exact multiples of the spacing, whatever the length.
    folded = np.pad(audio.samples, (0, -len(audio.samples) % period)).reshape(-1, period).sum(axis=0, dtype=float)
    first = LOWEST_HZ // SPACING_HZ
    level = np.log(np.abs(np.fft.rfft(folded))[first : first + SIZE + NEIGHBOURS - 1] + 1e-12)
    envelope = np.convolve(level, np.full(NEIGHBOURS, 1 / NEIGHBOURS), "valid")
    speckle = np.tanh(2 * (level[NEIGHBOURS // 2 :][:SIZE] - envelope))
    speckle -= speckle.mean()
    return (speckle / max(float(np.linalg.norm(speckle)), 1e-6)).astype(np.float32)


def matches(first: Array, second: Array) -> Iterator[tuple[int, int]]:
    """The pairs of rows that are the same recording."""
    for start in range(0, len(first), BLOCK):
        for row, column in np.argwhere(first[start : start + BLOCK] @ second.T > SAME_ABOVE):
            yield start + int(row), int(column)
