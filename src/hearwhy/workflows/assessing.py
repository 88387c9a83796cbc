"""From one person's recordings to their findings and pages. The command and the app share it."""

import datetime
from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from hearwhy.core.arguments import PathLike
from hearwhy.core.recording import Recording
from hearwhy.core.text import spelling_key
from hearwhy.findings.assessment import AssessmentFindings, Evidence, Recorded
from hearwhy.findings.examination import Examined, examine, task_results
from hearwhy.findings.measurement import Request
from hearwhy.findings.records import Notice
from hearwhy.findings.transcript import Naming, Transcript
from hearwhy.measures.catalogue import TASKS
from hearwhy.measures.norms import built_in_norms
from hearwhy.model.measuring import measured_from
from hearwhy.narrative.chats import Chat
from hearwhy.narrative.language import Language
from hearwhy.narrative.writing import write_narrative
from hearwhy.parallel.workers import in_processes
from hearwhy.report.assessment import page_values
from hearwhy.workflows.measure import measuring_work_s, paired_vowels

if TYPE_CHECKING:
    from hearwhy.workflows.predict import SavedModel

Result = TypeVar("Result")
Memo = MutableMapping[object, Any]
VERDICTS = dict.fromkeys(("right", "true", "yes", "1"), True) | dict.fromkeys(("wrong", "false", "no", "0"), False)
NO_RECOGNISER = "the recogniser has not been downloaded"
MOST_PLAYERS = 60


@dataclass(frozen=True, eq=False)
class Visit:
    """The recordings have their tasks. `memo` keeps what was found of each, for a caller that asks again and again."""

    recordings: Sequence[Recording]
    language: Language
    person: str = ""
    date: datetime.date | None = None
    sex: str = ""
    age: float | None = None
    note: str = ""
    model: "SavedModel | None" = None
    cases: int = 3
    retriever: str = "measures"
    recogniser: PathLike | None = None
    chat: Chat | None = None
    share_cases: bool = False
    device: str = "auto"
    memo: Memo = field(default_factory=dict)


def assess_visit(visit: Visit) -> tuple[AssessmentFindings, dict[str, Any]]:
    """The findings, and the values that the pages' blocks are given."""
    examined, transcripts = examine_all(visit), _transcripts(visit)
    recorded = [
        each.recorded.model_copy(
            update={"file": recording.file, "transcript": transcript, "target": _target(recording)}
        )
        for each, recording, transcript in zip(examined, visit.recordings, transcripts, strict=True)
    ]
    tasks = task_results(recorded, built_in_norms(), visit.sex, visit.age)
    about: dict[str, Any] = {name: getattr(visit, name) for name in ("person", "date", "sex", "age")}
    about["simulated"] = any(each.is_simulated for each in visit.recordings)
    warnings, maps = _copies(recorded), []
    if any(each and each.reason == NO_RECOGNISER for each in transcripts):
        warnings.append(Notice(code="no-recogniser", message=f"No answer was scored by machine: {NO_RECOGNISER}."))
    if visit.model and tasks:
        from hearwhy.workflows.assess_model import consult  # brings in torch

        opinion = consult(
            visit.model,
            visit.recordings,
            recorded,
            tasks,
            person=visit.person,
            cases=visit.cases,
            retriever=visit.retriever,
        )
        tasks = task_results(recorded, [*opinion.norms, *built_in_norms()], visit.sex, visit.age)
        about |= {"decision": opinion.decision, "cases": opinion.cases, "retriever": opinion.retriever}
        about["shown_cases"], maps = min(visit.cases, len(opinion.cases)), list(opinion.maps)
        warnings += opinion.warnings
    evidence = Evidence(recordings=recorded, tasks=tasks, warnings=warnings, **about)
    narrative, authorship = write_narrative(evidence, visit.language, visit.chat, share_cases=visit.share_cases)
    findings = AssessmentFindings(
        **dict(evidence), language=visit.language.code, narrative=narrative, authorship=authorship, note=visit.note
    )
    sounds = {(row, at): examined[row].sounds[at] for task in tasks for row, at in task.members}
    return findings, page_values(findings, dict(list(sounds.items())[:MOST_PLAYERS]), maps, visit.language)


def examine_all(visit: Visit) -> list[Examined]:
    recordings = [replace(each, speaker="the person") for each in visit.recordings]
    requests = [
        Request(*pair, with_pitch=True) for pair in zip(recordings, paired_vowels(recordings, None), strict=True)
    ]
    keys = [("measured", _key(each.recording), each.vowel and _key(each.vowel)) for each in requests]

    def fresh(own: list[Request]) -> list[Examined]:
        return list(in_processes(examine, own, work_s=measuring_work_s(own)))

    return _remembered(visit.memo, keys, requests, fresh)


def _transcripts(visit: Visit) -> list[Transcript | None]:
    """Only a recording with a target is recognised, so that most visits need no network."""
    wanted = [each for each in visit.recordings if "target" in each.columns and TASKS[each.columns["task"]] == "speech"]
    found = iter(_remembered(visit.memo, [("heard", _key(each)) for each in wanted], wanted, partial(_heard, visit)))
    return [_overruled(next(found), each) if any(each is one for one in wanted) else None for each in visit.recordings]


def _heard(visit: Visit, recordings: list[Recording]) -> list[Transcript]:
    from hearwhy.workflows.listeners import NoRecogniser  # brings in torch
    from hearwhy.workflows.transcribe import listener_for

    try:
        listener = listener_for(recordings, visit.recogniser, visit.device)
    except NoRecogniser:
        if visit.recogniser:
            raise
        return [Transcript(file=each.file, status="refused", reason=NO_RECOGNISER) for each in recordings]
    return listener.transcribe(recordings)


def _target(recording: Recording) -> str:
    return recording.columns.get("target", "").split("|")[0]


def _overruled(transcript: Transcript, recording: Recording) -> Transcript:
    verdict, naming = VERDICTS.get(spelling_key(recording.columns.get("correct", ""))), transcript.naming
    if verdict is None:
        return transcript
    naming = naming or Naming(target=_target(recording), correct=verdict)
    changes = {"correct": verdict, "overruled": True, "phones": () if verdict else naming.phones}
    changes |= {} if verdict else {"first_try": False, "target_latency_s": None}
    return transcript.model_copy(update={"naming": naming.model_copy(update=changes)})


def _key(recording: Recording) -> object:
    source = recording.source if isinstance(recording.source, Path) else recording.source.content_key
    columns = tuple(sorted((name, cell) for name, cell in recording.columns.items() if name != "correct"))
    return source, recording.start, recording.end, recording.channel, columns, measured_from(recording, "speech")


def _remembered(
    memo: Memo, keys: Sequence[object], items: Sequence[Any], find: Callable[[list[Any]], list[Result]]
) -> list[Result]:
    if new := {key: item for key, item in zip(keys, items, strict=True) if key not in memo}:
        memo.update(zip(new, find(list(new.values())), strict=True))
    return [memo[key] for key in keys]


def _copies(recorded: Sequence[Recorded]) -> list[Notice]:
    sounds = [each.sound for each in recorded if each.sound]
    message = f"{len(sounds) - len(set(sounds))} recording(s) are copies of another, and are measured once."
    return [Notice(code="duplicate", message=message)] * (len(set(sounds)) < len(sounds))
