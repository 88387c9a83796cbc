"""`assess`: one person's recordings as one report."""

import datetime
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hearwhy.assessment.findings import AssessmentFindings, Recorded
from hearwhy.assessment.own_norms import read_norms
from hearwhy.assessment.put_back import with_put_back
from hearwhy.assessment.selection import select_visit
from hearwhy.assessment.stored import findings_file, read_assessment
from hearwhy.assessment.visit import VisitRequest, assess_visit
from hearwhy.core.arguments import PathLike, several, takes_paths
from hearwhy.core.errors import InputError, unknown
from hearwhy.core.text import number, spelling_key
from hearwhy.data.files_read import files_read
from hearwhy.data.inputs import Inputs, gather_inputs
from hearwhy.data.languages import language_code
from hearwhy.inference.corrected_transcript import with_transcript
from hearwhy.inference.measure_requests import with_tasks
from hearwhy.inference.transcript import TIME_LIMIT_S
from hearwhy.model.built_in import RATINGS
from hearwhy.narrative.chart_note import chart_note
from hearwhy.narrative.chats import Chat, open_chat
from hearwhy.narrative.language import Language, language_for, load_language
from hearwhy.narrative.patient.visit import CHARTED, patient_sections
from hearwhy.narrative.writing import write_narrative
from hearwhy.report.assessment import assessment_pages, page_values
from hearwhy.report.notebook import WithPage
from hearwhy.report.reasons import shown_reasons
from hearwhy.results.output import optional_folder, write_files

if TYPE_CHECKING:
    from hearwhy.inference.saved_model import ModelSource, SavedModel

FILES = ("report.html", "patient.html", "note.txt", "findings.json")
RETRIEVERS = ("measures", "text")


class Assessment(WithPage, AssessmentFindings, frozen=True):
    """Its page is the clinician's."""


@takes_paths("inputs", "put_back", "out", "model", "recogniser", "writer", "norms", "previous", "transcript")
def assess(
    inputs: Inputs,
    out: PathLike | None = None,
    *,
    task: str | None = None,
    trials: str | Sequence[str] = (),
    model: "ModelSource | None" = None,  # noqa: UP037  # help() evaluates it, and its import brings in torch
    person: str | None = None,
    date: str | datetime.date | None = None,
    sex: str | None = None,
    age: float | None = None,
    language: str | None = None,
    report_language: str | None = None,
    transcript: PathLike | None = None,
    target: str | None = None,
    put_back: PathLike | Sequence[PathLike] | None = None,
    norms: PathLike | None = None,
    estimates: bool = True,
    note: str = "",
    own_rating: str | Sequence[str] | None = None,
    previous: PathLike | AssessmentFindings | None = None,
    recogniser: PathLike | None = None,
    time_limit: float = TIME_LIMIT_S,
    cases: int = 3,
    retriever: str = "measures",
    writer: PathLike | None = None,
    endpoint: str | None = None,
    share_cases: bool = False,
    rate: int | None = None,
    channel: int | None = None,
    sheet: str | None = None,
    device: str = "auto",
    overwrite: bool = False,
) -> Assessment:
    """Measure one person's recordings against the ranges that fit them, and tell the result in words.

    Args:
        inputs: Audio files, folders, manifests, a DataFrame, or arrays at `rate`.
        out: The folder for the two pages, the note and the findings. Without it, nothing is written.
        task: The task of the rows that name none, such as `vowel` or `speech`.
        trials: The names of a DDK take's trials in order, such as `"pa,ta,ka,pataka"`.
        model: A study or its folder, whose model adds its opinion, its reasons and similar cases.
        person: The person's code. It picks their rows from a manifest of several people.
        date: The visit's date, such as `2026-03-14`. It picks that day's rows.
        sex: `f` or `m`, for the rows that give none.
        age: In years, for the rows that give none.
        language: The language of the rows that name none, such as `en`.
        report_language: The language of the patient's page, `en` or `ko`, if not the one spoken.
        transcript: What was said, or `CAPE-V`; or the CHAT, TextGrid or text file that holds it.
        target: The word to be named or the text to be read, for the rows that give none.
        put_back: Unfit takes that are to count all the same.
        norms: A table of your own reference ranges, which come before the built-in ones.
        estimates: Whether to estimate the CAPE-V ratings, which needs the encoder.
        note: Your impression, for the note.
        own_rating: Your own ratings, such as `"severity=40"`.
        previous: An earlier assessment or its folder, for the change since then.
        recogniser: A Whisper or a trained recogniser, in the place of the usual one.
        time_limit: The seconds after the prompt within which a naming answer counts.
        cases: How many similar cases to show.
        retriever: How they are found: `measures` or `text`.
        writer: A language model's folder, or its name at `endpoint`, to write the narrative.
        endpoint: The address of an OpenAI-compatible server.
        share_cases: Whether the endpoint may be sent the similar cases' figures.
        rate: The sample rate of arrays, in hertz.
        channel: The channel to use, counted from 1.
        sheet: The sheet to read, where a workbook has several that list recordings.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        An `Assessment`, which holds what `findings.json` holds, and has `folder` and `page`.

    Example:
        >>> visit = hearwhy.assess("vowel.wav", "visit", task="vowel", sex="f", age=68)
        >>> visit.tasks[0].results["cpps_db"].value, visit.voice.severity
    """
    if retriever not in RETRIEVERS:
        raise unknown("retriever", retriever, RETRIEVERS)
    given = list(gather_inputs(inputs, rate=rate, channel=channel, sheet=sheet, tables_first=True))
    own = select_visit(given, person=person, date=date, sex=sex, age=age, language=language)
    recordings = [each.with_defaults(target=target) for each in with_transcript(own.recordings, transcript)]
    recordings = with_put_back(with_tasks(recordings, task, trials), several(put_back))
    wording = load_language(language_code(report_language)) if report_language else language_for(own.language)
    own_norms = [] if norms is None else read_norms(Path(norms))
    own_ratings = dict(map(_own_rating, several(own_rating)))
    earlier = None if previous is None else _earlier_visit(previous, own.person, own.date)
    read = files_read([inputs, norms, _stored_file(previous)])
    with optional_folder(out, "assess", FILES, overwrite=overwrite, inputs=read) as stage:
        visit = VisitRequest(
            recordings=recordings,
            person=own.person,
            date=own.date,
            sex=own.sex,
            age=own.age,
            warnings=own.warnings,
            model=None if model is None else _opened(model, device),
            estimates=estimates,
            norms=own_norms,
            cases=max(0, cases),
            retriever=retriever,
            recogniser=recogniser,
            time_limit_s=time_limit,
            device=device,
        )
        chat = open_chat(writer, endpoint)
        findings, values = report_visit(
            visit, wording, note=note, own_ratings=own_ratings, previous=earlier, chat=chat, share_cases=share_cases
        )
        _require_usable(findings.recordings)
        pages = assessment_pages(values)
        if stage:
            write_files(stage, {**pages, "note.txt": values["chart_note"] + "\n", "findings.json": findings})
    return Assessment(**dict(findings), folder=Path(out) if out else None, page=pages["report.html"])


