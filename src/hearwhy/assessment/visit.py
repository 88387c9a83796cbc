"""From one person's recordings to the evidence on them. The command and the app share it."""

import datetime
import sys
from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hearwhy.assessment.examination import MeasuredTake, Playback, examine
from hearwhy.assessment.findings import Evidence, Recorded, TaskResults, VoiceRatings
from hearwhy.assessment.rated_takes import may_be_rated, rated_takes
from hearwhy.assessment.task_results import task_results
from hearwhy.assessment.visit_notices import visit_notices
from hearwhy.core.arguments import PathLike
from hearwhy.core.audio import Audio
from hearwhy.core.cape_v import FEWEST, are_cape_v, sentences_in, spelled_out
from hearwhy.core.errors import UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.core.tasks import TASKS, VOICE_LIMITS
from hearwhy.data.own_sound import OwnSound, sound_or_error
from hearwhy.inference.discourse import with_discourse
from hearwhy.inference.measure_requests import measuring_work_s
from hearwhy.inference.measurement import Request, vowel_for_avqi
from hearwhy.inference.transcript import TIME_LIMIT_S, Naming, Transcript, cue_of, is_text_to_read
from hearwhy.measures.avqi import chosen_vowel
from hearwhy.measures.norms import Norm, built_in_norms
from hearwhy.model.measuring import measured_from
from hearwhy.parallel.workers import LOADING_S, in_processes
from hearwhy.results.records import Notice

if TYPE_CHECKING:
    from hearwhy.inference.explanation import Explained
    from hearwhy.inference.saved_model import SavedModel
    from hearwhy.reasons.records import Evidenced

Memo = MutableMapping[object, Any]
Decoded = dict[object, OwnSound | UnusableAudio]
NO_RECOGNISER = "the recogniser has not been downloaded"
MOST_PLAYERS = 60


@dataclass(frozen=True, eq=False)
class VisitRequest:
    """The recordings have their tasks. `memo` keeps what was found of each, for a caller that asks again and again."""

    recordings: Sequence[Recording]
    person: str = ""
    date: datetime.date | None = None
    sex: str = ""
    age: float | None = None
    model: SavedModel | None = None
    estimates: bool = True
    norms: Sequence[Norm] = ()
    cases: int = 3
    retriever: str = "measures"
    recogniser: PathLike | None = None
    time_limit_s: float = TIME_LIMIT_S
    device: str = "auto"
    warnings: Sequence[Notice] = ()
    memo: Memo = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class AssessedVisit:
    """`playbacks` are by (recording, measurement), and `maps` are a model's explanations."""

    evidence: Evidence
    playbacks: dict[tuple[int, int], Playback]
    maps: Sequence[Explained]
    traits: Evidenced | None
    voice_traits: Evidenced | None


def assess_visit(visit: VisitRequest) -> AssessedVisit:
    examined = examine_all(visit)
    transcripts = _transcripts(visit, examined)
    recorded = [
        each.recorded.model_copy(
            update={"file": recording.file, "transcript": transcript, "target": _target(recording)}
        )
        for each, recording, transcript in zip(examined, visit.recordings, transcripts, strict=True)
    ]
    for row, recording in enumerate(visit.recordings):
        if recording.task == "discourse":
            recorded[row] = _with_discourse(visit, recorded[row], recording, examined[row])
    recorded = _as_one_reading(recorded)
    tasks = task_results(recorded, [*visit.norms, *built_in_norms()], visit.sex, visit.age)
    warnings = [*visit.warnings, *visit_notices(recorded, tasks, visit.sex, visit.age)]
    reasons = [each.reason for each in transcripts if each]
    reasons += [each.missing.get("words", "") for own in recorded for each in own.measurements]
    if NO_RECOGNISER in reasons:
        warnings.append(Notice(code="no-recogniser", message=f"Nothing was transcribed by machine: {NO_RECOGNISER}."))
    opinion = None
    usual_voice = [each for each in tasks if each.task not in VOICE_LIMITS]
    if visit.model and usual_voice:
        from hearwhy.assessment.model_opinion import model_opinion  # brings in torch

        opinion = model_opinion(
            visit.model,
            [
                _named(each, replace(recording, age=visit.age))
                for each, recording in zip(examined, visit.recordings, strict=True)
            ],
            usual_voice,
            person=visit.person,
            cases=visit.cases,
            retriever=visit.retriever,
        )
        tasks = task_results(recorded, [*visit.norms, *opinion.norms, *built_in_norms()], visit.sex, visit.age)
        warnings += opinion.warnings
    voice, voice_traits = _voice_ratings(visit, tasks, examined)
    cases = opinion.cases if opinion else []
    traits = opinion.traits if opinion else None
    evidence = Evidence(
        person=visit.person,
        date=visit.date,
        sex=visit.sex,
        age=visit.age,
        simulated=any(each.simulated for each in visit.recordings),
        recordings=recorded,
        tasks=tasks,
        voice=voice,
        decision=opinion.decision if opinion else None,
        reasons=traits.reasons if traits else [],
        reasoning=traits.reasoning if traits else None,
        cases=cases,
        shown_cases=min(visit.cases, len(cases)),
        retriever=opinion.retriever if opinion else "",
        warnings=warnings,
    )
    members = [place for task in tasks for place in task.members]
    places = [*members, *evidence.left_out][:MOST_PLAYERS]
    playbacks = {(row, at): examined[row].playbacks[at] for row, at in places}
    return AssessedVisit(evidence, playbacks, opinion.maps if opinion else [], traits, voice_traits)


