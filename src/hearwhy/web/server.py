"""`serve`: the clinic app, for this computer alone."""

import secrets
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import uvicorn
from filelock import FileLock, Timeout
from platformdirs import user_data_path

from hearwhy.core.arguments import PathLike, several, takes_paths
from hearwhy.core.errors import InputError
from hearwhy.web.app import make_app
from hearwhy.web.clinic import Clinic
from hearwhy.web.guard import Guard
from hearwhy.web.launch import open_browser, remove_launch_page
from hearwhy.web.store import ADDRESS, Store
from hearwhy.web.worker import Worker

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642
BROWSER_START_S = 5.0  # some browsers' commands last as long as their window


@takes_paths("data", "model")
def serve(
    *,
    port: int | None = None,
    data: PathLike | None = None,
    model: Sequence[PathLike] | None = None,
    browser: bool = True,
) -> None:
    """Run the clinic app until Ctrl-C. It prints its address, which holds a token that is new at every start.

    If the app is running on this data already, that one is opened.

    Args:
        port: The port on this machine to listen on.
        data: The folder for the clinic's data. Without it, one in the user's data folder.
        model: Studies' folders, whose models the app offers.
        browser: Whether to open the app in the browser.

    Example:
        >>> hearwhy.serve(data="clinic")
    """
    store = Store(Path(data or user_data_path("hearwhy")).absolute())
    token = secrets.token_urlsafe(24)
    models = [Path(each).resolve() for each in several(model)]
    store.prepare()
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(store.root / "lock", timeout=0))
        except Timeout:
            _open_running(store, browser=browser, has_options=bool(models or port))
            return
        store.clear_unfinished()
        listener = stack.enter_context(_listener(port))
        hosts = [f"{name}:{listener.getsockname()[1]}" for name in (LOOPBACK, "localhost")]
        address = f"http://{hosts[0]}/{token}/"
        store.people.write(store.root / ADDRESS, address.encode())
        clinic = Clinic(store, Worker(), address, models)
        stack.callback(_close, clinic)
        if missing := set(models) - set(clinic.models.values()):
            raise InputError(f"{missing.pop()} is not a hearwhy model, or has another's name. Name a study's folder.")
        print(f"The clinic app is at {address}\nIts data is in {store.root}. Press Ctrl-C to stop.", flush=True)
        if browser:
            open_browser(address)
        config = uvicorn.Config(
            Guard(make_app(clinic), token, hosts),
            lifespan="off",
            ws="none",
            interface="asgi3",
            timeout_graceful_shutdown=3,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
        )
        with suppress(KeyboardInterrupt):
            _Server(config, clinic).run([listener])


class _Server(uvicorn.Server):
    """It ends the analyses first, so that a page which waits for one is told why."""

    def __init__(self, config: uvicorn.Config, clinic: Clinic) -> None:
        super().__init__(config)
        self.clinic = clinic

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        _close(self.clinic)
        await super().shutdown(sockets)


def _close(clinic: Clinic) -> None:
    clinic.worker.stop()
    remove_launch_page(clinic.address)
    (clinic.store.root / ADDRESS).unlink(missing_ok=True)


def _open_running(store: Store, *, browser: bool, has_options: bool) -> None:
    running = f"The app is already running on {store.root}"
    if has_options:
        raise InputError(f"{running}. Stop it first, to give it a --model or a --port.")
    try:
        address = (store.root / ADDRESS).read_text(encoding="utf-8")
    except FileNotFoundError:
        raise InputError(f"{running}, and is starting or stopping. Try again in a moment.") from None
    print(f"{running}.\nThe clinic app is at {address}", flush=True)
    if browser:
        open_browser(address).join(BROWSER_START_S)


def _listener(port: int | None) -> socket.socket:
    """The usual port lets the browser remember that the microphone may be used."""
    ports = [USUAL_PORT, 0] if port is None else [port]
    for each in ports:
        with suppress(OSError, OverflowError):
            listener = socket.create_server((LOOPBACK, each), backlog=256)
            # asyncio sets this only on its own sockets. Without it, a reply's body can wait for 40 ms.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Port {port} cannot be used. Choose another --port, or leave it out.")
