"""Samples to files."""

from io import BytesIO

import numpy as np
import soundfile

from hearwhy.core.audio import Audio


def flac_bytes(audio: Audio) -> bytes:
    buffer = BytesIO()
    soundfile.write(buffer, np.clip(audio.samples, -1, 1), audio.rate, format="FLAC", subtype="PCM_16")
    return buffer.getvalue()
