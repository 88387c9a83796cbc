"""`measure`: clinical measures of each recording, or of each trial in a DDK take."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from hearwhy.audio.decode import load
from hearwhy.core.arguments import PathLike
from hearwhy.core.audio import Audio
from hearwhy.core.errors import InputError, UnusableAudio, listed
from hearwhy.core.recording import Recording
from hearwhy.corpora.inputs import Input, Inputs, read_inputs
from hearwhy.findings.measurement import Measurement, Request, Taken, measure_recording
from hearwhy.findings.records import Notice
from hearwhy.measures.catalogue import MEASURES, TASKS, find_task, find_trials, known_task, measures_of
from hearwhy.measures.ddk import Thresholds
from hearwhy.model.measuring import MEASURING_S
from hearwhy.parallel.resources import using
from hearwhy.parallel.workers import in_processes
from hearwhy.workflows.output import optional_file
from hearwhy.workflows.tables import Row, Table, has_columns, write_csv
from hearwhy.workflows.textgrid_folder import TextGridFolder
from hearwhy.workflows.tracking import tracked

BYTES_PER_S = 20_000  # of a compressed file, to guess the work from


def measurement_rows(measurements: Sequence[Measurement]) -> list[Row]:
    offered = {name for task in {each.task for each in measurements} for name in measures_of(task)}
    found = {name for each in measurements for name in (*each.values, *each.missing)}
    names = [name for name, about in MEASURES.items() if name in offered and (name in found or not about.needs)]
    filled = [name for name in Measurement.model_fields if any(getattr(each, name) for each in measurements)]
    before = ["file", *(n for n in ("speaker",) if n in filled), "task", *(n for n in ("trial",) if n in filled)]
    after = [name for name in ("f0_floor_hz", "segmenter", "textgrid") if name in filled]
    return [
        {name: getattr(each, name) for name in (*before, "start", "end")}
        | {name: _plain(name, each.values.get(name)) for name in names}
        | {"reason": each.reason, "quality": "; ".join(each.quality)}
        | {name: getattr(each, name) for name in after}
        for each in measurements
    ]


def measure(
    inputs: Inputs,
    out: PathLike | None = None,
    *,
    task: str | None = None,
    trials: str | Sequence[str] = (),
    vowel: Input | None = None,
    calibration_db: float | None = None,
    segmenter: PathLike | None = None,
    intelligibility: PathLike | None = None,
    textgrids: PathLike | None = None,
    shortest_syllable: float = Thresholds.shortest_syllable_s,
    shortest_pause: float = Thresholds.shortest_pause_s,
    rate: int | None = None,
    channel: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> Table[Measurement]:
    """A row for each recording or DDK trial, also written to the CSV file `out` if one is given.

    The options are those of `hearwhy measure --help`. `inputs` are files, folders, manifests, or arrays at `rate`.
    """
    if not (0 <= shortest_syllable < 1 and 0 <= shortest_pause < 10) or not math.isfinite(calibration_db or 0):
        raise InputError(
            "--shortest-syllable and --shortest-pause are seconds, such as 0.07, and --calibration-db is a number."
        )
    recordings = with_tasks(read_inputs(inputs, rate=rate, channel=channel), task, trials)
    recordings = [each.with_defaults(calibration_db=calibration_db) for each in recordings]
    vowels = paired_vowels(recordings, None if vowel is None else read_inputs(vowel, rate=rate, channel=channel))
    beside_table = Path(out).parent / f"{Path(out).stem}-textgrids" if out else None
    folder = TextGridFolder.at(Path(place)) if (place := textgrids or beside_table) else None
    thresholds = Thresholds(shortest_syllable, shortest_pause)
    requests = [
        Request(
            each, held, thresholds, folder.place if folder and TASKS[each.columns["task"]] in ("ddk", "cry") else None
        )
        for each, held in zip(recordings, vowels, strict=True)
    ]
    is_own = partial(has_columns, names=("file", "task", "reason", "quality", "level_sd_db"))
    with using(jobs, cluster), optional_file(out, overwrite=overwrite, is_own=is_own) as path:
        results, warnings = take_measures(requests, segmenter, intelligibility)
        taken = list(tracked(results, "Measuring", len(requests)))
        found = [
            row.model_copy(update={"textgrid": each.textgrid and str(each.textgrid)})
            for each in taken
            for row in each.measurements
        ]
        measurements = Table(found, measurement_rows(found), warnings)
        if folder:
            folder.write(taken)
        if path:
            write_csv(path, measurements.rows)
    return measurements


def with_tasks(recordings: Sequence[Recording], task: str | None, trials: str | Sequence[str]) -> list[Recording]:
    """A manifest's own `task` and `trials` come first."""
    names = find_trials(trials)
    otherwise = find_task(task) if task else "ddk" if names else None
    if names and otherwise != "ddk":
        raise InputError(f"--trials names the trials of a DDK take, but the task is '{otherwise}'. Use --task ddk.")
    tasks = [known_task(each.columns.get("task", "")) or otherwise for each in recordings]
    if unknown := [each.file for each, found in zip(recordings, tasks, strict=True) if not found]:
        raise InputError(
            f"The task of {listed(unknown)} is not known, and each task has measures of its own. Give --task, or a "
            f"`task` column in the manifest: {listed(TASKS, most=20)}."
        )
    for each in recordings:
        find_trials(each.columns.get("trials", ""))
    return [
        replace(each, columns={**each.columns, "task": str(found)}).with_defaults(trials=",".join(names))
        for each, found in zip(recordings, tasks, strict=True)
    ]


def take_measures(
    requests: Sequence[Request], segmenter: PathLike | None, rater: PathLike | None
) -> tuple[Iterator[Taken], list[Notice]]:
    if segmenter is None and rater is None:
        return in_processes(measure_recording, requests, work_s=measuring_work_s(requests)), []
    from hearwhy.workflows.learned_measures import with_learned  # brings in torch

    function, warnings = with_learned(segmenter, rater)
    return map(function, requests), warnings


def paired_vowels(recordings: Sequence[Recording], given: Sequence[Recording] | None) -> list[Recording | None]:
    """For each speech recording, the /a/ that goes with it: the one given, or that visit's only one."""
    by_visit: dict[tuple[str, ...], list[Recording]] = defaultdict(list)
    for each in recordings:
        if each.speaker and each.columns["task"] == "vowel":
            by_visit[each.visit].append(each)
    if given is not None:
        if len(given) != 1 or len({each.speaker for each in recordings}) > 1:
            raise InputError(
                "--vowel is one person's /a/. For several people, list theirs in the manifest with the task `vowel`."
            )
        try:
            load(given[0])
        except UnusableAudio as error:
            raise InputError(f"--vowel {given[0].file} cannot be used: {error}.") from None
    held = [given or by_visit[each.visit] if each.columns["task"] == "speech" else [] for each in recordings]
    return [options[0] if len(options) == 1 else None for options in held]


def measuring_work_s(requests: Sequence[Request]) -> float:
    return MEASURING_S * sum(_seconds(each.recording) for each in requests)


def _seconds(recording: Recording) -> float:
    if isinstance(recording.source, Audio):
        return recording.source.duration
    if recording.end:
        return recording.end - (recording.start or 0)
    with suppress(OSError):
        return recording.source.stat().st_size / BYTES_PER_S
    return 0.0


def _plain(name: str, value: float | None) -> float | None:
    return int(value) if value is not None and MEASURES[name].unit == "count" else value
