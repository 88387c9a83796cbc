"""Explanations to look at and listen to: a study's `examples.html`, and `explain`'s page."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator
from PIL import Image

from hearwhy.audio.encode import flac_bytes
from hearwhy.core.audio import Array, Audio
from hearwhy.core.stft import HOP
from hearwhy.core.view import on_rows
from hearwhy.findings.explanation import Exhibit, Explained, ExplainFindings
from hearwhy.findings.words import ExplanationWords
from hearwhy.report.drawing import BLUE, ORANGE
from hearwhy.report.page import data_url, render

PICTURE_ROWS = 256
COLD, WARM = np.array([0.3, 0.62, 1.0]), np.array([1.0, 0.55, 0.0])
PEAK = 0.9


@dataclass(frozen=True)
class Scale:
    """An axis of a picture, from edge to edge."""

    low: float
    high: float

    def warp(self, value: Array | float) -> Array:
        return np.asarray(value)

    def percent(self, value: float) -> float:
        low, here, high = self.warp(np.array([self.low, value, self.high]))
        return round(100 * float(np.clip((here - low) / (high - low), 0, 1)), 3)

    @property
    def ticks(self) -> list[float]:
        values = MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(self.low, self.high)
        return [round(float(value), 6) + 0.0 for value in values if self.low <= value <= self.high]

    def picture(self, values: Array, centres: Array) -> Array:
        """Rows at these centres, as evenly spaced rows of pixels."""
        edges = np.linspace(self.warp(self.low), self.warp(self.high), PICTURE_ROWS + 1)
        return on_rows(values, self.warp(centres), (edges[1:] + edges[:-1]) / 2)


class MelScale(Scale):
    """Hertz spaced as the ear has them, which gives room to the low bands where most relevance lies."""

    def warp(self, value: Array | float) -> Array:
        return np.log1p(np.asarray(value) / 700)

    @property
    def ticks(self) -> list[float]:
        return [tick for tick in (0, 250, 500, 1000, 2000, 4000, 8000) if tick <= self.high]


@dataclass(frozen=True)
class Player:
    """The sounds start at the second `start` of the user's file."""

    seconds: Scale
    rows: Scale
    unit: str
    start: float
    spectrogram: str
    relevance: str
    variance: str | None
    sounds: dict[str, str]
    is_excerpt: bool
    is_lit: bool


def exhibits_page(
    shown: Sequence[Sequence[tuple[Explained, ExplanationWords]]],
    *,
    simulated: bool,
    findings: ExplainFindings | None = None,
) -> str:
    """For each recording, its explanations. Without `findings`, they are a study's examples."""
    recordings = [[(each.explanation, words, _shown(each)) for each, words in own] for own in shown]
    return render("exhibits.html", recordings=recordings, simulated=simulated, findings=findings)


def _shown(explained: Explained) -> Player | str:
    exhibit = explained.exhibit()
    aligned = explained.explanation.alignment
    return _player(exhibit, is_lit=bool(aligned and not aligned.doubt)) if exhibit else _sound(explained.opening)


def _player(exhibit: Exhibit, *, is_lit: bool) -> Player:
    sound = exhibit.recording
    frame_s, frames, rows = HOP / sound.rate, exhibit.darkness.shape[1], exhibit.rows.centres
    scale = MelScale(0, sound.nyquist) if exhibit.rows.unit == "Hz" else Scale(-0.5, len(rows) - 0.5)
    darkness, relevance = scale.picture(exhibit.darkness, rows), scale.picture(exhibit.relevance, rows)
    sounds = {"The recording": sound, "Only what mattered": exhibit.mattered, "Everything else": exhibit.rest}
    gain = PEAK / max(float(np.abs(each.samples).max()) for each in sounds.values())  # one gain, so that they add up
    return Player(
        seconds=Scale(sound.offset - frame_s / 2, sound.offset + (frames - 0.5) * frame_s),
        rows=scale,
        unit=exhibit.rows.unit,
        start=sound.offset,
        spectrogram=_png(1 - darkness**1.3),
        relevance=_png(_lit(relevance, darkness) if is_lit else _overlay(relevance)),
        variance=None if exhibit.variance is None else _png(_overlay(-scale.picture(exhibit.variance, rows))),
        sounds={name: _sound(each, gain) for name, each in sounds.items()},
        is_excerpt=exhibit.is_excerpt,
        is_lit=is_lit,
    )


def _sound(audio: Audio, gain: float | None = None) -> str:
    gain = gain or PEAK / float(np.abs(audio.samples).max())
    return data_url("audio/flac", flac_bytes(audio.with_samples(audio.samples * gain)))


def _lit(relevance: Array, power: Array) -> Array:
    """The AST paper's picture: hue for relevance, from blue to orange, and brightness for power."""
    warmth = (1.5 * relevance / (relevance.max() if relevance.max() > 0 else np.inf)).clip(0, 1)[..., None]
    return np.asarray(((1 - warmth) * COLD + warmth * WARM) * (0.15 + 0.85 * power[..., None] ** 0.7))


def _overlay(relevance: Array) -> Array:
    strength = np.abs(relevance) / (np.abs(relevance).max() or 1)
    colour = np.where(relevance[..., None] >= 0, to_rgb(ORANGE), to_rgb(BLUE))
    return np.dstack([colour, (1.5 * strength - 0.1).clip(0, 0.95)])


def _png(values: Array) -> str:
    buffer = BytesIO()
    Image.fromarray((values[::-1] * 255).round().astype(np.uint8)).save(buffer, "PNG")
    return data_url("image/png", buffer.getvalue())
