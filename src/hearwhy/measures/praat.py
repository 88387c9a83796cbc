"""Praat's analyses of one stretch of sound, through Parselmouth. No other module analyses sound with it."""

import math
import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import parselmouth
from parselmouth import PraatError, PraatWarning

from hearwhy.core.audio import Array, Audio
from hearwhy.measures import cepstrum

VERSION = parselmouth.PRAAT_VERSION
FULL_SCALE_DB = 20 * math.log10(1 / 2e-5)  # Praat takes samples for pascals
SHORTEST_PERIOD_S, LONGEST_PERIOD_S = 0.0001, 0.02
PERIOD_FACTOR, AMPLITUDE_FACTOR = 1.3, 1.6


def call(*arguments: object) -> Any:
    with warnings.catch_warnings(action="ignore", category=PraatWarning):
        return parselmouth.praat.call(*arguments)


@dataclass(frozen=True, eq=False)
class Pitch:
    """`hertz` is 0 where a frame is unvoiced. `seconds` count from the sound's start.

    `creaky` are the frames that are voiced, but have no pitch of the speaker's own. In the `subharmonic` ones, every
    second or third cycle is alike.
    """

    floor: float
    seconds: Array
    hertz: Array
    step: float
    source: Any = None
    creaky: Array = field(default_factory=lambda: np.zeros(0, dtype=int))
    subharmonic: Array = field(default_factory=lambda: np.zeros(0, dtype=int))

    @property
    def voiced(self) -> Array:
        return self.hertz[self.hertz > 0]

    @property
    def regular(self) -> Array:
        """`hertz`, without the creak."""
        hertz = self.hertz.copy()
        hertz[self.creaky] = 0
        return hertz

    @cached_property
    def candidates(self) -> tuple[Array, Array]:
        """The hertz and the strength of each frame's candidates, with the chosen one in the first row."""
        table = self.source.to_array()
        return np.nan_to_num(table["frequency"]), np.nan_to_num(table["strength"])

    @property
    def strengths(self) -> Array:
        return np.where(self.hertz > 0, self.candidates[1][0], 0)

    def reselected(self, frames: Array, candidates: Array, *, unvoiced: Array) -> Pitch:
        source = self.source.copy()
        for frame, candidate in zip(frames.tolist(), candidates.tolist(), strict=True):
            source[frame].select(candidate)
        for frame in unvoiced.tolist():
            source[frame].unvoice()
        return replace(self, hertz=source.selected_array["frequency"], source=source)

    def contour(self, audio: Audio) -> Array:
        return np.stack([audio.offset + self.seconds, self.regular])


@dataclass(frozen=True, eq=False)
class Pulses:
    """Jitter and shimmer are NaN where there are too few pulses."""

    seconds: Array
    jitter_pct: float
    shimmer_pct: float
    shimmer_db: float


