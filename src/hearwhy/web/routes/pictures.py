"""The clinician's own pictures for naming, and the recogniser that scores it."""

from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, HTMLResponse
from PIL import Image, ImageOps

from hearwhy.core.errors import InputError
from hearwhy.core.words import plain
from hearwhy.web.clinic import Here
from hearwhy.web.fields import Name, PictureUse
from hearwhy.web.records import Picture
from hearwhy.web.routes.downloads import has_recogniser

router = APIRouter()
LONGEST_SIDE = 1200
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")


@router.get("/pictures")
def picture_list(clinic: Here) -> HTMLResponse:
    pictures, faults = clinic.store.pictures.read()
    return clinic.page("pictures.html", pictures=pictures, faults=faults, has_recogniser=has_recogniser())


@router.post("/pictures")
async def add_picture(
    clinic: Here, word: Annotated[Name, Query()], request: Request, use: PictureUse = "naming"
) -> dict[str, str]:
    if not plain(word):
        raise InputError("Give the picture's word.")
    shelf = clinic.store.pictures
    picture = Picture(word=word, use=use)
    shelf.write(shelf.path(picture.id, ".png"), await run_in_threadpool(_redrawn, await request.body()))
    shelf.put(picture)
    return {}


@router.get("/pictures/{picture}")
def picture_file(clinic: Here, picture: str) -> FileResponse:
    return FileResponse(clinic.store.pictures.path(clinic.store.pictures.get(picture).id, ".png"))


@router.delete("/pictures/{picture}")
def delete_picture(clinic: Here, picture: str) -> dict[str, str]:
    clinic.store.pictures.delete(picture)
    return {}


def _redrawn(content: bytes) -> bytes:
    """Only its pixels are kept: no place, no date and no script."""
    try:
        image = ImageOps.exif_transpose(Image.open(BytesIO(content), formats=FORMATS))
        if image.mode.startswith("I"):  # grey of 16 bits, which Pillow would clip to 8
            image = image.convert("I").point(lambda level: level / 257)
        image = image.convert("RGBA")
    except OSError, ValueError, Image.DecompressionBombError:
        raise InputError("That is no picture that can be read. Use a JPEG or a PNG.") from None
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    buffer = BytesIO()
    Image.frombytes("RGBA", image.size, image.tobytes()).save(buffer, "PNG")
    return buffer.getvalue()
