"""Diadochokinesis: a take's trials, and the timing of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hearwhy.core.audio import Audio, decibels
from hearwhy.core.tier import Span
from hearwhy.measures.readings import Readings

FEWEST_SYLLABLES = 3
FEWEST_FOR_TRENDS = 6
# A gap parts two trials if it lasts this many seconds and this many beats. Within a named task it is likelier a halt.
BETWEEN_TRIALS = (1.0, 2.5)
BETWEEN_REPEATS = (2.0, 4.0)


@dataclass(frozen=True)
class Thresholds:
    shortest_syllable_s: float = 0.03
    shortest_pause_s: float = 0.14


def split_trials(syllables: Sequence[Span], *, one_task: bool, expected: int | None = None) -> list[list[Span]]:
    """At long gaps. If that does not give the `expected` number, at the longest ones, provided that they stand out."""
    if len(syllables) < 2:
        return [list(syllables)]
    starts, ends = np.array([(each.start, each.end) for each in syllables]).T
    gaps, beat = starts[1:] - ends[:-1], float(np.median(np.diff(starts)))

    def split(shortest: float) -> list[list[Span]]:
        parts = np.split(np.arange(len(syllables)), np.flatnonzero(gaps >= shortest) + 1)
        # A cough or a word between trials is no trial.
        whole = [part for part in parts if len(part) >= FEWEST_SYLLABLES] or [np.arange(len(syllables))]
        return [[syllables[index] for index in part] for part in whole]

    seconds, beats = BETWEEN_REPEATS if one_task else BETWEEN_TRIALS
    trials = split(max(seconds, beats * beat))
    if expected and len(trials) != expected and expected <= len(gaps):
        longest = [math.inf, *np.sort(gaps)[::-1]]
        if longest[expected - 1] > max(1.5 * longest[expected], beat):
            return split(longest[expected - 1])
    return trials


def marked_trials(syllables: Sequence[Span], trials: Sequence[Span]) -> list[list[Span]]:
    """Each syllable goes to the nearest trial, so one that was added at a trial's edge is not lost."""
    nearest = [np.argmin([max(t.start - each.middle, each.middle - t.end) for t in trials]) for each in syllables]
    return [[each for each, at in zip(syllables, nearest, strict=True) if at == index] for index in range(len(trials))]


def add_ddk(readings: Readings, audio: Audio, syllables: Sequence[Span], thresholds: Thresholds) -> None:
    """For a trial of at least three syllables."""
    starts, ends = np.array([(each.start, each.end) for each in syllables]).T
    beats, lengths, gaps = np.diff(starts), 1000 * (ends - starts), starts[1:] - ends[:-1]
    pauses = 1000 * gaps[gaps > thresholds.shortest_pause_s]
    readings.add(
        {
            "ddk_syllables": len(syllables),
            "ddk_rate_per_s": 1 / beats.mean(),
            "ddk_syllable_mean_ms": lengths.mean(),
            "ddk_syllable_sd_ms": lengths.std(ddof=1),
            "ddk_rhythm_cv_pct": 100 * beats.std(ddof=1) / beats.mean(),
            "ddk_pause_rate_per_s": len(pauses) / (ends[-1] - starts[0]),
        }
    )
    readings.add({"ddk_pause_mean_ms": pauses.mean() if len(pauses) else math.nan}, "there are too few pauses")
    readings.add({"ddk_pause_sd_ms": pauses.std(ddof=1) if len(pauses) > 1 else math.nan}, "there are too few pauses")
    if len(syllables) >= FEWEST_FOR_TRENDS:
        # Whole pa-ta-kas where there are enough, since its three syllables differ in length and level.
        third = len(syllables) // 3
        third -= third % 3 if third > 3 else 0
        levels = decibels(np.array([audio.crop(each.start, each.end).rms ** 2 for each in syllables]))
        readings.add({"ddk_slowing_pct": 100 * (beats[-third:].mean() / beats[:third].mean() - 1)})
        readings.add({"ddk_fading_db": levels[:third].mean() - levels[-third:].mean()})
    readings.lack(("ddk_slowing_pct", "ddk_fading_db"), f"the trial has fewer than {FEWEST_FOR_TRENDS} syllables")
