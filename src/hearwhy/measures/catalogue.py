"""What each measure is, and which tasks have it."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Literal

from hearwhy.core.recording import Recording
from hearwhy.core.tasks import TASKS

SEX_VALUES = {"f": 1.0, "m": 0.0}

METHOD = 2  # raise it, and a group's `since`, when the same sound starts to give other values

ONLY_MAIN = {
    "glide": ("f0_min_hz", "f0_max_hz", "f0_range_st"),
    "soft": ("level_db_spl", "level_dbfs"),
    "loud": ("level_db_spl", "level_dbfs"),
}
LEADING = {
    "vowel": ("f0_mean_hz", "cpps_db", "hnr_db", "jitter_local_pct", "shimmer_local_pct", "phonation_time_s"),
    "speech": ("f0_mean_hz", "f0_sd_st", "cpps_db", "avqi", "speech_rate_per_s"),
    "ddk": ("ddk_rate_per_s", "ddk_rhythm_cv_pct"),
    "cry": ("f0_mean_hz", "cry_duration_mean_s", "cry_hyperphonation_pct"),
}
ALSO_MAIN = ("avqi", "tremor_extent_st", "ddk_syllables", "ddk_rhythm_cv_pct", "phonation_time_s", "cry_expirations")


@dataclass(frozen=True)
class Measure:
    """`needs` is the manifest column without which it cannot be had.

    `better` is the direction of a healthier voice, where one is. Of several takes the mean counts, or the `best`.
    `since` is the method from which vowels and speech give the values that they give now.
    """

    name: str
    title: str
    unit: str
    meaning: str
    settings: str
    valid: str
    tasks: list[str]
    modelled: tuple[str, ...] = ()
    needs: str | None = None
    better: Literal["higher", "lower"] | None = None
    best: Literal["highest", "lowest"] | None = None
    since: int = 1

    @property
    def name_in_text(self) -> str:
        return self.title if self.title[:2].isupper() else self.title[0].lower() + self.title[1:]

    def is_main(self, task: str) -> bool:
        """Whether a page shows it first."""
        if task == "discourse":
            return self.leads(task)
        if task in ONLY_MAIN:
            return self.name in ONLY_MAIN[task]
        return TASKS[task] in self.modelled or self.name in ALSO_MAIN

    def leads(self, task: str) -> bool:
        """Whether it is one of the few that a clinician looks at first."""
        if task == "discourse":
            return "discourse" in self.tasks or self.name in ("pauses", "pause_pct")
        return self.name in ONLY_MAIN.get(task, LEADING[TASKS[task]]) or self.needs is not None

    def is_current(self, task: str, method: int) -> bool:
        """Whether a value that was taken by this method compares with one that is taken now."""
        return method >= self.since or TASKS[task] not in ("vowel", "speech")

    def best_of(self, task: str) -> Literal["highest", "lowest"] | None:
        if self.name in ONLY_MAIN.get(task, ()) and task != "glide":
            return "lowest" if task == "soft" else "highest"
        return self.best if TASKS[task] == "vowel" else None

    def of_takes(self, takes: Sequence[float], task: str) -> float:
        best = self.best_of(task)
        if best is None:
            return fmean(takes)
        return max(takes) if best == "highest" else min(takes)

    def shown(self, value: float) -> str:
        """With its unit, to three figures."""
        if self.name == "sex":
            return {1.0: "female", 0.0: "male"}.get(value, f"{value:.0%} female")
        if self.unit in ("count", "rate", "rating", "points", "ratio"):
            return figure(value)
        if self.unit == "%":
            return f"{figure(value)}%"
        unit = "word" if self.unit == "words" and value == 1 else self.unit
        return f"{figure(value)} {unit}"


def figure(value: float) -> str:
    """To three significant digits, and two decimals at most."""
    # Adding 0 turns a negative zero into a plain one.
    text = f"{value:.0f}" if abs(value) >= 100 else f"{round(value, 2) + 0:.3g}"
    return text.replace("-", "−")


MEASURES = {
    name: Measure(name=name, **{key: value for key, value in group.items() if key != "measures"}, **entry)
    for group in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["group"]
    for name, entry in group["measures"].items()
}


def measures_of(task: str) -> list[str]:
    return [name for name, measure in MEASURES.items() if {task, TASKS[task]} & set(measure.tasks)]


def not_given(recording: Recording, names: Sequence[str]) -> list[str]:
    """The manifest columns that these measures need, and this row lacks."""
    needed = [MEASURES[name].needs for name in names]
    return [column for column in needed if column and getattr(recording, column) in (None, "")]


def describe_measures() -> str:
    lines = []
    groups = groupby(MEASURES.values(), lambda each: (each.tasks, each.settings, each.valid))
    for (tasks, settings, valid), group in groups:
        lines += [f"{each.name:<25}{each.title} ({each.unit}). {each.meaning}" for each in group]
        lines += [f"  Tasks: {', '.join(tasks) or 'none'}", f"  Settings: {settings}", f"  Valid for: {valid}", ""]
    return "\n".join(lines[:-1])
