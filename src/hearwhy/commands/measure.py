"""`measure`: clinical measures of each recording, or of each trial in a DDK take."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hearwhy.core.arguments import PathLike, takes_paths
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Recording
from hearwhy.core.tasks import TASKS
from hearwhy.data.files_read import files_read
from hearwhy.data.inputs import Input, Inputs, read_inputs
from hearwhy.data.known_columns import cell_notices
from hearwhy.inference.corrected_transcript import with_transcript
from hearwhy.inference.discourse import with_discourse
from hearwhy.inference.measure_requests import measuring_work_s, paired_vowels, with_tasks
from hearwhy.inference.measurement import Measurement, Measurements, Request, measure_recording
from hearwhy.inference.textgrid_folder import TextGridFolder
from hearwhy.inference.transcript import Transcript
from hearwhy.measures.ddk import Thresholds
from hearwhy.parallel.resources import using
from hearwhy.parallel.workers import in_processes
from hearwhy.report.manifest_columns import with_manifest_columns
from hearwhy.report.measurement_table import MEASUREMENT_TABLE, measurement_rows
from hearwhy.report.notebook import Table
from hearwhy.results.progress_bar import tracked
from hearwhy.results.records import Notice
from hearwhy.results.tables import optional_table, write_table


@takes_paths("inputs", "out", "vowel", "segmenter", "intelligibility", "textgrids", "transcript")
def measure(
    inputs: Inputs,
    out: PathLike | None = None,
    *,
    task: str | None = None,
    trials: str | Sequence[str] = (),
    vowel: Input | None = None,
    transcript: PathLike | None = None,
    language: str | None = None,
    calibration_db: float | None = None,
    segmenter: PathLike | None = None,
    intelligibility: PathLike | None = None,
    textgrids: PathLike | None = None,
    shortest_syllable: float = Thresholds.shortest_syllable_s,
    shortest_pause: float = Thresholds.shortest_pause_s,
    rate: int | None = None,
    channel: int | None = None,
    sheet: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> Table[Measurement]:
    """Take the clinical measures of each recording's task.

    Args:
        inputs: Audio files, folders, manifests, a DataFrame, or arrays at `rate`.
        out: A `.csv`, `.tsv` or `.xlsx` file for the table. Without it, none is written.
        task: The task of the rows that name none, such as `vowel` or `speech`.
        trials: The names of a DDK take's trials in order, such as `"pa,ta,ka,pataka"`.
        vowel: The same person's held /a/, for the AVQI.
        transcript: A discourse's corrected text, or the CHAT, TextGrid or text file that holds it.
        language: The language of the rows that name none, such as `en`.
        calibration_db: The sound pressure level of a signal whose RMS is full scale.
        segmenter: A model of the `ddk-segmenter` recipe, to find the syllables.
        intelligibility: A model that rates the rows that have no `intelligibility`.
        textgrids: The folder in which TextGrids are written and read back. Without it, one beside `out`.
        shortest_syllable: In seconds. A shorter sound is no DDK syllable.
        shortest_pause: In seconds. A longer gap in DDK is a pause.
        rate: The sample rate of arrays, in hertz.
        channel: The channel to use, counted from 1.
        sheet: The sheet to read, where a workbook has several that list recordings.
        jobs: How many cores to use. Without it, all.
        cluster: The address of a Dask scheduler to spread the work over.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        A table with a `Measurement` for each recording or DDK trial: its `values`, and the reason for each that is
        `missing`.

    Example:
        >>> rows = hearwhy.measure("vowels", task="vowel")
        >>> rows[0].values["cpps_db"], rows.to_frame()
    """
    if not (0 <= shortest_syllable < 1 and 0 <= shortest_pause < 10) or not math.isfinite(calibration_db or 0):
        raise InputError(
            "--shortest-syllable and --shortest-pause are seconds, such as 0.07, and --calibration-db is a number."
        )
    given = read_inputs(inputs, rate=rate, channel=channel, sheet=sheet)
    given = [each.with_defaults(language=language) for each in given]
    recordings = with_tasks(with_transcript(given, transcript), task, trials)
    recordings = [_calibrated(each, calibration_db) for each in recordings]
    given_vowel = None if vowel is None else read_inputs(vowel, rate=rate, channel=channel)
    vowels = paired_vowels(recordings, given_vowel)
    folder = _textgrid_folder(textgrids, out)
    thresholds = Thresholds(shortest_syllable, shortest_pause)
    requests = []
    for recording, own_vowel in zip(recordings, vowels, strict=True):
        has_segments = TASKS[recording.task] in ("ddk", "cry")
        place_textgrid = folder.place if folder and has_segments else None
        requests.append(Request(recording, own_vowel, thresholds, place_textgrid))
    read = files_read([inputs, vowel], recordings)
    with using(jobs, cluster), optional_table(out, MEASUREMENT_TABLE, overwrite=overwrite, inputs=read) as path:
        results, warnings = take_measures(requests, segmenter, intelligibility)
        taken = list(tracked(results, "Measuring", len(requests)))
        found = []
        sources = []
        for recording, each in zip(recordings, taken, strict=True):
            sources += [recording for _ in each.measurements]
            textgrid = str(each.textgrid) if each.textgrid else None
            own = [row.model_copy(update={"textgrid": textgrid}) for row in each.measurements]
            if recording.task == "discourse":
                own = [with_discourse(row, recording, partial(_recognised, recording)) for row in own]
            found += own
        rows = with_manifest_columns(measurement_rows(found), sources, but=("task", "textgrid", "chat"))
        measurements = Table(found, rows, [*warnings, *cell_notices(recordings)])

        if folder:
            folder.write(taken)
        if path:
            write_table(path, measurements.rows)
    return measurements


def _recognised(recording: Recording) -> Transcript:
    from hearwhy.inference.recognisers import transcriber_for  # brings in torch

    return transcriber_for([recording], None, "auto").transcribe([recording])[0]


def _calibrated(recording: Recording, calibration_db: float | None) -> Recording:
    if recording.calibration_db is not None or recording.is_unread("calibration_db"):
        return recording
    return replace(recording, calibration_db=calibration_db)


def _textgrid_folder(textgrids: PathLike | None, out: PathLike | None) -> TextGridFolder | None:
    """The folder that was named, or else one beside the table."""
    if textgrids:
        return TextGridFolder.at(Path(textgrids))
    if out:
        return TextGridFolder.at(Path(out).parent / f"{Path(out).stem}-textgrids")
    return None


def take_measures(
    requests: Sequence[Request], segmenter: PathLike | None, rater: PathLike | None
) -> tuple[Iterator[Measurements], list[Notice]]:
    if segmenter is None and rater is None:
        return in_processes(measure_recording, requests, work_s=measuring_work_s(requests)), []
    from hearwhy.inference.learned_measures import with_learned  # brings in torch

    function, warnings = with_learned(segmenter, rater)
    return map(function, requests), warnings