def _with_discourse(visit: VisitRequest, recorded: Recorded, recording: Recording, take: MeasuredTake) -> Recorded:
    def recognise() -> Transcript:
        keys = [("transcribed", _key(recording))]
        return _remembered(visit.memo, keys, [(recording, take)], partial(_transcribe, visit))[0]

    measurements = [with_discourse(each, recording, recognise) for each in recorded.measurements]
    return recorded.model_copy(update={"measurements": measurements})


def _as_one_reading(recorded: Sequence[Recorded]) -> list[Recorded]:
    """The CAPE-V sentences, recorded one by one, are takes of one task."""
    parts = [each for each in recorded if 0 < len(sentences_in(each.conditions.text)) < FEWEST]
    if not are_cape_v(each.conditions.text for each in parts):
        return list(recorded)
    whole = {"text": spelled_out("CAPE-V"), "language": "en"}
    return [
        each.model_copy(update={"conditions": each.conditions.model_copy(update=whole)}) if each in parts else each
        for each in recorded
    ]


def _voice_ratings(
    visit: VisitRequest, tasks: Sequence[TaskResults], examined: Sequence[MeasuredTake]
) -> tuple[VoiceRatings, Evidenced | None]:
    if not visit.estimates:
        return VoiceRatings(), None
    named = [_named(each, recording) for each, recording in zip(examined, visit.recordings, strict=True)]
    takes = rated_takes(tasks, named, visit.age)
    if not takes.sounds:
        return VoiceRatings(unrated=takes.unrated), None
    from hearwhy.assessment.voice_ratings import rate_voice  # brings in torch

    sounds = tuple((task, each.content_key) for task, own in takes.sounds.items() for each in own)
    files = tuple(each.recording.file for each in takes.clips.values())
    key = ("rated", sounds, files, tuple(takes.unrated.items()), takes.is_assumed, visit.sex, visit.age)
    return _remembered(visit.memo, [key], [takes], lambda _: [rate_voice(takes, visit.sex, visit.age, visit.device)])[0]


def examine_all(visit: VisitRequest) -> list[MeasuredTake]:
    recordings = [replace(each, speaker="the person") for each in visit.recordings]
    vowel, decoded = _avqi_vowel(visit.memo, recordings)
    vowel_key = vowel.content_key if isinstance(vowel, Audio) else vowel
    requests = [
        Request(each, vowel if each.task == "speech" else None, with_pitch=True, sound=decoded.get(_key(each)))
        for each in recordings
    ]
    keys = [("measured", _key(each), vowel_key if each.task == "speech" else None) for each in recordings]
    needs_torch = visit.estimates and "torch" not in sys.modules and may_be_rated(recordings, visit.age)

    def examined(new: list[Request]) -> list[MeasuredTake]:
        takes = in_processes(examine, new, work_s=measuring_work_s(new), busy_s=LOADING_S if needs_torch else 0)
        if needs_torch:
            from hearwhy.assessment.voice_ratings import built_in_models  # while a worker measures

            built_in_models(visit.device)
        return list(takes)

    return _remembered(visit.memo, keys, requests, examined)


