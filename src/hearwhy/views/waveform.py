"""The waveform as a picture: in each frame, the rows between its lowest and its highest sample are filled."""

import numpy as np

from hearwhy.core.audio import Audio
from hearwhy.core.stft import HOP, RATE, SPEECH_RMS
from hearwhy.core.view import View
from hearwhy.views.spectrogram import with_other_rows

ROWS = 128
REACH = 6 * SPEECH_RMS


def waveform(audio: Audio, *, top_hz: float = RATE / 2) -> View:
    count = len(audio.samples) // HOP + 1
    frames = np.pad(audio.samples, (HOP // 2, HOP))[: count * HOP].reshape(count, HOP) * (ROWS / 2 / REACH) + ROWS / 2
    rows = np.arange(ROWS, dtype=np.float32)[:, None]
    filled = np.minimum(frames.max(axis=1), rows + 1) - np.maximum(frames.min(axis=1), rows)
    return with_other_rows(filled.clip(0, 1), "amplitude", audio)
