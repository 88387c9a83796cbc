"""Changing the sample rate."""

from dataclasses import replace

import soxr

from hearwhy.core.audio import Audio


def resample(audio: Audio, rate: int) -> Audio:
    if audio.rate == rate:
        return audio
    samples = soxr.resample(audio.samples, audio.rate, rate)
    return replace(audio, samples=samples, rate=rate, source_rate=audio.source_rate or audio.rate)
