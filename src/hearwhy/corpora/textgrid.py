"""Tiers as Praat's TextGrids."""

from collections.abc import Sequence
from pathlib import Path

from praatio import textgrid

from hearwhy.core.tier import Tier


def write_textgrid(path: Path, tiers: Sequence[Tier], *, end: float) -> None:
    """From the file's first second to `end`, so that it lines up with the sound in Praat."""
    end = max([end, *(span.end for tier in tiers for span in tier.spans)])
    grid = textgrid.Textgrid(0, end)
    for tier in tiers:
        entries = [(span.start, span.end, span.label) for span in tier.spans if span.end > span.start]
        grid.addTier(textgrid.IntervalTier(tier.name, entries, 0, end))
    grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)
