"""What is to be measured of each recording: its task, the vowel that goes with it, and how much work that is."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from hearwhy.core.audio import Audio
from hearwhy.core.errors import InputError, UnusableAudio, listed
from hearwhy.core.recording import Recording
from hearwhy.core.tasks import TASKS, find_task, find_trials
from hearwhy.data.known_columns import require_measurable
from hearwhy.data.own_sound import read_sound
from hearwhy.inference.corrected_transcript import without_others_turns
from hearwhy.inference.measurement import Request
from hearwhy.model.measuring import MEASURING_S

BYTES_PER_S = 20_000  # of a compressed file, to guess the work from


def with_tasks(recordings: Sequence[Recording], task: str | None, trials: str | Sequence[str]) -> list[Recording]:
    """A manifest's own `task` and `trials` come first."""
    names = find_trials(trials)
    otherwise = find_task(task) if task else ""
    if names and not task:
        otherwise = "ddk"
    if names and otherwise != "ddk":
        raise InputError(f"--trials names the trials of a DDK take, but the task is '{otherwise}'. Use --task ddk.")
    require_measurable(recordings, otherwise)
    unknown = [each.file for each in recordings if not each.task and not otherwise]
    if unknown:
        raise InputError(
            f"The task of {listed(unknown)} is not known, and each task has measures of its own. Give --task, or a "
            f"`task` column in the manifest: {listed(TASKS, most=20)}."
        )
    named = [replace(each, task=each.task or otherwise, trials=each.trials or names) for each in recordings]
    return without_others_turns(named)


def paired_vowels(recordings: Sequence[Recording], given: Sequence[Recording] | None) -> list[tuple[Recording, ...]]:
    """For each speech recording, the /a/ that may go with it: the one given, or that visit's."""
    by_visit: dict[tuple[str, ...], list[Recording]] = defaultdict(list)
    for each in recordings:
        if each.speaker and each.task == "vowel":
            by_visit[each.visit].append(each)
    if given is not None:
        if len(given) != 1 or len({each.speaker for each in recordings}) > 1:
            raise InputError(
                "--vowel is one person's /a/. For several people, list theirs in the manifest with the task `vowel`."
            )
        try:
            read_sound(given[0])
        except UnusableAudio as error:
            raise InputError(f"--vowel {given[0].file} cannot be used: {error}.") from None
        given = [replace(given[0], task="vowel")]
    return [tuple(given or by_visit[each.visit]) if each.task == "speech" else () for each in recordings]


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