def report_visit(
    visit: VisitRequest,
    language: Language,
    *,
    note: str = "",
    own_ratings: Mapping[str, float] | None = None,
    previous: AssessmentFindings | None = None,
    chat: Chat | None = None,
    share_cases: bool = False,
) -> tuple[AssessmentFindings, dict[str, Any]]:
    """The findings with their narrative, and the values that the pages' blocks are given. The app shares it."""
    assessed = assess_visit(visit)
    narrative, authorship = write_narrative(assessed.evidence, language, chat, share_cases=share_cases)
    findings = AssessmentFindings(
        **dict(assessed.evidence),
        language=language.code,
        narrative=narrative,
        authorship=authorship,
        note=note,
        own_ratings=dict(own_ratings or {}),
    )
    maps = []
    if visit.model:
        from hearwhy.narrative.explanation import tell_explanation  # these bring in torch
        from hearwhy.report.exhibits import shown

        outcome = visit.model.model.card.outcome
        maps = [shown(each, tell_explanation(each.explanation, outcome)) for each in assessed.maps]
    reasons, voice_reasons = map(shown_reasons, (assessed.traits, assessed.voice_traits))
    values = page_values(findings, assessed.playbacks, maps, reasons, voice_reasons, language)
    values["chart_note"] = chart_note(findings, previous)
    values["sections"] = patient_sections(findings, language)
    values["charted"] = CHARTED
    return findings, values


def _own_rating(text: str) -> tuple[str, float]:
    name, _, given = text.partition("=")
    value = number(given)
    if value is None or not name.strip():
        raise InputError(f"--own-rating '{text}' needs a name and a number, as severity=40.")
    if name.strip().lower() in RATINGS and not 0 <= value <= 100:
        raise InputError(f"--own-rating '{text}' is not on the CAPE-V's scale, from 0 to 100.")
    return " ".join(name.lower().split()), value


def _earlier_visit(
    source: PathLike | AssessmentFindings, person: str, date: datetime.date | None
) -> AssessmentFindings:
    earlier = read_assessment(source)
    if not (person and date and earlier.person and earlier.date):
        raise InputError("--previous needs both visits to have a --person and a --date.")
    if spelling_key(earlier.person) != spelling_key(person):
        raise InputError(f"--previous is a visit of {earlier.person}, and this is one of {person}.")
    if earlier.date >= date:
        raise InputError(f"--previous is of {earlier.date}, which is not before {date}.")
    return earlier


def _stored_file(visit: PathLike | AssessmentFindings | None) -> Path | None:
    """Where its findings lie, if they were written."""
    if isinstance(visit, Assessment):
        return findings_file(visit.folder) if visit.folder else None
    if visit is None or isinstance(visit, AssessmentFindings):
        return None
    return findings_file(visit)


def _opened(model: ModelSource, device: str) -> SavedModel:
    from hearwhy.inference.saved_model import open_model  # brings in torch

    return open_model(model, device)


def _require_usable(recordings: Sequence[Recorded]) -> None:
    for each in recordings:
        if each.sound or (each.transcript and each.transcript.naming):
            return
    raise InputError(f"No recording can be used. {recordings[0].file}: {recordings[0].reason}.")
