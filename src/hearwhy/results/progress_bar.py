"""Progress on standard error, for work that turns out to be long."""

import sys
from collections.abc import Iterable, Iterator, Sequence

from tqdm import tqdm

QUIET_FOR_S = 0.7
LOG_EVERY_S = 2.0
LONG_WINDOWS = 6


def tracked[Item](items: Iterable[Item], doing: str, total: int, *, leave: bool = True) -> Iterator[Item]:
    layout = "{desc:<24}{bar:24} {n_fmt}/{total_fmt}  {elapsed}<{remaining}"
    interval = 0.2 if sys.stderr.isatty() else LOG_EVERY_S
    yield from tqdm(
        items, doing, total, file=sys.stderr, delay=QUIET_FOR_S, mininterval=interval, bar_format=layout, leave=leave
    )


def tracked_windows[Item](items: Sequence[Item], doing: str, windows: int) -> Iterator[Item]:
    """For a step within one recording, which gets a bar of its own only if the recording is long."""
    return tracked(items, doing, len(items), leave=False) if windows >= LONG_WINDOWS else iter(items)


def tracked_epochs(epochs: range) -> Iterator[int]:
    """In a log, a bar under another leaves cursor codes."""
    return tracked(epochs, "Epochs, at most", len(epochs), leave=False) if sys.stderr.isatty() else iter(epochs)
