"""From a recording and its manifest row to its clinical measures. Nothing here needs torch."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hearwhy.audio.resample import resample
from hearwhy.core.audio import Array, Audio
from hearwhy.core.recording import Recording, Utterance
from hearwhy.core.tasks import TASKS
from hearwhy.core.tier import Tier
from hearwhy.data.textgrid import UnusableTextGrid, read_textgrid, textgrid_of
from hearwhy.measures.catalogue import SEX_VALUES
from hearwhy.measures.take import MeasureInput, measure_take

MEASURING_S = 0.03  # for each second of sound


def measure_input(utterance: Utterance, otherwise: str, textgrid: Path | None = None) -> MeasureInput:
    """`textgrid` is read in the place of the recording's own."""
    recording = utterance.described
    task = recording.task or otherwise
    is_ddk = TASKS[task] == "ddk"
    return MeasureInput(
        utterance.speech,
        task,
        excluded=utterance.excluded,
        trials=recording.trials if task == "ddk" else (),
        marked=marked_tiers(recording, textgrid) if is_ddk and utterance.recording else {},
        corrections=recording.corrections,
        calibration_db=recording.calibration_db,
        intelligibility=recording.intelligibility,
    )


def marked_tiers(recording: Recording, textgrid: Path | None = None) -> dict[str, Tier]:
    """Within the recording's span. A TextGrid that merely lies beside the audio may be about something else."""
    path = textgrid or textgrid_of(recording)
    tiers = read_textgrid(path) if path else {}
    if path and "syllables" not in tiers and (textgrid or "textgrid" in recording.columns):
        raise UnusableTextGrid(f"its TextGrid, {path.name}, has no interval tier named `syllables`")
    if "syllables" not in tiers:
        return {}
    return {name: tier.between(recording.start, recording.end) for name, tier in tiers.items()}


def measure_vector(utterance: Utterance, names: Sequence[str], task: str, method: int) -> Array:
    """A model's input: NaN for what is missing, and the mean over the trials of a take that holds several."""
    take = measure_input(replace(utterance, speech=_at_own_rate(utterance.speech)), task)
    trials = [each.readings.values | each.readings.withheld for each in measure_take(replace(take, method=method))]
    given = {"sex": SEX_VALUES.get(utterance.described.sex, math.nan)}
    vector = []
    for name in names:
        values = [trial[name] for trial in trials if name in trial]
        vector.append(np.mean(values) if values else given.get(name, math.nan))
    return np.array(vector, dtype=np.float32)


def marks_fault(recording: Recording, task: str) -> UnusableTextGrid | None:
    """Why a model of measures cannot use the recording's TextGrid, if it would read one."""
    try:
        if TASKS[recording.task or task] == "ddk":
            marked_tiers(recording)
    except UnusableTextGrid as error:
        return error
    return None


def measured_from(recording: Recording, task: str) -> tuple[object, ...]:
    """All but the sound that `measure_vector` depends on."""
    path = textgrid_of(recording)
    marks = path.read_bytes() if path and path.is_file() else path
    cells = (recording.sex, recording.intelligibility, recording.calibration_db, recording.trials)
    return recording.task or task, marks, *cells, *recording.corrections


def _at_own_rate(speech: Audio) -> Audio:
    """Narrow-band audio is measured as `measure` does it, not with an empty band on top."""
    return resample(speech, round(2 * speech.nyquist))