def _avqi_vowel(memo: Memo, recordings: Sequence[Recording]) -> tuple[Audio | str | None, Decoded]:
    """With the sounds that were decoded to choose it."""
    decoded: Decoded = {}
    if not any(each.task == "speech" for each in recordings):
        return None, decoded
    vowels = [each for each in recordings if each.task == "vowel"]
    if not vowels:
        return "it needs a held /a/ from the same visit too", decoded

    def prepared(new: list[Recording]) -> list[Audio | str]:
        decoded.update((_key(each), sound_or_error(each, rate=None)) for each in new)
        return [vowel_for_avqi(decoded[_key(each)]) for each in new]

    return chosen_vowel(_remembered(memo, [("vowel", _key(each)) for each in vowels], vowels, prepared)), decoded


def _transcripts(visit: VisitRequest, examined: Sequence[MeasuredTake]) -> list[Transcript | None]:
    """Only a recording with a target is recognised, so that most visits need no network."""
    wanted = [pair for pair in zip(visit.recordings, examined, strict=True) if _has_target(pair[0])]
    keys = [("transcribed", _key(recording)) for recording, _ in wanted]
    found = iter(_remembered(visit.memo, keys, wanted, partial(_transcribe, visit)))
    return [_overruled(next(found), each) if _has_target(each) else None for each in visit.recordings]


def _named(take: MeasuredTake, recording: Recording) -> MeasuredTake:
    """A remembered take may have had another name, or its speaker another age."""
    return replace(take, clip=take.clip and replace(take.clip, recording=recording))


def _has_target(recording: Recording) -> bool:
    return "target" in recording.columns and TASKS[recording.task] == "speech"


def _transcribe(visit: VisitRequest, takes: list[tuple[Recording, MeasuredTake]]) -> list[Transcript]:
    from hearwhy.inference.recognisers import transcriber_for  # brings in torch
    from hearwhy.networks.hub import Unavailable

    recordings = [recording for recording, _ in takes]
    try:
        transcriber = transcriber_for(recordings, visit.recogniser, visit.device, time_limit_s=visit.time_limit_s)
    except Unavailable:
        if visit.recogniser:
            raise
        return [Transcript(file=each.file, status="refused", reason=NO_RECOGNISER) for each in recordings]
    return transcriber.transcribe(recordings, [take.sound for _, take in takes])


def _target(recording: Recording) -> str:
    return recording.columns.get("target", "").split("|")[0]


def _overruled(transcript: Transcript, recording: Recording) -> Transcript:
    """With the clinician's own verdict, if the `correct` column has one."""
    verdict = recording.correct
    if verdict is None:
        return transcript
    if transcript.naming is None and is_text_to_read(_target(recording)):
        return transcript  # a reading is told by the share that was understood, which only a recogniser gives
    naming = transcript.naming or Naming(target=_target(recording), correct=verdict, cue=cue_of(recording))
    changes: dict[str, object]
    if verdict:
        changes = {"correct": True, "phones": (), "error_type": None, "not_counted": None}
    else:
        changes = {"correct": False, "first_try": False, "target_latency_s": None}
    return transcript.model_copy(
        update={"naming": naming.model_copy(update={**changes, "overruled": True, "listen": False})}
    )


def _key(recording: Recording) -> object:
    source = file_state(recording.source) if isinstance(recording.source, Path) else recording.source.content_key
    columns = tuple(sorted((name, cell) for name, cell in recording.columns.items() if name != "correct"))
    part = (recording.start, recording.end, recording.channel, recording.clinician_spans, recording.prompt_time)
    return source, part, recording.put_back, columns, measured_from(recording, "speech")


def file_state(path: Path) -> tuple[object, ...]:
    """Another once the file is lost, changed or restored."""
    try:
        status = path.stat()
    except OSError:
        return (path,)
    return path, status.st_size, status.st_mtime_ns


def _remembered[Result](
    memo: Memo, keys: Sequence[object], items: Sequence[Any], find: Callable[[list[Any]], list[Result]]
) -> list[Result]:
    new = {key: item for key, item in zip(keys, items, strict=True) if key not in memo}
    if new:
        memo.update(zip(new, find(list(new.values())), strict=True))
    return [memo[key] for key in keys]
