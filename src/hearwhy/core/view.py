"""What a network is shown of a recording, with the geometry that turns an index into seconds or hertz."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from hearwhy.core.audio import Array

ViewName = Literal[
    "spectrogram", "mel", "fbank", "mfcc", "gfcc", "chroma", "tempogram", "waveform", "descriptors", "band-descriptors"
]


@dataclass(frozen=True, eq=False)
class Axis:
    """The centre of every cell along one dimension. `unit` is "s", "Hz", or another word for rows that are neither."""

    centres: Array
    unit: str

    @property
    def edges(self) -> Array:
        """Cell boundaries, one more than there are cells."""
        centres = np.asarray(self.centres, dtype=float)
        if len(centres) == 1:
            return np.repeat(centres, 2)
        inner = (centres[1:] + centres[:-1]) / 2
        return np.concatenate([[max(0.0, 2 * centres[0] - inner[0])], inner, [2 * centres[-1] - inner[-1]]])


@dataclass(frozen=True, eq=False)
class View:
    """Unpadded values with time on the last axis.

    `absent` is what stands in for values that are taken away, and broadcasts to them. `present` is false where the
    source could hold nothing, such as bands above its Nyquist frequency. `companions` are arrays on the same time axis
    that a network needs but that are never explained, such as the phase. Values are dB where rows are hertz.
    """

    values: Array
    axes: tuple[Axis, ...]
    absent: Array
    present: Array
    companions: Mapping[str, Array] = field(default_factory=dict)

    @property
    def strength(self) -> Array:
        """How far each value is from absent."""
        return np.asarray(np.abs(self.values - self.absent) * self.present)

    @property
    def time(self) -> Axis:
        return self.axes[-1]

    @property
    def rows(self) -> Axis:
        return self.axes[0]


Views = Mapping[str, View]


def on_rows(values: Array, centres: Array, wanted: Array, *, beyond: float | None = None) -> Array:
    """Rows at `centres`, interpolated at `wanted`. Past the last cell they are `beyond`, or else the last row."""
    position = np.interp(wanted, centres, np.arange(len(centres)))
    below = position.astype(int)
    part = (position[:, None] % 1).astype(values.dtype)
    result = values[below] * (1 - part) + values[np.minimum(below + 1, len(centres) - 1)] * part
    if beyond is not None:
        result[wanted > Axis(centres, "").edges[-1]] = beyond
    return np.asarray(result)
