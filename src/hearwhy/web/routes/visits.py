"""A visit: recording it, and reading its report."""

import datetime

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response
from pydantic import BaseModel, Field

from hearwhy.core.errors import InputError
from hearwhy.core.tasks import OTHER_NAMES, TASKS
from hearwhy.narrative.language import language_for
from hearwhy.web.analysis import forget
from hearwhy.web.clinic import Clinic, Here, attachment
from hearwhy.web.exports import file_name
from hearwhy.web.fields import Line, Note, ProtocolName, VisitDate
from hearwhy.web.protocols import SCALES, STANDARD_TEXTS, ratings_of, sentence_of
from hearwhy.web.records import Visit

router = APIRouter(prefix="/people/{person}/visits")
PATIENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
# What a dropped file's name may call its task. One letter is likelier part of a code.
TASK_NAMES = {name: name for name in TASKS} | {name: task for name, task in OTHER_NAMES.items() if len(name) > 1}


class VisitDetails(BaseModel, frozen=True):
    """Of an existing visit, only the fields that are sent are changed."""

    date: VisitDate = Field(default_factory=datetime.date.today)
    protocol: ProtocolName = ""
    sentence: Line = ""
    note: Note = ""
    model: Line = ""


@router.post("")
def add_visit(clinic: Here, person: str, details: VisitDetails) -> dict[str, str]:
    """It starts with the model and the sentence of the last such visit, so that the two can be compared."""
    shelf = clinic.store.visits(person)
    visit = Visit(date=details.date, protocol=details.protocol)
    alike = [each for each in shelf.all() if each.protocol in (details.protocol, "")]
    if alike:
        visit = visit.model_copy(update={"model": alike[-1].model, "sentence": alike[-1].sentence})
    shelf.put(visit)
    return {"go": f"{clinic.root}/people/{person}/visits/{visit.id}"}


@router.get("/{visit}")
def recording_page(clinic: Here, person: str, visit: str) -> HTMLResponse:
    stored = clinic.store.people.get(person)
    return _page(
        clinic,
        "record.html",
        person,
        visit,
        language=language_for(stored.language),
        pictures=clinic.store.pictures.all(),
        sentence=sentence_of(clinic.store.visits(person).get(visit), stored),
        standard_text=STANDARD_TEXTS.get(stored.language),
        task_names=TASK_NAMES,
    )


@router.post("/{visit}")
def change_visit(clinic: Here, person: str, visit: str, details: VisitDetails) -> dict[str, str]:
    with clinic.changing:
        shelf = clinic.store.visits(person)
        shelf.put(shelf.get(visit).model_copy(update=details.model_dump(exclude_unset=True)))
    return {}


@router.post("/{visit}/ratings")
def rate_visit(clinic: Here, person: str, visit: str, sent: dict[str, float | None]) -> dict[str, str]:
    """A rating that is sent empty is removed."""
    for name, value in sent.items():
        if name not in SCALES:
            raise InputError(f"There is no rating of {name}.")
        if value is not None and not 0 <= value <= SCALES[name][0]:
            raise InputError(f"The rating of {name} must lie from 0 to {SCALES[name][0]}.")
    with clinic.changing:
        shelf = clinic.store.visits(person)
        old = shelf.get(visit)
        ratings = {name: value for name, value in (old.ratings | sent).items() if value is not None}
        shelf.put(old.model_copy(update={"ratings": ratings}))
    return {}


@router.delete("/{visit}")
def delete_visit(clinic: Here, person: str, visit: str) -> dict[str, str]:
    with clinic.changing:
        clinic.store.visits(person).delete(visit)
    clinic.worker.send(forget)
    return {"go": f"{clinic.root}/people/{person}"}


@router.get("/{visit}/report")
def report_page(clinic: Here, person: str, visit: str) -> HTMLResponse:
    scales = ratings_of(clinic.store.visits(person).get(visit))
    return _page(clinic, "visit_report.html", person, visit, models=list(clinic.models), scales=scales)


@router.get("/{visit}/findings")
async def report(clinic: Here, person: str, visit: str) -> HTMLResponse:
    return HTMLResponse(await clinic.worker.run(clinic.analysis(person).report, visit))


@router.get("/{visit}/patient")
async def patient_page(clinic: Here, person: str, visit: str) -> HTMLResponse:
    text = await clinic.worker.run(clinic.analysis(person).patient_page, visit)
    return HTMLResponse(text, headers={"Content-Security-Policy": PATIENT_POLICY})


@router.get("/{visit}/measures.csv")
async def table(clinic: Here, person: str, visit: str) -> Response:
    name = file_name(clinic.store.people.get(person).code, clinic.store.occasion_of(person, visit))
    return Response(await clinic.worker.run(clinic.analysis(person).table, visit), headers=attachment(f"{name}.csv"))


def _page(clinic: Clinic, template: str, person: str, visit: str, **values: object) -> HTMLResponse:
    return clinic.page(
        template,
        200,
        here=f"{clinic.root}/people/{person}/visits/{visit}",
        person=clinic.store.people.get(person),
        visit=clinic.store.visits(person).get(visit),
        occasion=clinic.store.occasion_of(person, visit),
        **values,
    )
