"""The process in which analyses run. Praat holds Python's lock, so in a thread it would stall every page."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from importlib import import_module
from multiprocessing import Pipe
from typing import Any

from loky import ProcessPoolExecutor
from loky.process_executor import ShutdownExecutorError

from hearwhy.core.errors import InputError
from hearwhy.parallel.resources import using

# loky would take the models for a leak, and start a worker that has to load them again.
ENVIRONMENT = {"HF_HUB_OFFLINE": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "8e9"}
STOPPED = "The app was stopped. The takes are safe: start it again with “hearwhy serve”."


class Worker:
    def __init__(self) -> None:
        self._lifeline = Pipe(duplex=False)  # nothing is sent: it breaks when the server ends, however that ends
        self._replacing = threading.RLock()
        self._is_stopped = False
        self._pool = self._started()

    def send[Result](self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        with self._replacing:
            if self._is_stopped:
                refused: Future[Result] = Future()
                refused.set_exception(InputError(STOPPED))
                return refused
            with suppress(BrokenExecutor):
                return self._pool.submit(_alone, function, *arguments)
            self.restart()
            return self._pool.submit(_alone, function, *arguments)

    async def run[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        try:
            return await asyncio.wrap_future(self.send(function, *arguments))
        except ShutdownExecutorError:  # it was restarted or stopped for another's sake
            return await self.run(function, *arguments)
        except BrokenExecutor:
            raise InputError("The analysis was interrupted. The takes are safe: load the page again.") from None

    def restart(self) -> None:
        """It forgets all that it has loaded or found lacking."""
        with self._replacing:
            self._pool.shutdown(kill_workers=True)
            if not self._is_stopped:
                self._pool = self._started()

    def stop(self) -> None:
        with self._replacing:
            self._is_stopped = True
            self._pool.shutdown(kill_workers=True)

    def _started(self) -> Any:
        pool = ProcessPoolExecutor(1, initializer=_settle, initargs=self._lifeline[:1], env=ENVIRONMENT)
        pool.submit(int)  # starts it
        return pool


def _alone[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    with using(1, None):
        return function(*arguments)


def _settle(lifeline: Any) -> None:
    def leave_with_server() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_server, daemon=True).start()
    import_module("hearwhy.web.analysis")
