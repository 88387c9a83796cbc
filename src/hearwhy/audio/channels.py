"""From several channels to the one that holds the voice."""

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.errors import UnusableAudio

DEAD_BELOW_DB = 30.0
ALIKE_CORRELATION = 0.75
FRAME = 512
MOST_FRAMES = 2000


class UnlikeChannels(UnusableAudio):
    code = "channels"


class NoSuchChannel(UnlikeChannels):
    pass


def pick_channel(samples: Array, channel: int | None) -> Array:
    """Keep only the named channel of (samples, channels), or all when none is named."""
    if channel is None:
        return samples
    if not 1 <= channel <= samples.shape[1]:
        raise NoSuchChannel(f"channel {channel} was asked for, but it has {samples.shape[1]} (they count from 1)")
    return samples[:, channel - 1 : channel]


def voice_channel(samples: Array) -> int:
    """The index of the first live channel, if all live channels hold the same sound.

    Channels are never averaged: an inverted one would cancel the voice, and a delayed one would colour it.
    """
    if samples.shape[1] == 1:
        return 0
    levels = np.array([channel.std() for channel in samples.T])
    first, *others = np.flatnonzero(levels >= levels.max() * 10 ** (-DEAD_BELOW_DB / 20)).tolist()
    if not all(_alike(samples[:, first], samples[:, other]) for other in others):
        raise UnlikeChannels(
            f"its {samples.shape[1]} channels hold different signals, such as a voice and an EGG; "
            "name the voice with a `channel` column or --channel (1 is the first)"
        )
    return int(first)


def _alike(first: Array, second: Array) -> bool:
    """Compares magnitude spectrograms, which ignore polarity and the delay between two microphones."""
    size = min(FRAME, len(first))
    count = len(first) // size
    spectra = []
    for channel in (first, second):
        frames = channel[: count * size].reshape(count, size)[:: max(1, count // MOST_FRAMES)]
        # Differencing lifts the formants above the fundamental, which an EGG shares with the voice.
        spectrum = np.abs(np.fft.rfft(np.diff(frames, prepend=frames[:, :1]) * np.hanning(size))).ravel()
        spectra.append(spectrum - spectrum.mean())
    return bool(spectra[0] @ spectra[1] >= ALIKE_CORRELATION * np.linalg.norm(spectra[0]) * np.linalg.norm(spectra[1]))
