"""Labelled stretches of time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    label: str = ""

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


@dataclass(frozen=True)
class Tier:
    """Spans in the source file's seconds, in order and without overlap."""

    name: str
    spans: tuple[Span, ...]

    def between(self, start: float | None, end: float | None) -> Tier:
        """The spans whose middle lies there."""
        first = -math.inf if start is None else start
        last = math.inf if end is None else end
        return Tier(self.name, tuple(span for span in self.spans if first <= span.middle < last))


@dataclass(frozen=True)
class Correction:
    """A change by hand to spans that were found. It goes by time, so it still applies when they are found anew."""

    removed: tuple[Span, ...]
    added: tuple[Span, ...]

    def applied(self, spans: Sequence[Span]) -> list[Span]:
        cleared = (*self.removed, *self.added)
        kept = [span for span in spans if not any(each.start <= span.middle <= each.end for each in cleared)]
        for new in self.added:
            kept = [_making_room(span, new) for span in kept]
        return sorted([*kept, *self.added], key=lambda span: span.start)


def _making_room(span: Span, other: Span) -> Span:
    if span.middle < other.middle:
        return replace(span, end=min(span.end, other.start))
    return replace(span, start=max(span.start, other.end))
