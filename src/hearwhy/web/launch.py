"""Opening the app in the browser."""

import os
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

from hearwhy.web.pages import page


def launch_page(address: str) -> Path:
    """In the home folder, since a browser that is a snap can read neither a hidden folder nor /tmp."""
    return Path.home() / f"open-hearwhy-{urlsplit(address).port}.html"


def open_browser(address: str) -> Thread:
    """Through a private file, since other users can read an address on a browser's command line."""
    path = launch_page(address)

    def private(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600)

    def launch() -> None:
        with suppress(OSError):  # the address is printed too
            path.unlink(missing_ok=True)
            with open(path, "x", encoding="utf-8", opener=private) as file:
                file.write(page("open.html", address=address))
            webbrowser.open(path.as_uri())

    thread = Thread(target=launch, daemon=True)
    thread.start()
    return thread


def remove_launch_page(address: str) -> None:
    with suppress(OSError):
        launch_page(address).unlink()
