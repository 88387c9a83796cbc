"""One function over many items, with the results in order."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")
START_S = 0.5  # what it takes to start a worker

# Results are left unused when the caller stops on an error, which is then the one thing to tell.
warnings.filterwarnings("ignore", r"\d+ tasks (have been|which were still)", UserWarning, "joblib")


def in_processes(function: Callable[[Item], Result], items: Sequence[Item], *, work_s: float) -> Iterator[Result]:
    """Workers start at once, and go on while the caller does other things. `work_s` is a guess at one core's time."""
    workers = min(cpu_count(), len(items), int(work_s / START_S))
    if workers < 2:
        return map(function, items)
    return iter(Parallel(workers, return_as="generator")(map(delayed(function), items)))


def in_threads(function: Callable[[Item], Result], items: Sequence[Item], *, most: int = 4) -> Iterator[Result]:
    """For linear algebra, which gains more from a core for each item than from all cores on one."""
    workers = min(cpu_count(), len(items), most)
    with threadpool_limits(max(1, cpu_count() // workers), "blas"):
        yield from Parallel(workers, prefer="threads", return_as="generator")(map(delayed(function), items))
