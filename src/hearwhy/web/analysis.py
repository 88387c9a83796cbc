"""The app's analyses, through the code of `assess` and `progress`. They run in the worker, and change no take."""

import hashlib
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hearwhy.assessment.findings import AssessmentFindings, Recorded
from hearwhy.assessment.stored import read_assessment
from hearwhy.assessment.trends import follow
from hearwhy.assessment.visit import VisitRequest, examine_all
from hearwhy.commands.assess import report_visit
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Recording
from hearwhy.core.tier import Span, Tier
from hearwhy.core.version import VERSION
from hearwhy.data.textgrid import write_textgrid
from hearwhy.measures.catalogue import METHOD
from hearwhy.narrative.chart_note import chart_note
from hearwhy.narrative.language import language_for
from hearwhy.report.assessment import assessment_pages
from hearwhy.report.measurement_table import measurement_rows
from hearwhy.report.terms import TASK_TITLES
from hearwhy.report.trends import trend_values
from hearwhy.results.records import Notice
from hearwhy.results.tables import write_csv
from hearwhy.web.pages import page
from hearwhy.web.records import Person, Take, Trial
from hearwhy.web.store import Store

FINDINGS = "findings.json"
STAMP = "findings.stamp"
MOST_REMEMBERED = 150
_memo: dict[object, Any] = {}


@dataclass(frozen=True)
class Analysis:
    """Of one person. `models` are the saved ones by name, and `root` is where the app's addresses start."""

    store: Store
    models: Mapping[str, Path]
    root: str
    person: str

    def prepare(self, visit: str) -> None:
        """Measures ahead of the request for the report."""
        examine_all(self._visit(visit, self._takes(visit)))

    def report(self, visit: str) -> str:
        takes = self._takes(visit)
        here = f"{self.root}/people/{self.person}/visits/{visit}"
        if not takes:
            return page("report_body.html", found=None, here=here)
        findings, values = self._assessed(visit, takes)
        values["chart_note"] = chart_note(findings, self._previous(visit))
        return page("report_body.html", takes=takes, here=here, root=self.root, **values)

    def patient_page(self, visit: str) -> str:
        return assessment_pages(self._assessed(visit, self._some_takes(visit))[1])["patient.html"]

    def table(self, visit: str) -> bytes:
        recordings = self._findings(visit, self._some_takes(visit)).recordings
        measured = [
            (each, one.model_copy(update={"file": each.file, "speaker": ""}))
            for each in recordings
            for one in each.measurements
        ]
        rows = measurement_rows([one for _, one in measured])
        for row, (each, _) in zip(rows, measured, strict=True):
            if each.transcript and each.transcript.naming:
                row["text"] = each.transcript.text
                row.update(each.transcript.naming.model_dump(include={"target", "correct", "overruled", "latency_s"}))
        with self._scratch() as folder:
            path = Path(folder, "measures.csv")
            write_csv(path, rows)
            return path.read_bytes()

    def textgrid(self, visit: str, take: str) -> bytes:
        takes = self._some_takes(visit)
        recordings = self._findings(visit, takes).recordings
        by_take = {each.id: recorded for each, recorded in zip(takes, recordings, strict=True)}
        if take not in by_take:
            raise InputError("This take is left out of the report, so it has no TextGrid.")
        recorded = by_take[take]
        with self._scratch() as folder:
            path = Path(folder, "take.TextGrid")
            write_textgrid(path, _tiers(recorded), end=recorded.seconds or 1)
            return path.read_bytes()

    def trend(self) -> str:
        visits = [(each, self._takes(each.id)) for each in self.store.visits(self.person).all()]
        found = [(visit.date, self._findings(visit.id, takes)) for visit, takes in visits if takes]
        if not found:
            return page("trend_body.html", found=None)
        return page("trend_body.html", **trend_values(follow(found, {})))

    def _previous(self, name: str) -> AssessmentFindings | None:
        visits = self.store.visits(self.person)
        date = visits.get(name).date
        earlier = [each for each in visits.all() if each.date < date and self._takes(each.id)]
        last = max(earlier, key=lambda each: each.date, default=None)
        return self._findings(last.id, self._takes(last.id)) if last else None

    def _takes(self, visit: str) -> list[Take]:
        return [each for each in self.store.takes(self.person, visit).all() if not each.left_out]

    def _some_takes(self, visit: str) -> list[Take]:
        takes = self._takes(visit)
        if not takes:
            raise InputError("This visit has no take yet. Record one first.")
        return takes

    def _findings(self, visit: str, takes: Sequence[Take]) -> AssessmentFindings:
        """As they were stored, unless something has changed since."""
        folder = self.store.takes(self.person, visit).folder
        with suppress(OSError, InputError):
            if (folder / STAMP).read_bytes() == self._stamp(visit, takes):
                return read_assessment(folder / FINDINGS)
        return self._assessed(visit, takes)[0]

    def _assessed(self, visit: str, takes: Sequence[Take]) -> tuple[AssessmentFindings, dict[str, Any]]:
        stamp = self._stamp(visit, takes)
        plain = self._visit(visit, takes)
        stored = self.store.visits(self.person).get(visit)
        language = language_for(self.store.people.get(self.person).language)
        is_complete = True
        try:
            request = replace(plain, model=self._model(stored.model)) if stored.model else plain
            findings, values = report_visit(request, language, note=stored.note)
        except InputError as error:
            findings, values = report_visit(plain, language, note=stored.note)
            is_complete = False
            notice = Notice(code="no-model", message=f"The model was not used. {error}")
            values["found"] = findings.model_copy(update={"warnings": [*findings.warnings, notice]})
        shelf = self.store.takes(self.person, visit)
        shelf.write(shelf.folder / FINDINGS, findings.model_dump_json(indent=1).encode())
        if findings.voice.lacks_encoder or any(each.code == "no-recogniser" for each in findings.warnings):
            is_complete = False
        # Without their stamp, incomplete findings are made anew at the next request.
        shelf.write(shelf.folder / STAMP, stamp if is_complete else b"")
        return findings, values

    def _model(self, name: str) -> Any:
        from hearwhy.inference.saved_model import open_model  # brings in torch

        if name not in self.models:
            raise InputError(f"'{name}' is no longer among the saved models.")
        return open_model(self.models[name], "auto")

    def _stamp(self, visit: str, takes: Sequence[Take]) -> bytes:
        records = (self.store.people.get(self.person), self.store.visits(self.person).get(visit), *takes)
        content = f"{VERSION} {METHOD}" + "".join(each.model_dump_json() for each in records)
        return hashlib.sha256(content.encode()).hexdigest().encode()

    def _visit(self, name: str, takes: Sequence[Take]) -> VisitRequest:
        person = self.store.people.get(self.person)
        visit = self.store.visits(self.person).get(name)
        shelf = self.store.takes(self.person, name)
        recordings = [
            _recording(take, number, shelf.path(take.id, take.suffix), person)
            for number, take in enumerate(takes, start=1)
        ]
        if len(_memo) > MOST_REMEMBERED:
            _memo.clear()
        return VisitRequest(recordings, person.code, visit.date, person.sex, person.age_at(visit.date), memo=_memo)

    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self.store.people.spare)


