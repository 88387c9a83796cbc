"""What every request of the app is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Annotated
from urllib.parse import quote, urlsplit

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from hearwhy.web.analysis import Analysis
from hearwhy.web.pages import page
from hearwhy.web.store import Store
from hearwhy.web.worker import Worker


@dataclass(frozen=True, eq=False)
class Clinic:
    """`address` is that of its first page. A record is read, changed and written back under `changing`."""

    store: Store
    worker: Worker
    address: str
    given_models: Sequence[Path] = ()
    changing: Lock = field(default_factory=Lock)

    @property
    def root(self) -> str:
        """Where its addresses start."""
        return urlsplit(self.address).path.removesuffix("/")

    @property
    def models(self) -> dict[str, Path]:
        """Those in the data folder's `models/`, and those named at the start."""
        found = (*sorted((self.store.root / "models").iterdir()), *self.given_models)
        models = {}
        for folder in found:
            if (folder / "card.json").is_file() or (folder / "model" / "card.json").is_file():
                name = folder.parent.name if folder.name == "model" else folder.name
                models[name] = folder
        return models

    def analysis(self, person: str) -> Analysis:
        return Analysis(self.store, self.models, self.root, person)

    def page(self, template: str, status: int = 200, **values: object) -> HTMLResponse:
        return HTMLResponse(page(template, root=self.root, **values), status)


def _clinic(request: Request) -> Clinic:
    return request.app.state.clinic


Here = Annotated[Clinic, Depends(_clinic)]


def attachment(name: str) -> dict[str, str]:
    return {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}",
    }
