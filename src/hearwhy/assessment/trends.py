"""One person's results from visit to visit, and whether a change is larger than the error of measuring."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from hearwhy.assessment.change import Change, Occasion, Point, Yardstick, day_to_day, rating_change, unjudged
from hearwhy.assessment.consistency import Consistency, word_consistency
from hearwhy.assessment.findings import AssessmentFindings, Decision, Range, Rating, Recorded, counted_answers
from hearwhy.core.errors import listed
from hearwhy.core.version import VERSION
from hearwhy.inference.transcript import Tally
from hearwhy.measures.catalogue import MEASURES, METHOD
from hearwhy.measures.norms import Conditions
from hearwhy.results.records import FORMAT, Notice, Record, rounded

Date = datetime.date


class Series(Record, frozen=True):
    """`change` is from the first visit to the last, and `last_change` from the one before it.

    One that `is_earlier_method` holds visits that an earlier release measured in another way.
    """

    kind: Literal["measure", "naming", "model", "clinician"]
    group: str
    name: str
    title: str
    unit: str
    conditions: Conditions | None = None
    range: Range | None = None
    points: list[Point]
    change: Change | None = None
    last_change: Change | None = None
    is_earlier_method: bool = False


class DatedPrediction(Record, frozen=True):
    date: Date
    model: str
    prediction: str | float | None
    is_unfit: bool = False


class ProgressFindings(Record, frozen=True):
    """`dates` has one for each visit."""

    format: int = FORMAT
    hearwhy: str = VERSION
    person: str
    simulated: bool
    dates: list[Date]
    series: list[Series]
    predictions: list[DatedPrediction]
    consistency: list[Consistency]
    warnings: list[Notice]


Visits = Sequence[tuple[Occasion, AssessmentFindings]]
KnownErrors = Mapping[str, tuple[float, str]]  # by measure: the least real change, and its source
TakesByVisit = dict[Occasion, dict[tuple[str, int], float]]  # then by (sound, measurement)


def as_visits(assessments: Sequence[AssessmentFindings]) -> Visits:
    """A day's assessments are one visit, until one of them does a task or a word again."""
    visits = []
    counts: dict[Date, int] = defaultdict(lambda: 1)
    done: dict[Date, dict[tuple[str, str], set[str]]] = defaultdict(dict)
    for found in assessments:
        date = found.date
        assert date
        sounds = _sounds_by_task(found)
        if any(done[date].get(task, own) != own for task, own in sounds.items()):
            counts[date] += 1
            done[date] = {}
        done[date] |= sounds
        visits.append((Occasion(date, counts[date]), found))
    return visits


def _sounds_by_task(found: AssessmentFindings) -> dict[tuple[str, str], set[str]]:
    sounds = defaultdict(set)
    for recorded in found.recordings:
        for each in recorded.measurements:
            sounds[each.task, recorded.target or recorded.conditions.text].add(recorded.sound)
    return sounds


def follow(visits: Visits, known: KnownErrors) -> ProgressFindings:
    visits = sorted(visits, key=lambda pair: pair[0])
    series = [*_own_ratings(visits), *_ratings(visits), *_measures(visits, known), *_naming(visits), *_model(visits)]
    return ProgressFindings(
        person=visits[0][1].person,
        simulated=any(_is_simulated(found) for _, found in visits),
        dates=[each.date for each in dict(visits)],
        series=series,
        predictions=[_dated(occasion.date, found) for occasion, found in visits if found.decision],
        consistency=list(word_consistency([(occasion.date, found) for occasion, found in visits])),
        warnings=list(_warnings(visits, series)),
    )


def _dated(date: Date, found: AssessmentFindings) -> DatedPrediction:
    decision = found.decision
    assert decision
    is_unfit = decision.has_only_unfit_takes or _had_unfit_vote(found)
    prediction = decision.leading.prediction
    return DatedPrediction(date=date, model=decision.model_name, prediction=prediction, is_unfit=is_unfit)


def _had_unfit_vote(found: AssessmentFindings) -> bool:
    """Stored findings may hold a decision in which every take had a vote."""
    takes = found.decision.takes if found.decision else []
    return any(found.recordings[each.place[0]].is_unfit for each in takes if each.status in ("ok", "uncertain"))


def _is_simulated(found: AssessmentFindings) -> bool:
    return found.simulated or (found.decision is not None and "simulated" in found.decision.cautions)


