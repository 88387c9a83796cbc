"""A take's sound and its TextGrid."""

import hashlib

from fastapi import APIRouter
from fastapi.responses import FileResponse, Response

from hearwhy.assessment.visit import file_state
from hearwhy.audio.decode import read_audio
from hearwhy.audio.encode import flac_bytes
from hearwhy.core.errors import InputError
from hearwhy.report.pictures import PEAK
from hearwhy.web.clinic import Clinic, Here, attachment
from hearwhy.web.exports import file_name
from hearwhy.web.visit_takes import NumberedTake, VisitTakes

router = APIRouter(prefix="/people/{person}/visits/{visit}/takes/{take}")
LISTENING_RATE = 24_000


@router.get("/sound")
def sound(clinic: Here, person: str, visit: str, take: str) -> FileResponse:
    """As it came."""
    own = _whole(clinic, person, visit, take)
    return FileResponse(own.path, filename=_stem(clinic, person, visit, own) + own.take.suffix)


@router.get("/listen")
def listen(clinic: Here, person: str, visit: str, take: str) -> FileResponse:
    """Its channel, in a format that every browser plays. It is kept as a file, in which a player can seek."""
    own = _whole(clinic, person, visit, take)
    shelf = clinic.store.takes(person, visit)
    version = hashlib.sha256(ascii((file_state(own.path), own.state.channel)).encode()).hexdigest()[:8]
    path = shelf.path(take, f".listen-{version}.flac")
    if not path.is_file():
        audio = read_audio(own.path, channel=own.state.channel, rate=LISTENING_RATE)
        gain = PEAK / (float(abs(audio.samples).max()) or 1)
        shelf.write(path, flac_bytes(audio.with_samples(audio.samples * gain)))
    return FileResponse(path, media_type="audio/flac")


@router.get("/textgrid")
async def textgrid(clinic: Here, person: str, visit: str, take: str) -> Response:
    stem = _stem(clinic, person, visit, _whole(clinic, person, visit, take))
    content = await clinic.worker.run(clinic.analysis(person).textgrid, visit, take)
    return Response(content, headers=attachment(f"{stem}.TextGrid"))


def _whole(clinic: Clinic, person: str, visit: str, take: str) -> NumberedTake:
    own = VisitTakes.read(clinic.store, person, visit).find(take)
    if own.damage:
        raise InputError(own.damage)
    return own


def _stem(clinic: Clinic, person: str, visit: str, own: NumberedTake) -> str:
    """The same for both, so that `measure` finds the TextGrid beside the sound."""
    return file_name(clinic.store.people.get(person).code, clinic.store.occasion_of(person, visit), own.stem)
