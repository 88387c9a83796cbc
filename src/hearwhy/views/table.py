"""Every view by name."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hearwhy.core.audio import Audio
from hearwhy.core.stft import FLOOR_DB, RATE
from hearwhy.core.view import View
from hearwhy.views.cepstral import gfcc, mfcc
from hearwhy.views.descriptors import band_descriptors, descriptors
from hearwhy.views.fbank import fbank
from hearwhy.views.mel import mel
from hearwhy.views.musical import chroma, tempogram
from hearwhy.views.spectrogram import spectrogram
from hearwhy.views.waveform import waveform


@dataclass(frozen=True)
class ViewKind:
    """`make(audio, top_hz=...)` takes levelled 16 kHz audio. `span` is a picture's black and white."""

    make: Callable[..., View]
    span: tuple[float, float]

    @property
    def rows(self) -> int:
        return len(self.make(Audio(np.zeros(RATE // 10, dtype=np.float32), RATE)).values)


DECIBELS = (FLOOR_DB, FLOOR_DB + 65)
VIEWS = {
    "spectrogram": ViewKind(spectrogram, DECIBELS),
    "mel": ViewKind(mel, DECIBELS),
    "fbank": ViewKind(fbank, DECIBELS),
    "mfcc": ViewKind(mfcc, (-60, 60)),
    "gfcc": ViewKind(gfcc, (-5, 5)),
    "chroma": ViewKind(chroma, (0, 1)),
    "tempogram": ViewKind(tempogram, (0, 1)),
    "waveform": ViewKind(waveform, (0, 1)),
    "descriptors": ViewKind(descriptors, (-1, 1)),
    "band-descriptors": ViewKind(band_descriptors, (-1, 1)),
}
