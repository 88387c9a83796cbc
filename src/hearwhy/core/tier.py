"""Labelled stretches of time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    label: str = ""


@dataclass(frozen=True)
class Tier:
    """Spans in the source file's seconds, in order and without overlap."""

    name: str
    spans: tuple[Span, ...]
