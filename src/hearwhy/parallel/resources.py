"""How many cores, or which cluster, the work of the present call may use."""

import ctypes
import platform
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController, threadpool_limits

from hearwhy.core.errors import InputError
from hearwhy.parallel.cluster import Cluster, connect

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Resources:
    limit: int | None = None
    cluster: Cluster | None = None

    @property
    def jobs(self) -> int:
        return self.limit or cores()


@cache
def cores() -> int:
    from loky import cpu_count

    return int(cpu_count())


_present: ContextVar[Resources | None] = ContextVar("resources", default=None)


def resources() -> Resources:
    return _present.get() or Resources()


@contextmanager
def using(jobs: int | None, cluster: str | None) -> Iterator[None]:
    """Without either, the block keeps what its caller was given: by default, every core."""
    if jobs is not None and jobs < 1:
        raise InputError("--jobs must be at least 1. Leave it out to use every core.")
    with ExitStack() as stack:
        if jobs or cluster:
            connected = stack.enter_context(connect(cluster)) if cluster else None
            token = _present.set(Resources(jobs, connected))
            stack.callback(_present.reset, token)
        stack.enter_context(library_threads(jobs))
        yield


@contextmanager
def library_threads(count: int | None) -> Iterator[None]:
    """Holds the libraries that are loaded by now to so many threads, if a number is given."""
    with ExitStack() as stack:
        if count:
            count = min(count, cores())  # more would spin against each other, many times slower
            if torch := sys.modules.get("torch"):  # it keeps a count of its own, for new threads too
                stack.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(count)
            stack.enter_context(threadpool_limits(count))
        yield


def quiet_numpy() -> AbstractContextManager[object]:
    """NumPy on one thread. After each product its others would spin on the cores that torch or the workers need."""
    return _openblas().limit(limits=1)


@cache
def _openblas() -> Any:
    return ThreadpoolController().select(internal_api="openblas")


def alone() -> None:
    """For a thread that has been given its share of the cores: it spreads nothing further."""
    _present.set(Resources(1))


def release_memory() -> None:
    """glibc keeps the gaps that batches of changing shapes leave, which grow to a gigabyte over hours of sound."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
