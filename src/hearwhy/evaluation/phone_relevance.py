"""Relevance by phone and by word, across a corpus."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hearwhy.core.text import spelling_key
from hearwhy.evaluation.intervals import mean_of_speakers, seen_bounds
from hearwhy.inference.phones import Aligned, Unit
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.records import Estimate, Record

MOST_UNITS = 40


class UnitSummary(Record, frozen=True):
    label: str
    speakers: int
    lift: Estimate


class TargetUnits(Record, frozen=True):
    """Over rightly predicted recordings of different speakers. Units come strongest first."""

    target: str
    speakers: int
    phones: list[UnitSummary]
    words: list[UnitSummary]


class CorpusUnits(Record, frozen=True):
    aligned: int
    doubtful: int
    targets: list[TargetUnits]


def corpus_units(found: Sequence[tuple[str, Aligned]], seed: int) -> CorpusUnits | None:
    """Each pair is a target and a recording. Within a target they are of different speakers."""
    if not found:
        return None
    usable = [(target, aligned) for target, aligned in found if not aligned.doubt]
    targets = []
    for target in sorted({name for name, _ in usable}):
        own = [each for name, each in usable if name == target]
        if len(own) >= SMALLEST_GROUP:
            phones = _summaries([each.phones for each in own], seed)
            words = _summaries([_in_one_spelling(each.words) for each in own], seed)
            targets.append(TargetUnits(target=target, speakers=len(own), phones=phones, words=words))
    return CorpusUnits(aligned=len(usable), doubtful=len(found) - len(usable), targets=targets)


def _in_one_spelling(words: Sequence[Unit]) -> list[Unit]:
    return [word.model_copy(update={"label": spelling_key(word.label)}) for word in words]


def _summaries(recordings: Sequence[Sequence[Unit]], seed: int) -> list[UnitSummary]:
    lifts = defaultdict(list)
    for units in recordings:
        for label in dict.fromkeys(each.label for each in units):
            own = [each for each in units if each.label == label]
            durations = [each.end - each.start + 1e-6 for each in own]
            lifts[label].append(np.average([each.lift for each in own], weights=durations))
    summaries = [
        UnitSummary(
            label=label,
            speakers=len(own),
            lift=mean_of_speakers(np.array(own), seed, seen_bounds(own)),
        )
        for label, own in lifts.items()
        if len(own) >= SMALLEST_GROUP
    ]
    return sorted(summaries, key=lambda each: -each.lift.value)[:MOST_UNITS]