def _recording(take: Take, number: int, path: Path, person: Person) -> Recording:
    usual_title = take.text if take.task == "naming" else TASK_TITLES[take.task]
    recording = replace(take_recording(take, path), file=f"{number}. {take.name or usual_title}")
    return replace(recording, sex=person.sex).with_defaults(language=person.language)


def take_recording(take: Take, path: Path) -> Recording:
    is_naming = take.task == "naming"
    recording = Recording(
        take.name,
        path,
        channel=take.channel,
        task=take.task,
        clinician_spans=tuple(Span(start, end) for start, end in take.excluded),
        correct=take.verdict == "right" if take.verdict else None,
        put_back=take.put_back,
        prompt_time=take.prompt_time,
    )
    if is_naming:
        return recording.with_defaults(target=take.text)
    return recording.with_defaults(transcript=take.transcript.strip() if take.task == "discourse" else take.text)


def _tiers(recorded: Recorded) -> list[Tier]:
    """A DDK take's trials and syllables, or another's speech and words; and what was left out of it."""
    trials = [
        Trial.model_validate({"task": each.task, "syllables": [(span.start, span.end) for span in each.segments]})
        for each in recorded.measurements
        if each.trial
    ]
    tiers = syllable_tiers(trials)
    if not tiers:
        speech = tuple(Span(each.start or 0, each.end or 0, each.task) for each in recorded.measurements)
        utterances = recorded.transcript.utterances if recorded.transcript else []
        words = tuple(Span(word.start, word.end, word.text) for utterance in utterances for word in utterance)
        tiers = [Tier("speech", speech), Tier("words", words)]
    return [*tiers, Tier("clinician", recorded.excluded)]


def syllable_tiers(trials: Sequence[Trial]) -> list[Tier]:
    own = [each for each in trials if each.syllables]
    whole = tuple(Span(each.syllables[0][0], each.syllables[-1][1], each.task) for each in own)
    parts = tuple(Span(*span, str(number)) for each in own for number, span in enumerate(each.syllables, start=1))
    return [Tier("trials", whole), Tier("syllables", parts)] if own else []
