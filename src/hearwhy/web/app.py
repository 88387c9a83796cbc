"""The app's routes put together, with its files and its errors."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles

from hearwhy.web.clinic import Clinic
from hearwhy.web.pages import compile_pages, page
from hearwhy.web.refusals import KINDS, refusal
from hearwhy.web.routes import archives, downloads, people, pictures, sounds, takes, visits
from hearwhy.web.store import NotThere

SHARED = {"blocks.css": ("page.css", "player.css", "person.css"), "player.js": ("player.js",)}


def make_app(clinic: Clinic) -> FastAPI:
    compile_pages()
    app = FastAPI(openapi_url=None, docs_url=None, redoc_url=None)
    app.state.clinic = clinic
    for part in (people, visits, takes, sounds, archives, pictures, downloads):
        app.include_router(part.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))

    @app.get("/shared/{name}")
    def shared(name: str) -> Response:
        """The reports' own styles and player."""
        if name not in SHARED:
            raise NotThere("There is no such page.")
        media_type = "text/css" if name.endswith("css") else "text/javascript"
        return Response("\n".join(map(page, SHARED[name])), media_type=media_type)

    def refused(request: Request, error: Exception) -> Response:
        message, status = refusal(error)
        is_page = "text/html" in request.headers.get("accept", "")
        return clinic.page("error.html", status, message=message) if is_page else PlainTextResponse(message, status)

    for kind in KINDS:
        app.add_exception_handler(kind, refused)
    return app
