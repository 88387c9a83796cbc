"""The app's analyses, through the code of `assess` and `progress`. They run in the worker, and change no take."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hearwhy.assessment.change import Occasion
from hearwhy.assessment.findings import AssessmentFindings
from hearwhy.assessment.stored import read_assessment
from hearwhy.assessment.trends import ProgressFindings, follow
from hearwhy.assessment.visit import VisitRequest, examine_all, file_state
from hearwhy.commands.assess import report_visit
from hearwhy.core.errors import InputError
from hearwhy.core.version import VERSION
from hearwhy.measures.catalogue import METHOD
from hearwhy.narrative.language import language_for
from hearwhy.report.assessment import assessment_pages
from hearwhy.report.trends import progress_page, progress_rows, trend_values
from hearwhy.results.records import Notice
from hearwhy.web.exports import csv_bytes, measure_rows, textgrid_bytes
from hearwhy.web.pages import page
from hearwhy.web.store import Store
from hearwhy.web.visit_takes import VisitTakes

FINDINGS = "findings.json"
STAMP = "findings.stamp"
MOST_REMEMBERED = 150
REMEMBERED_PER_TAKE = 4  # so that a long naming test is not forgotten at each request
PASSING = ("no-model", "no-recogniser")
_memo: dict[object, Any] = {}


def forget(visit: Path | None = None) -> None:
    """All that was measured, and the findings stored in this visit's folder."""
    _memo.clear()
    if visit:
        for name in (STAMP, FINDINGS):
            (visit / name).unlink(missing_ok=True)


