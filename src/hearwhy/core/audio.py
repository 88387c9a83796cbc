"""Mono samples that know their rate and their place in the source file."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Audio:
    """Float samples with full scale at 1. `offset` is the second of the source file at which they start."""

    samples: Array
    rate: int
    offset: float = 0.0
    source_rate: int | None = None

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    @property
    def end(self) -> float:
        return self.offset + self.duration

    @property
    def nyquist(self) -> float:
        """The highest frequency the source could hold, whatever it has been resampled to since."""
        return min(self.rate, self.source_rate or self.rate) / 2

    @property
    def rms(self) -> float:
        return float(np.std(self.samples))

    @property
    def content_key(self) -> str:
        """Equal for equal sound, whatever its file is called."""
        return f"{hashlib.sha256(np.ascontiguousarray(self.samples).data).hexdigest()[:40]}-{self.nyquist:.0f}"

    def with_samples(self, samples: Array) -> Self:
        return replace(self, samples=np.asarray(samples, dtype=np.float32))

    def cut(self, first: int, last: int) -> Self:
        """The samples from index `first` up to `last`."""
        return replace(self, samples=self.samples[first:last], offset=self.offset + first / self.rate)

    def crop(self, start: float, end: float) -> Self:
        """The stretch between two times, given in the source file's seconds."""
        first, last = (max(0, round((time - self.offset) * self.rate)) for time in (start, end))
        return self.cut(first, last)


def decibels(power: Array | float) -> Array:
    """Power in dB, finite for silence."""
    return np.asarray(10 * np.log10(np.maximum(power, 1e-20)))


def amplitude(level_db: Array) -> Array:
    """The gain of so many dB. In single precision, which is much quicker."""
    return np.asarray(np.exp(level_db * (np.log(10) / 20), dtype=np.float32))
