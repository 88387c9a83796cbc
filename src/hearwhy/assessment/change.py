"""Whether a measure changed by more than a voice varies anyway."""

import datetime
import math
import tomllib
from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy import special

from hearwhy.assessment.findings import Rating
from hearwhy.core.tasks import TASKS, VOICE_LIMITS
from hearwhy.measures.catalogue import MEASURES
from hearwhy.results.records import Record, rounded

DAY_TO_DAY = Path(__file__).with_name("day_to_day.toml")
FALSE_ALARMS = 0.025  # for all of a person's measures together. Disordered voices swing more, and stay under 5% so
TAILS = 5  # degrees of freedom: large swings are commoner than a normal curve has them
FEWEST_REPEATS = 2  # degrees of freedom


class Occasion(NamedTuple):
    """A visit. `visit` counts those of its day from 1."""

    date: datetime.date
    visit: int = 1

    def __str__(self) -> str:
        return f"{self.date} ({self.visit})" if self.visit > 1 else str(self.date)


class Point(Record, frozen=True):
    """One that `is_unfit` comes from unfit takes, for want of better ones. It is shown, and never part of a change."""

    date: datetime.date
    visit: int = 1
    value: float
    takes: list[float]
    is_unfit: bool = False

    @property
    def occasion(self) -> Occasion:
        return Occasion(self.date, self.visit)


class Change(Record, frozen=True):
    """`error` is the least change that counts, and `basis` where it comes from. Without one, `real` is None.

    A real change has a `direction` if one way is known to be the healthier. One that `is_possible` would be real if
    its measure were the only one judged.
    """

    since: datetime.date
    size: float
    error: float | None = None
    basis: str = ""
    real: bool | None = None
    direction: Literal["better", "worse"] | None = None
    is_possible: bool = False

    @property
    def is_within_error(self) -> bool:
        return self.real is False and not self.is_possible


class DayToDay(BaseModel, frozen=True, extra="forbid"):
    """The SD of the difference between two days: of the logarithms, if it `is_ratio`."""

    sd: float
    is_ratio: bool


@dataclass(frozen=True)
class Yardstick:
    """For one measure of one task. `repeats` are each visit's takes, and `cited` a least real change with its source.

    `among` is how many measures are judged together, any of which could change by chance.
    """

    measure: str
    task: str
    repeats: Sequence[Sequence[float]]
    cited: tuple[float, str] | None
    among: int

    def change(self, first: Point, last: Point) -> Change:
        change = unjudged(first, last)
        between_days = self.cited or self._between_days(first, last, 1 - FALSE_ALARMS / (2 * self.among))
        if between_days is None:
            return change
        between_takes = self._between_takes(first, last)
        error, basis = max(between_days, between_takes)
        error_alone, _ = max(self.cited or self._between_days(first, last, 0.975) or between_days, between_takes)
        is_real = abs(change.size) > error
        direction: Literal["better", "worse"] | None = None
        if is_real and (better := MEASURES[self.measure].better):
            direction = "better" if (change.size > 0) == (better == "higher") else "worse"
        is_possible = error_alone < abs(change.size) <= error
        return replace(change, error=error, basis=basis, real=is_real, direction=direction, is_possible=is_possible)

    def _between_days(self, first: Point, last: Point, quantile: float) -> tuple[float, str] | None:
        usual = day_to_day(self.measure, self.task)
        if usual is None:
            return None
        limit = special.stdtrit(TAILS, quantile) * math.sqrt(1 - 2 / TAILS) * usual.sd
        if usual.is_ratio:
            limit = first.value * abs(math.expm1(math.copysign(limit, last.value - first.value)))
        return rounded(limit), "day-to-day variation"

    def _between_takes(self, first: Point, last: Point) -> tuple[float, str]:
        """For a voice that is less steady than most. It can only widen the error, since days differ more than takes."""
        freedom = sum(len(each) - 1 for each in self.repeats)
        if freedom < FEWEST_REPEATS:
            return 0.0, ""
        scatter = np.sqrt(sum(np.var(each) * len(each) for each in self.repeats) / freedom)
        size = special.stdtrit(freedom, 0.975) * scatter * np.sqrt(1 / len(first.takes) + 1 / len(last.takes))
        return rounded(size), "repeated takes"


def unjudged(first: Point, last: Point) -> Change:
    return Change(since=first.date, size=rounded(last.value - first.value))


def rating_change(change: Change, first: Rating, last: Rating) -> Change:
    """Real where the two estimates' intervals do not meet."""
    lower, higher = sorted((first, last), key=lambda each: each.value)
    error = rounded(lower.high - lower.value + higher.value - higher.low)
    is_real = abs(change.size) > error
    direction = "worse" if change.size > 0 else "better"
    judged = {"error": error, "basis": "the estimates' intervals", "real": is_real}
    return change.model_copy(update={**judged, "direction": direction if is_real else None})


def day_to_day(measure: str, task: str) -> DayToDay | None:
    return None if task in VOICE_LIMITS else _table().get(TASKS[task], {}).get(measure)


@cache
def _table() -> dict[str, dict[str, DayToDay]]:
    families = tomllib.loads(DAY_TO_DAY.read_text(encoding="utf-8"))
    return {family: {name: DayToDay(**each) for name, each in own.items()} for family, own in families.items()}