@dataclass(frozen=True)
class Analysis:
    """Of one person. `models` are the saved ones by name, and `root` is where the app's addresses start."""

    store: Store
    models: Mapping[str, Path]
    root: str
    person: str

    def prepare(self, visit: str) -> None:
        """Measures ahead of the request for the report."""
        examine_all(_request(self._takes(visit)))

    def report(self, visit: str) -> str:
        own = self._takes(visit)
        values = self._assessed(own, self._previous(visit))[1] if own.counted else {"found": None}
        here = f"{self.root}/people/{self.person}/visits/{visit}"
        return page("report_body.html", own=own, here=here, root=self.root, **values)

    def patient_page(self, visit: str) -> str:
        return assessment_pages(self._assessed(self._some_takes(visit))[1])["patient.html"]

    def table(self, visit: str) -> bytes:
        return csv_bytes(measure_rows(self._findings(self._some_takes(visit))), self.store.spare)

    def textgrid(self, visit: str, take: str) -> bytes:
        own = self._some_takes(visit)
        wanted = own.find(take)
        if wanted not in own.counted:
            raise InputError("This take is left out of the report, so it has no TextGrid.")
        return textgrid_bytes(self._findings(own).recordings[own.counted.index(wanted)], self.store.spare)

    def visit_files(self, visit: str) -> dict[str, bytes]:
        """What an archive holds of a visit beside its takes, by name."""
        own = self._some_takes(visit)
        findings, values = self._assessed(own, self._previous(visit))
        files = {name: text.encode() for name, text in assessment_pages(values).items()}
        files["note.txt"] = f"{values['chart_note']}\n".encode()
        files["measures.csv"] = csv_bytes(measure_rows(findings), self.store.spare)
        files[FINDINGS] = findings.model_dump_json(indent=1).encode()
        for each, recorded in zip(own.counted, findings.recordings, strict=True):
            files[f"{each.stem}.TextGrid"] = textgrid_bytes(recorded, self.store.spare)
        return files

    def trend(self) -> str:
        findings, omissions = self._followed()
        values = trend_values(findings) if findings else {"found": None}
        return page("trend_body.html", here=f"{self.root}/people/{self.person}", omissions=omissions, **values)

    def progress_files(self) -> dict[str, bytes]:
        findings, omissions = self._followed()
        if findings is None:
            raise InputError("No visit has a take yet. Record one first.")
        findings = findings.model_copy(update={"warnings": [*_notices(omissions), *findings.warnings]})
        return {
            "progress.html": progress_page(findings).encode(),
            "progress.csv": csv_bytes(progress_rows(findings), self.store.spare),
        }

    def _followed(self) -> tuple[ProgressFindings | None, list[str]]:
        """With what it lacks."""
        omissions = [f"A visit is not counted. {fault}" for fault in self.store.visits(self.person).read()[1].values()]
        found: list[tuple[Occasion, AssessmentFindings]] = []
        for occasion, visit in self.store.occasions(self.person).items():
            own = self._takes(visit.id)
            omissions += [f"{occasion}: {each}" for each in own.omissions]
            if own.counted:
                found.append((occasion, self._findings(own)))
        return follow(found, {}) if found else None, omissions

    def _previous(self, visit: str) -> AssessmentFindings | None:
        """The last visit that had one of this one's tasks."""
        names = [each.id for each in self.store.occasions(self.person).values()]
        earlier = names[: names.index(visit)] if visit in names else []
        tasks = {each.state.task for each in self._takes(visit).counted}
        for name in reversed(earlier):
            own = self._takes(name)
            if any(each.state.task in tasks for each in own.counted):
                return self._findings(own)
        return None

    def _takes(self, visit: str) -> VisitTakes:
        return VisitTakes.read(self.store, self.person, visit)

    def _some_takes(self, visit: str) -> VisitTakes:
        own = self._takes(visit)
        if not own.counted:
            raise InputError("This visit has no take that counts. Record one first.")
        return own

    def _findings(self, own: VisitTakes) -> AssessmentFindings:
        """As they were stored, unless something has changed since."""
        with suppress(OSError, InputError):
            if (own.folder / STAMP).read_bytes() == _stamp(own):
                return read_assessment(own.folder / FINDINGS)
        return self._assessed(own)[0]

    def _assessed(
        self, own: VisitTakes, previous: AssessmentFindings | None = None
    ) -> tuple[AssessmentFindings, dict[str, Any]]:
        stamp = _stamp(own)
        visit = own.visit

        def reported(request: VisitRequest) -> tuple[AssessmentFindings, dict[str, Any]]:
            language = language_for(own.person.language)
            return report_visit(request, language, note=visit.note, own_ratings=visit.ratings, previous=previous)

        plain = _request(own)
        try:
            findings, values = reported(replace(plain, model=self._model(visit.model)) if visit.model else plain)
        except InputError as error:
            if not visit.model:
                raise
            notice = Notice(code="no-model", message=f"The model was not used. {error}")
            findings, values = reported(replace(plain, warnings=[*plain.warnings, notice]))
        is_complete = not findings.voice.lacks_encoder and not any(each.code in PASSING for each in findings.warnings)
        shelf = self.store.takes(self.person, visit.id)
        shelf.write(own.folder / FINDINGS, findings.model_dump_json(indent=1).encode())
        # Without their stamp, incomplete findings are made anew at the next request.
        shelf.write(own.folder / STAMP, stamp if is_complete else b"")
        return findings, values

    def _model(self, name: str) -> Any:
        from hearwhy.inference.saved_model import open_model  # brings in torch

        if name not in self.models:
            raise InputError(f"'{name}' is no longer among the saved models.")
        return open_model(self.models[name], "auto")


def _request(own: VisitTakes) -> VisitRequest:
    if len(_memo) > MOST_REMEMBERED + REMEMBERED_PER_TAKE * len(own.counted):
        _memo.clear()
    person = own.person
    date = own.visit.date
    warnings = _notices(own.omissions)
    return VisitRequest(
        own.recordings(), person.code, date, person.sex, person.age_at(date), warnings=warnings, memo=_memo
    )


def _notices(omissions: list[str]) -> list[Notice]:
    return [Notice(code="not-counted", message=each) for each in omissions]


def _stamp(own: VisitTakes) -> bytes:
    """Of all that the findings depend on."""
    sounds = [file_state(each.path) for each in own.counted]
    content = (VERSION, METHOD, own.person, own.visit, own.recordings(), sounds, own.omissions)
    return hashlib.sha256(repr(content).encode(errors="backslashreplace")).hexdigest().encode()
