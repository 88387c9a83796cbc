"""Takes: saved first, judged at once, and corrected by the clinician."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from hearwhy.assessment.quality_check import Verdict, check_take
from hearwhy.audio.decode import SUFFIXES
from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.core.tasks import find_trials
from hearwhy.core.words import plain
from hearwhy.web.analysis import forget
from hearwhy.web.clinic import Clinic, Here
from hearwhy.web.edits import Describe, Edit, LeaveOut, Step, TakeState
from hearwhy.web.records import Prompt, Take
from hearwhy.web.store import NotThere, Shelf
from hearwhy.web.visit_takes import NumberedTake, VisitTakes

router = APIRouter(prefix="/people/{person}/visits/{visit}")


class AddedTake(Take, frozen=True):
    number: int


@router.get("/list")
def take_list(clinic: Here, person: str, visit: str) -> HTMLResponse:
    """A take whose verdict is lacking, or is of a release that kept no length, is judged first."""
    shelf = clinic.store.takes(person, visit)
    for each in VisitTakes.read(clinic.store, person, visit).takes:
        if each.take.seconds is None and not each.damage:
            with suppress(InputError):
                _judged(clinic, shelf, each.take)
    own = VisitTakes.read(clinic.store, person, visit)
    return clinic.page("takes.html", own=own, here=f"{clinic.root}/people/{person}/visits/{visit}")


@router.post("/takes")
async def add_take(
    clinic: Here, person: str, visit: str, prompt: Annotated[Prompt, Query()], request: Request
) -> AddedTake:
    """The body is the sound. It is on the disk, and listed, before anything reads it."""
    suffix = PureWindowsPath(prompt.name).suffix.lower()
    take = Take(**dict(prompt), suffix=suffix if suffix in SUFFIXES else ".wav")
    _require_target(take.state)
    _require_trials(prompt)
    shelf = clinic.store.takes(person, visit)
    with shelf.writing(shelf.path(take.id, take.suffix)) as file:
        async for chunk in request.stream():
            file.write(chunk)
        take = take.model_copy(update={"size": file.tell()})
    added = await run_in_threadpool(_added, clinic, person, visit, take)
    clinic.worker.send(clinic.analysis(person).prepare, visit)
    return added


@router.post("/takes/{take}/edits")
def edit_take(clinic: Here, person: str, visit: str, take: str, edit: Annotated[Edit, Body()]) -> dict[str, str]:
    if isinstance(edit, Describe):
        _require_trials(edit)

    def edited(old: Take) -> Take:
        if isinstance(edit, LeaveOut) and old.seconds is not None and edit.span[0] >= old.seconds:
            raise InputError(f"This take ends at {old.seconds:.1f} s. Give a span that starts before that.")
        return old.with_edit(edit)

    return _change(clinic, clinic.store.takes(person, visit), take, edited)


@router.post("/takes/{take}/undo")
def undo(clinic: Here, person: str, visit: str, take: str, edit: Step) -> dict[str, str]:
    return _change(clinic, clinic.store.takes(person, visit), take, lambda old: old.with_undo(edit.id))


@router.post("/takes/{take}/redo")
def redo(clinic: Here, person: str, visit: str, take: str, edit: Step) -> dict[str, str]:
    return _change(clinic, clinic.store.takes(person, visit), take, lambda old: old.with_redo(edit.id))


@router.delete("/takes/{take}")
def delete_take(clinic: Here, person: str, visit: str, take: str) -> dict[str, str]:
    _remove(clinic, person, visit, take)
    folder = clinic.store.takes(person, visit).folder
    forget(folder)
    clinic.worker.send(forget, folder)  # and again after an analysis that is under way
    return {}


def _added(clinic: Clinic, person: str, visit: str, take: Take) -> AddedTake:
    visits = clinic.store.visits(person)
    with clinic.changing:
        shelf = clinic.store.takes(person, visit)
        shelf.put(take)
        stored = visits.get(visit)
        visits.put(stored.model_copy(update={"takes": [*stored.takes, take.id]}))
    try:
        judged = _judged(clinic, shelf, take)
    except NotThere:
        raise
    except InputError as error:
        _remove(clinic, person, visit, take.id)
        raise InputError(f"{take.name or 'The recording'} was not added: {str(error).rstrip('.')}.") from None
    return AddedTake(**dict(judged), number=VisitTakes.read(clinic.store, person, visit).find(take.id).number)


def _remove(clinic: Clinic, person: str, visit: str, take: str) -> None:
    visits = clinic.store.visits(person)
    with clinic.changing:
        stored = visits.get(visit)
        visits.put(stored.model_copy(update={"takes": [each for each in stored.takes if each != take]}))
        clinic.store.takes(person, visit).delete(take)


def _change(clinic: Clinic, shelf: Shelf[Take], take: str, change: Callable[[Take], Take]) -> dict[str, str]:
    with clinic.changing:
        old = shelf.get(take)
        changed = change(old)
        _require_target(changed.state)
        shelf.put(changed)
    if _judged_by(changed) != _judged_by(old):
        _judged(clinic, shelf, changed)
    return {}


def _require_target(take: TakeState) -> None:
    if take.task == "naming" and not plain(take.text):
        raise InputError("A naming take needs its target word. Type it under “Words”.")


def _require_trials(about: Prompt | Describe) -> None:
    if about.task == "ddk":
        find_trials(about.text)


def _judged_by(take: Take) -> object:
    state = take.state
    return state.task, state.channel, state.excluded


def _judged(clinic: Clinic, shelf: Shelf[Take], take: Take) -> Take:
    """Raises UnusableAudio only for a take that never had a verdict."""
    try:
        verdict = check_take(NumberedTake(0, take, shelf.path(take.id, take.suffix)).recording())
    except UnusableAudio as error:
        if not take.advice:
            raise
        verdict = Verdict((error.code,), f"It cannot be measured: {error}.", None)
    found = {"problems": verdict.problems, "advice": verdict.advice, "seconds": verdict.seconds or take.seconds}
    with clinic.changing:
        latest = shelf.get(take.id)
        if _judged_by(latest) != _judged_by(take):  # a later edit has its own verdict
            return latest
        return shelf.put(latest.model_copy(update=found))