def _warnings(visits: Visits, series: Sequence[Series]) -> Iterator[Notice]:
    if any(task.task == "ddk" for _, found in visits for task in found.tasks):
        message = "DDK trials that were not named are left out, since they may be of different syllables."
        yield Notice(code="unnamed-trials", message=message)
    conditions = {each.conditions for each in series if each.conditions}
    if len({each.task for each in conditions}) < len(conditions):
        message = "A task was done with different texts, languages or bandwidths, which are kept apart."
        yield Notice(code="other-conditions", message=message)
    if any(each.is_earlier_method for each in series):
        message = (
            "Some visits' pitch and voice quality were measured by an earlier method, and are kept apart. Assess their "
            "recordings again to compare them."
        )
        yield Notice(code="other-method", message=message)
    if uncorrected := [str(occasion) for occasion, found in visits if _has_uncorrected(found)]:
        message = f"The discourse of {listed(uncorrected)} was measured from an uncorrected automatic transcript."
        yield Notice(code="uncorrected", message=message)
    lacking = [str(occasion) for occasion, found in visits if any(map(_is_unused, found.recordings))]
    if lacking:
        message = f"A take of {listed(lacking)} could not be measured, and is not counted. The visit's report says why."
        yield Notice(code="not-measured", message=message)
    sounds = [sound for _, found in visits for sound in _distinct_sounds(found)]
    if len(set(sounds)) < len(sounds):
        message = "The same recording is in several assessments. It never counts as a repeated take."
        yield Notice(code="duplicate", message=message)


def _distinct_sounds(found: AssessmentFindings) -> set[str]:
    return {each.sound for each in found.recordings if each.sound}


def _has_uncorrected(found: AssessmentFindings) -> bool:
    return any(each.transcript_from == "recogniser" for own in found.recordings for each in own.measurements)


def _is_unused(recorded: Recorded) -> bool:
    """Silence has no measures, but is an answer in naming."""
    return bool(recorded.reason) and not (recorded.transcript and recorded.transcript.naming)


@dataclass(frozen=True)
class _Key:
    """What must be the same for two values to be compared."""

    conditions: Conditions
    measure: str
    method: int


@dataclass
class _Takes:
    fit: TakesByVisit = field(default_factory=lambda: defaultdict(dict))
    unfit: TakesByVisit = field(default_factory=lambda: defaultdict(dict))
    range: Range | None = None


def _measures(visits: Visits, known: KnownErrors) -> Iterator[Series]:
    gathered = _gathered(visits)
    order = list(dict.fromkeys(key.conditions for key in gathered))
    keys = [key for key in gathered if MEASURES[key.measure].is_main(key.conditions.task)]
    keys.sort(key=lambda key: order.index(key.conditions))
    judged = [key for key in keys if len(gathered[key].fit) > 1 and day_to_day(key.measure, key.conditions.task)]
    for key in keys:
        yield _measure_series(key, gathered[key], known.get(key.measure), max(1, len(judged)))


def _gathered(visits: Visits) -> dict[_Key, _Takes]:
    gathered: dict[_Key, _Takes] = defaultdict(_Takes)
    for occasion, found in visits:
        for task in found.tasks:
            if task.task in ("ddk", "naming"):
                continue
            conditions = Conditions(task=task.task, text=task.text, language=task.language, band=task.band)
            for row, at in task.members:
                recorded = found.recordings[row]
                measurement = recorded.measurements[at]
                for name, value in measurement.values.items():
                    is_current = MEASURES[name].is_current(task.task, measurement.method)
                    own = gathered[_Key(conditions, name, METHOD if is_current else measurement.method)]
                    takes = own.unfit if recorded.is_unfit else own.fit
                    takes[occasion][recorded.sound, at] = value
                    if not task.is_unfit:
                        own.range = task.results[name].range
    return gathered


def _measure_series(key: _Key, takes: _Takes, cited: tuple[float, str] | None, among: int) -> Series:
    measure = MEASURES[key.measure]
    task = key.conditions.task

    def point(occasion: Occasion, own: dict[tuple[str, int], float], *, is_unfit: bool = False) -> Point:
        values = list(own.values())
        value = rounded(measure.of_takes(values, task))
        return Point(date=occasion.date, visit=occasion.visit, value=value, takes=values, is_unfit=is_unfit)

    points = [point(occasion, own) for occasion, own in takes.fit.items()]
    change = last_change = None
    if len(points) > 1:
        # Visits that hold the very same takes count once towards the scatter.
        distinct = {frozenset(own): list(own.values()) for own in takes.fit.values()}
        yardstick = Yardstick(key.measure, task, list(distinct.values()), cited, among)
        change = yardstick.change(points[0], points[-1])
        last_change = yardstick.change(points[-2], points[-1])
    points += [
        point(occasion, own, is_unfit=True) for occasion, own in takes.unfit.items() if occasion not in takes.fit
    ]
    points.sort(key=lambda each: each.occasion)
    return Series(
        kind="measure",
        group=task,
        name=key.measure,
        title=measure.title,
        unit=measure.unit,
        conditions=key.conditions,
        range=takes.range,
        points=points,
        change=change,
        last_change=last_change,
        is_earlier_method=key.method != METHOD,
    )


