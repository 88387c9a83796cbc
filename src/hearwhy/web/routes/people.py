"""The list of people, and each one's history."""

import datetime

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

from hearwhy.web.analysis import forget
from hearwhy.web.clinic import Here, attachment
from hearwhy.web.exports import file_name
from hearwhy.web.launch import remove_launch_page
from hearwhy.web.records import Details, Person
from hearwhy.web.visit_takes import VisitTakes

router = APIRouter()


@router.get("/")
def people(clinic: Here) -> HTMLResponse:
    remove_launch_page(clinic.address)
    found, faults = clinic.store.people.read()
    return clinic.page("people.html", people=found[::-1], faults=faults)


@router.post("/people")
def add_person(clinic: Here, details: Details) -> dict[str, str]:
    person = Person(**dict(details))
    with clinic.changing:
        clinic.store.require_own_code(person)
        clinic.store.people.put(person)
    return {"go": f"{clinic.root}/people/{person.id}"}


@router.get("/people/{person}")
def history(clinic: Here, person: str) -> HTMLResponse:
    store = clinic.store
    visits = {occasion: VisitTakes.read(store, person, each.id) for occasion, each in store.occasions(person).items()}
    return clinic.page("history.html", person=store.people.get(person), visits=visits)


@router.get("/people/{person}/trend")
async def trend(clinic: Here, person: str) -> HTMLResponse:
    return HTMLResponse(await clinic.worker.run(clinic.analysis(person).trend))


@router.get("/people/{person}/progress.csv")
async def progress_table(clinic: Here, person: str) -> Response:
    name = file_name(clinic.store.people.get(person).code, "progress.csv")
    files = await clinic.worker.run(clinic.analysis(person).progress_files)
    return Response(files["progress.csv"], headers=attachment(name))


@router.post("/people/{person}")
def change_person(clinic: Here, person: str, details: Details) -> dict[str, str]:
    with clinic.changing:
        old = clinic.store.people.get(person)
        today = datetime.date.today()
        changed = old.model_copy(update=dict(details))
        if details.age == old.age_at(today):  # the form came back with the age that it was shown
            changed = changed.model_copy(update={"age": old.age})
        else:
            changed = changed.model_copy(update={"age_on": today})
        clinic.store.require_own_code(changed)
        clinic.store.people.put(changed)
    return {}


@router.delete("/people/{person}")
def delete_person(clinic: Here, person: str) -> dict[str, str]:
    """The app keeps no features on disk beside a person's own files, and the worker's memory goes with it."""
    with clinic.changing:
        clinic.store.people.delete(person)
    clinic.worker.send(forget)
    return {"go": f"{clinic.root}/"}
