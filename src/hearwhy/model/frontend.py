"""From speech to the views a network is shown. Its settings are saved with the weights."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from hearwhy.audio.activity import short_time_power
from hearwhy.core.audio import Audio
from hearwhy.core.stft import HOP, RATE, SPEECH_RMS
from hearwhy.core.view import Views
from hearwhy.views.spectrogram import spectrogram

PAUSE_BELOW = 0.05  # of the mean power


class FrontEnd(BaseModel, frozen=True, extra="forbid"):
    """Speech longer than `window_s` is split into equal windows, none of which is dropped."""

    view: Literal["spectrogram"] = "spectrogram"
    window_s: float = Field(default=10.0, ge=1, le=29)
    top_hz: float = 7200.0  # above it, resamplers and codecs differ more than voices do
    phase: bool = False

    def windows(self, speech: Audio) -> Iterator[Views]:
        """`speech` is at 16 kHz, without the silence around it. The windows' frames join up into one time axis."""
        assert speech.rate == RATE
        centre, gain = float(speech.samples.mean()), SPEECH_RMS / _active_rms(speech)
        frames = len(speech.samples) // HOP + 1
        count = math.ceil(speech.duration / self.window_s)
        for first, last in pairwise(np.linspace(0, frames, count + 1).round().astype(int)):
            part = speech.cut(first * HOP, last * HOP - 1)
            levelled = part.with_samples((part.samples - centre) * gain)
            yield {self.view: spectrogram(levelled, top_hz=self.top_hz, phase=self.phase)}


def _active_rms(speech: Audio) -> float:
    """The level while somebody speaks, which long pauses must not lower."""
    power = short_time_power(speech, HOP)
    return max(float(np.sqrt(power[power >= PAUSE_BELOW * power.mean()].mean())), 1e-10)