def _own_ratings(visits: Visits) -> Iterator[Series]:
    ratings: dict[str, dict[Occasion, float]] = defaultdict(dict)
    for occasion, found in visits:
        for name, rating in found.own_ratings.items():
            ratings[name][occasion] = rating
    for name, by_visit in ratings.items():
        points = [_point(occasion, [each]) for occasion, each in by_visit.items()]
        yield _shown("clinician", "The clinician’s ratings", name, name.capitalize(), "", points)


def _ratings(visits: Visits) -> Iterator[Series]:
    """Only estimates from the same tasks are set side by side. Of a visit's, the last counts."""
    ratings: dict[tuple[str, str], dict[Occasion, Rating]] = defaultdict(dict)
    for occasion, found in visits:
        for name, rating in found.voice.ratings.items():
            ratings[" and ".join(found.voice.tasks), name][occasion] = rating
    for (tasks, name), by_visit in ratings.items():
        points = [_point(occasion, [each.value]) for occasion, each in by_visit.items()]
        series = _shown("model", f"Estimated CAPE-V ratings, from {tasks}", name, name.capitalize(), "of 100", points)
        if name == "severity" and series.change:
            first, *_, last = by_visit.values()
            series = series.model_copy(update={"change": rating_change(series.change, first, last)})
        yield series


def _naming(visits: Visits) -> Iterator[Series]:
    """Only visits with the same words are set side by side."""
    lists: dict[tuple[str, ...], dict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for occasion in dict.fromkeys(occasion for occasion, _ in visits):
        recordings = [each for own, found in visits if own == occasion for each in found.recordings]
        answers = [each for each in counted_answers(recordings) if not each.is_reading]
        words = tuple(sorted({each.target.casefold() for each in answers}))
        tally = Tally.of(answers)
        if tally.scored:
            lists[words]["right"].append(_point(occasion, [100 * tally.right / tally.scored]))
        waits = [each.latency_s for each in answers if each.latency_s is not None]
        if waits:
            lists[words]["latency"].append(_point(occasion, [float(np.median(waits))]))
    for words, own in lists.items():
        for name, title, unit in (("right", "Words right", "%"), ("latency", "Median latency", "s")):
            if own[name]:
                yield _shown("naming", f"Naming: {', '.join(words)}", name, title, unit, own[name])


def _model(visits: Visits) -> Iterator[Series]:
    """Only visits with the same model and the same tasks are set side by side."""
    scores: dict[tuple[str, str], dict[Occasion, list[float]]] = defaultdict(lambda: defaultdict(list))
    for occasion, found in visits:
        decision = found.decision
        if decision is None or _had_unfit_vote(found):
            continue
        tasks = ", ".join(sorted({each.task for each in decision.takes if each.status in ("ok", "uncertain")}))
        group = f"The model {decision.model_name}, on {tasks}"
        if decision.peer_prediction:
            group += f", among people of the same {' and '.join(decision.peers_by)}"
        for title, score in _scores(decision.leading).items():
            scores[group, title][occasion].append(score)
    for (group, title), by_visit in scores.items():
        yield _shown(
            "model", group, "prediction", title, "", [_point(occasion, own) for occasion, own in by_visit.items()]
        )


def _scores(decision: Decision) -> dict[str, float]:
    """What can be followed over time of a decision, by its title."""
    classes = decision.classes
    if decision.prediction is None:
        return {}
    if not classes:
        return {f"Expected {decision.column}": float(decision.prediction)}
    if decision.ordered:
        expected = np.array(classes, dtype=float) @ list(decision.probabilities.values())
        return {f"Expected {decision.column}": float(expected)}
    if len(classes) > 4:
        return {}
    shown = classes[1:] if len(classes) == 2 else classes  # of two, one says it all
    return {f"Probability of “{name}”": decision.probabilities[name] for name in shown}


def _shown(
    kind: Literal["naming", "model", "clinician"], group: str, name: str, title: str, unit: str, points: list[Point]
) -> Series:
    change = unjudged(points[0], points[-1]) if len(points) > 1 else None
    return Series(kind=kind, group=group, name=name, title=title, unit=unit, points=points, change=change)


def _point(occasion: Occasion, takes: list[float]) -> Point:
    value = rounded(np.mean(takes))
    return Point(date=occasion.date, visit=occasion.visit, value=value, takes=list(map(rounded, takes)))
