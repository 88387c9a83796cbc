"""Exporting a person, and importing one."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response, StreamingResponse
from starlette.background import BackgroundTask

from hearwhy.core.errors import InputError
from hearwhy.web.archive import write_archive
from hearwhy.web.clinic import Clinic, Here, attachment
from hearwhy.web.exports import file_name
from hearwhy.web.importing import unpack
from hearwhy.web.records import Person
from hearwhy.web.store import Store

router = APIRouter()


@router.get("/people/{person}/export")
async def export(clinic: Here, person: str) -> Response:
    """A visit that cannot be analysed is exported without its report."""
    name = file_name(clinic.store.people.get(person).code)
    analysis = clinic.analysis(person)
    reports = {}
    progress = {}
    for visit in clinic.store.visits(person).all():
        with suppress(InputError):
            reports[visit.id] = await clinic.worker.run(analysis.visit_files, visit.id)
    with suppress(InputError):
        progress = await clinic.worker.run(analysis.progress_files)
    packed = tempfile.TemporaryFile(dir=clinic.store.spare)  # noqa: SIM115
    await run_in_threadpool(write_archive, packed, clinic.store, person, reports, progress)
    packed.seek(0)
    return StreamingResponse(
        iter(lambda: packed.read(1 << 20), b""),
        headers=attachment(f"{name}.zip"),
        background=BackgroundTask(packed.close),
    )


@router.post("/archives")
async def import_person(clinic: Here, request: Request) -> dict[str, str]:
    with tempfile.TemporaryFile(dir=clinic.store.spare) as packed:
        async for chunk in request.stream():
            packed.write(chunk)
        person = await run_in_threadpool(_imported, clinic, packed)
    return {"go": f"{clinic.root}/people/{person.id}"}


def _imported(clinic: Clinic, packed: IO[bytes]) -> Person:
    with tempfile.TemporaryDirectory(dir=clinic.store.spare) as folder:
        stage = Store(Path(folder))
        stage.prepare()
        person = unpack(packed, stage)
        with clinic.changing:
            clinic.store.require_own_code(person)
            stage.people.move(person.id, clinic.store.people.folder)
    return person
