"""From recordings to people: each with their takes of every task, as one row."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hearwhy.core.errors import InputError, listed
from hearwhy.core.recording import Corpus, Recording
from hearwhy.core.text import one_spelling, spelling_key
from hearwhy.data.leaks import find_duplicates
from hearwhy.data.prepare import Clip
from hearwhy.experiment.cohort import Cohort
from hearwhy.experiment.corpora import left_out

Takes = list[list[Clip]]  # one person's, for each task in turn


@dataclass(frozen=True, eq=False)
class CombinedCohort(Cohort):
    """A row is a person on one occasion. Its clip only describes their `takes`, and is never listened to."""

    takes: list[Takes]

    @property
    def sounds(self) -> list[Clip]:
        return [clip for person in self.takes for task in person for clip in task]

    def duplicates(self) -> list[tuple[int, int]]:
        rows = [row for row, person in enumerate(self.takes) for task in person for _ in task]
        pairs = {(rows[first], rows[second]) for first, second in find_duplicates(self.sounds)}
        return sorted(pair for pair in pairs if pair[0] != pair[1])


def tasks_in(corpus: Corpus) -> tuple[str, ...]:
    """As the manifest names them, so two vowels are two tasks."""
    tasks = tuple(sorted(set(one_spelling(corpus.column("task"))) - {""}))
    if len(tasks) < 2:
        found = f"names only '{tasks[0]}'" if tasks else "has none"
        raise InputError(f"--combine-tasks needs a `task` column with two tasks or more, and this corpus {found}.")
    return tasks


def by_task(clips: Sequence[Clip], tasks: Sequence[str]) -> Takes:
    return [[clip for clip in clips if _task_of(clip.recording) == spelling_key(task)] for task in tasks]


def lacked(takes: Takes, tasks: Sequence[str]) -> list[str]:
    return [task for task, own in zip(tasks, takes, strict=True) if not own]


def combined(cohort: Cohort, tasks: Sequence[str]) -> CombinedCohort:
    """Whoever lacks a task is left out: which tasks a person has could tell their label."""
    members: dict[Hashable, list[Clip]] = defaultdict(list)
    for person, clip in zip(cohort.people, cohort.clips, strict=True):
        members[person].append(clip)
    takes = {person: by_task(clips, tasks) for person, clips in members.items()}
    lacks = {person: lacked(own, tasks) for person, own in takes.items()}
    complete = [takes[person] for person in takes if not lacks[person]]
    if 2 * len(complete) <= len(takes):
        counts = Counter(task for own in lacks.values() for task in own)
        raise InputError(
            f"Only {len(complete)} of {len(takes)} people have all the tasks on one occasion: "
            f"{listed(f'{count} lack {task!r}' for task, count in counts.most_common())}. Pick the tasks that they "
            f"share, as with --where task=a,b.{left_out(cohort.corpus)}"
        )

    def fault(recording: Recording, person: Hashable) -> tuple[str, str] | None:
        if lacks[person]:
            return "missing-task", f"its speaker has no usable {listed(lacks[person])} on this occasion"
        is_combined = _task_of(recording) in map(spelling_key, tasks)
        return None if is_combined else ("missing-task", "it is of none of the tasks that are combined")

    usable = cohort.corpus.without(map(fault, cohort.corpus, cohort.people, strict=True))
    clips = [as_one([clip for task in person for clip in task]) for person in complete]
    corpus = replace(usable, recordings=tuple(clip.recording for clip in clips))
    return CombinedCohort(corpus, clips, cohort.outcome, complete)


def described_as_one(recordings: Sequence[Recording]) -> Recording:
    """With the cells on which they do not differ. An empty one differs from none."""
    cells = defaultdict(list)
    for each in recordings:
        for name, cell in each.columns.items():
            cells[name].append(cell)
    agreed = {name: own[0] for name, own in cells.items() if len(set(own)) == 1 and name != "task"}
    return replace(
        recordings[0],
        file="; ".join(dict.fromkeys(each.file for each in recordings)),
        start=None,
        end=None,
        task="",
        sex=next((each.sex for each in recordings if each.sex), ""),
        age=next((each.age for each in recordings if each.age is not None), None),
        simulated=any(each.simulated for each in recordings),
        columns=agreed,
        unread=tuple(cell for each in recordings for cell in each.unread),
    )


def as_one(clips: Sequence[Clip]) -> Clip:
    """For the audit and the tables: with their whole duration, their mean level and background, and all problems."""
    qualities = [clip.quality for clip in clips]
    backgrounds = [each.background for each in qualities if each.background is not None]
    quality = replace(
        qualities[0],
        speech_s=sum(each.speech_s for each in qualities),
        level_db=float(np.mean([each.level_db for each in qualities])),
        bandwidth_hz=min(each.bandwidth_hz for each in qualities),
        snr_db=min((each.snr_db for each in qualities if each.snr_db is not None), default=None),
        background=np.mean(backgrounds, axis=0) if backgrounds else None,
        sounds_like=next((each.sounds_like for each in qualities if each.sounds_like), ""),
        problems=tuple(dict.fromkeys(problem for each in qualities for problem in each.problems)),
    )
    recording = described_as_one([clip.recording for clip in clips])
    return replace(clips[0], recording=recording, quality=quality, key="+".join(clip.key for clip in clips))


def _task_of(recording: Recording) -> str:
    return spelling_key(recording.columns.get("task", ""))