@dataclass(frozen=True, eq=False)
class Sound:
    audio: Audio

    @cached_property
    def _sound(self) -> Any:
        return parselmouth.Sound(self.audio.samples.astype(float), self.audio.rate)

    @cached_property
    def _narrow(self) -> Any:
        """By Praat's own method, whose faint images above an 8 kHz file's band are part of its CPPS."""
        return self._sound.resample(cepstrum.RATE, 50)

    def narrow_samples(self) -> Array:
        return np.asarray(self._narrow.values[0])

    def pitch(self, floor: float, ceiling: float, **settings: float) -> Pitch:
        """Unvoiced throughout if the sound is shorter than three of the longest periods."""
        try:
            found = self._sound.to_pitch_ac(pitch_floor=floor, pitch_ceiling=ceiling, **settings)
        except PraatError:
            return Pitch(floor, np.zeros(0), np.zeros(0), 0.01)
        return Pitch(floor, found.xs(), found.selected_array["frequency"], found.dx, found)

    def pulse_seconds(self, pitch: Pitch) -> Array:
        points = self._points(pitch)
        return np.zeros(0) if points is None else np.asarray(call(points, "To Matrix").values[0])

    def _points(self, pitch: Pitch) -> Any:
        points = call([self._sound, pitch.source], "To PointProcess (cc)")
        return points if call(points, "Get number of points") >= 3 else None

    def pulses(self, pitch: Pitch) -> Pulses:
        points = self._points(pitch)
        if points is None:
            return Pulses(np.zeros(0), math.nan, math.nan, math.nan)
        both = [self._sound, points]
        limits = (0, 0, SHORTEST_PERIOD_S, max(LONGEST_PERIOD_S, 1 / pitch.floor), PERIOD_FACTOR)
        return Pulses(
            seconds=call(points, "To Matrix").values[0],
            jitter_pct=100 * call(points, "Get jitter (local)", *limits),
            shimmer_pct=100 * call(both, "Get shimmer (local)", *limits, AMPLITUDE_FACTOR),
            shimmer_db=call(both, "Get shimmer (local_dB)", *limits, AMPLITUDE_FACTOR),
        )

    def voice_report_hnr(self) -> float:
        """The voice report's mean, over the frames that cross-correlation pitch finds voiced."""
        frames = self._sound.to_pitch_cc(pitch_floor=75, pitch_ceiling=600).selected_array
        strengths = frames["strength"][frames["frequency"] > 0].clip(1e-15, 1 - 1e-15)
        return float(np.mean(10 * np.log10(strengths / (1 - strengths)))) if len(strengths) else math.nan

    def intensity(self) -> Array:
        """In dB re full scale. The sound must last 64 ms."""
        return np.asarray(self._sound.to_intensity(100).values[0] - FULL_SCALE_DB)

    def formants(self, pitch: Pitch, *, count: int, ceiling: float) -> list[float]:
        """The medians of the first three over the voiced frames."""
        sound = self._narrow if 2 * ceiling == cepstrum.RATE else self._sound  # spares Praat resampling it again
        found = sound.to_formant_burg(0.01, count, ceiling)
        voiced = np.interp(found.xs(), pitch.seconds, pitch.hertz > 0) > 0.75  # not half way to an unvoiced one
        tracks = (call(found, "To Matrix", number).values[0][voiced] for number in (1, 2, 3))
        return [float(np.median(track[track > 0])) if track.any() else math.nan for track in tracks]

    def long_term_spectrum(self, band_hz: float, top_hz: float) -> tuple[float, float, float]:
        """The step at 1 kHz of the spectrum and of its trend line, in dB, and the trend's dB per kHz."""
        spectrum = call(self._sound, "To Ltas", band_hz)
        trend = call(spectrum, "Compute trend line", 1, top_hz)
        slope, tilt = (call(each, "Get slope", 0, 1000, 1000, top_hz, "energy") for each in (spectrum, trend))
        low, high = (call(trend, "Get value at frequency", hertz, "Linear") for hertz in (1000, 2000))
        return slope, tilt, high - low

    def centred(self) -> Sound:
        """Without the recorder's DC offset, which a spectrum would count as bass."""
        return Sound(self.audio.with_samples(self.audio.samples - self.audio.samples.mean()))

    def above(self, hertz: float) -> Sound:
        return Sound(self.audio.with_samples(call(self._sound, "Filter (stop Hann band)", 0, hertz, 0.1).values[0]))

    def sounding(self, *, below_db: float, shortest_s: float) -> list[tuple[float, float]]:
        """The stretches between silences, in seconds from the sound's start."""
        grid = call(self._sound, "To TextGrid (silences)", 50, 0.003, -below_db, shortest_s, shortest_s, "", "sound")
        numbers = range(1, call(grid, "Get number of intervals", 1) + 1)
        return [
            (call(grid, "Get start time of interval", 1, number), call(grid, "Get end time of interval", 1, number))
            for number in numbers
            if call(grid, "Get label of interval", 1, number)
        ]
