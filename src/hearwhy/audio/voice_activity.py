"""Where there is sound in a recording of any length, and the pieces in which it is recognised."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from hearwhy.audio.endpoints import runs, short_time_power
from hearwhy.core.audio import Array, Audio, decibels
from hearwhy.core.tier import Span

STEP_S = 0.01
RANGE_DB = 40.0
NARROWEST_RANGE_DB = 12.0
ABOVE_BACKGROUND_DB = 8.0
SHORTEST_S = 0.05
WITHIN_WORD_S = 0.15
BETWEEN_WORDS_S = 0.075
BEYOND_CLOSURE_S = 0.25  # a longer silence is no stop consonant's
SLIVER_S = 0.12
PAUSE_S = 1.0
MARGIN_S = 0.35
LONGEST_S = 20.0


@dataclass(frozen=True, eq=False)
class Activity:
    """`levels` are in dB, and `sounding` marks those that are neither background nor a click."""

    audio: Audio
    levels: Array
    sounding: Array

    @classmethod
    def of(cls, audio: Audio) -> Self:
        levels = decibels(short_time_power(audio, round(STEP_S * audio.rate)))
        if len(levels) < SHORTEST_S / STEP_S:
            return cls(audio, levels, np.zeros(len(levels), dtype=bool))
        rank = min(len(levels), max(8, len(levels) // 200))
        loud = np.sort(levels)[-rank]
        room = levels[levels > loud - 80]  # digital silence is not the room's noise
        background = np.quantile(room, 0.1) + ABOVE_BACKGROUND_DB
        sounding = levels > np.clip(background, loud - RANGE_DB, loud - NARROWEST_RANGE_DB)
        for first, last in runs(sounding):
            sounding[first:last] = (last - first) * STEP_S >= SHORTEST_S
        return cls(audio, levels, sounding)

    def trimmed(self, start: float, end: float) -> tuple[float, float]:
        """From the first sound between these seconds to the last, if there is any."""
        first = self._step(start)
        last = self._step(end)
        sounding = first + np.flatnonzero(self.sounding[first:last])
        if not len(sounding):
            return start, end
        return max(start, self._second(sounding[0])), min(end, self._second(sounding[-1] + 1))

    def without_slivers(self, edges: Sequence[float]) -> list[float]:
        """`edges` lie between words. One that is just outside a pause is moved into it, unless another is there.

        Else a word would have the last moment of the one before it, and the whole pause between them.
        """
        moved = list(edges)
        for pause in self.silences():
            distances = [max(pause.start - edge, edge - pause.end) for edge in edges]
            if pause.end - pause.start >= BEYOND_CLOSURE_S and 0 <= min(distances, default=-1) <= SLIVER_S:
                moved[int(np.argmin(distances))] = pause.middle
        return moved

    def stretches(self) -> list[Span]:
        """Parted at every silence that could lie between two words."""
        spans = runs(self.sounding)
        groups = np.split(spans, np.flatnonzero((spans[1:, 0] - spans[:-1, 1]) * STEP_S >= BETWEEN_WORDS_S) + 1)
        return [Span(self._second(group[0, 0]), self._second(group[-1, 1])) for group in groups if len(group)]

    @cached_property
    def speech_db(self) -> float:
        return float(np.quantile(self.levels[self.sounding], 0.9)) if self.sounding.any() else -np.inf

    def silences(self) -> list[Span]:
        """Those between its sounds that are too long to lie within a word."""
        gaps = (Span(one.end, other.start) for one, other in pairwise(self.stretches()))
        return [gap for gap in gaps if gap.end - gap.start >= WITHIN_WORD_S]

    def peak_db(self, span: Span) -> float:
        return float(self.levels[self._step(span.start) : self._step(span.end) + 1].max())

    def pieces(self) -> list[Span]:
        """Parted at long pauses, over which a recogniser invents words, with some of the room around each.

        Cutting close would take the faint consonants at a word's edges.
        """
        spans = runs(self.sounding)
        gaps_s = (spans[1:, 0] - spans[:-1, 1]) * STEP_S
        groups = np.split(spans, np.flatnonzero(gaps_s >= PAUSE_S) + 1)
        margin = round(MARGIN_S / STEP_S)
        return [
            Span(max(self.audio.offset, self._second(first)), min(self.audio.end, self._second(last)))
            for group in groups
            if len(group)
            for first, last in self._short(group[0, 0] - margin, group[-1, 1] + margin)
        ]

    def _short(self, first: int, last: int) -> list[tuple[int, int]]:
        """Cut at the quietest moments."""
        longest = round(LONGEST_S / STEP_S)
        parts = []
        while last - first > longest:
            start = first + longest // 2
            stop = min(first + longest, last - longest // 4)
            quiet = np.convolve(self.levels[start:stop], np.ones(round(WITHIN_WORD_S / STEP_S)), "valid")
            cut = start + int(quiet.argmin() + WITHIN_WORD_S / STEP_S / 2)
            parts.append((first, cut))
            first = cut
        return [*parts, (first, last)]

    def _step(self, second: float) -> int:
        return max(0, round((second - self.audio.offset) / STEP_S) - 1)

    def _second(self, step: int) -> float:
        return self.audio.offset + (float(step) + 1) * STEP_S
