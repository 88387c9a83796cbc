"""One function over many items, with the results in order: here, in worker processes, or on a cluster."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from hearwhy.parallel.pacing import parts, read_ahead
from hearwhy.parallel.resources import ONE_THREAD, alone, library_threads, quiet_numpy, resources

START_S = 0.4  # what it takes to start a worker
PARCEL_S = 0.03  # less work than this is not worth sending
AHEAD = 128  # parcels for each worker, which bounds the memory that waiting results take
IDLE_S = 60
LOADING_S = 2.0  # what it takes to import torch and load a small model
MOST_THREADS = 4  # more would wait for Python's lock


def in_processes[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], *, work_s: float, busy_s: float = 0.0
) -> Iterator[Result]:
    """Workers start at once, and go on while the caller does other things, for about `busy_s`.

    `work_s` is a guess at one core's time. The caller is one of the jobs: while it waits, it works from the far end of
    the queue.
    """
    given = resources()
    size = max(1, min(math.ceil(PARCEL_S * len(items) / max(work_s, 1e-6)), 256))
    parcels = parts(items, size)
    work = partial(_work, function, Path.cwd())
    if given.cluster:
        return (each for done in given.cluster.map(work, parcels) for each in done)
    helpers = min(given.jobs, len(items) + bool(busy_s), int((work_s + min(busy_s, work_s)) / START_S)) - 1
    if helpers < 1:
        return map(function, items)

    from loky import get_reusable_executor

    pool = get_reusable_executor(helpers, timeout=IDLE_S, env=ONE_THREAD)
    sent = (_Parcel.sent(partial(work, each), pool.submit) for each in parcels)
    return _gathered(deque(islice(sent, AHEAD * helpers)), sent)


def in_turn[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """For a network's work, which takes all the cores of a machine by itself: only a cluster spreads it."""
    cluster = resources().cluster
    return cluster.map(function, items) if cluster else map(function, items)


def in_threads[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """For linear algebra and small networks, which gain more from a core for each item than from all cores on one."""
    given = resources()
    remaining = iter(items)
    first = list(islice(remaining, min(given.jobs, MOST_THREADS)))
    if given.cluster or len(first) < 2:
        yield from in_turn(function, chain(first, remaining))
        return
    with library_threads(given.jobs // len(first)), ExitStack() as stack:
        pool = ThreadPoolExecutor(len(first), initializer=alone)
        stack.callback(pool.shutdown, cancel_futures=True)
        sent = (pool.submit(function, each) for each in chain(first, remaining))
        yield from (each.result() for each in read_ahead(sent, 3 * len(first)))


@dataclass(eq=False)
class _Parcel:
    work: Callable[[], list[Any]]
    future: Future[list[Any]]

    @classmethod
    def sent(cls, work: Callable[[], list[Any]], submit: Callable[..., Future[list[Any]]]) -> _Parcel:
        try:
            return cls(work, submit(work))
        except BrokenExecutor as error:
            lost: Future[list[Any]] = Future()
            lost.set_exception(error)
            return cls(work, lost)

    def take_back(self) -> None:
        self.future.cancel()
        self.future = Future()
        try:
            self.future.set_result(self.work())
        except Exception as error:  # raised in its turn
            self.future.set_exception(error)


def _gathered(waiting: deque[_Parcel], rest: Iterator[_Parcel]) -> Iterator[Any]:
    try:
        while waiting:
            parcel = waiting.popleft()
            for later in reversed(waiting):
                if parcel.future.done():
                    break
                if not later.future.done():
                    with quiet_numpy():
                        later.take_back()
            if isinstance(parcel.future.exception(), BrokenExecutor):  # its worker was killed
                parcel.take_back()
            waiting.extend(islice(rest, 1))
            yield from parcel.future.result()
    finally:
        for parcel in waiting:
            parcel.future.cancel()


def _work[Item, Result](function: Callable[[Item], Result], folder: Path, parcel: Sequence[Item]) -> list[Result]:
    if Path.cwd() != folder:  # a worker outlives the call that started it, and paths may be relative
        os.chdir(folder)
    return list(map(function, parcel))
