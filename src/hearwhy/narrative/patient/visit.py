"""What a visit's results mean for the person, with no figure that they could not use."""

from collections.abc import Iterator, Sequence

from hearwhy.assessment.findings import AssessmentFindings, Result, TaskResults
from hearwhy.core.tasks import TASKS
from hearwhy.measures.catalogue import MEASURES
from hearwhy.narrative.built_in import tell_statement
from hearwhy.narrative.facts import FIELDS, facts_of, field_of
from hearwhy.narrative.language import Language

# The measures of one topic are told in one sentence.
TOPICS = {
    "pitch": ("f0_mean_hz",),
    "clarity": ("cpps_db", "cpps_with_pauses_db", "hnr_db", "avqi", "jitter_local_pct", "shimmer_local_pct"),
    "melody": ("f0_sd_st",),
    "pace": ("speech_rate_per_s", "ddk_rate_per_s"),
    "pauses": ("pause_pct",),
}
# The page tells several results in one sentence, so their count would not add up.
COUNTS = {
    "outside": "some_outside",
    "one_outside": "some_outside",
    "all_within": "none_outside",
    "one_within": "none_outside",
}
GRADES = (None, "just", "clearly", "far")
CHARTED = ("f0_mean_hz", "cpps_db", "speech_rate_per_s", "ddk_rate_per_s")


def patient_sections(found: AssessmentFindings, language: Language) -> dict[str, str]:
    """By the narrative's fields, without the empty ones. A language model's text is shown as it was checked."""
    if found.authorship.writer != "built-in":
        return dict(found.narrative)
    lines: dict[str, list[str]] = {field: [] for field in FIELDS}
    for task in found.tasks:
        if not task.is_unfit and task.task != "naming":
            for measure, sentence in _meanings(task, language):
                lines[field_of(measure)].append(sentence)
    facts = facts_of(found)
    for each in facts.statements:
        if each.sentence in COUNTS:
            lines[each.field].append(language.meanings[COUNTS[each.sentence]])
        elif each.field != "severity":
            lines[each.field].append(tell_statement(each, facts, language))
    sections = {field: "\n".join(dict.fromkeys(own)) for field, own in lines.items() if own}
    return sections | {"severity": found.narrative.severity}


def _meanings(task: TaskResults, language: Language) -> Iterator[tuple[str, str]]:
    """Each sentence, after the measure that it is about."""
    where = language.tasks[task.task][0]

    def said(sentence: str, **values: object) -> str:
        return language.meanings[sentence].format(where=where, **values)

    if task.is_unvoiced:
        yield "f0_mean_hz", said("unvoiced")
    if task.is_aperiodic:
        yield "jitter_local_pct", said("aperiodic")
    compared = {name: each for name, each in task.results.items() if each.range}
    for topic, names in _topics(task):
        own = {name: compared.pop(name) for name in names if name in compared}
        if not own:
            continue
        name, result = max(own.items(), key=lambda pair: _weight(topic, *pair))
        if not _is_told_outside(topic, name, result):
            if topic == "clarity" and (task.is_aperiodic or task.is_unvoiced):
                continue
            yield name, said(f"{topic}_{'within' if _is_range(result) else 'within_cut_off'}")
        elif not _is_range(result):
            yield name, said(f"{topic}_cut_off")
        else:
            side = "low" if topic == "clarity" else result.standing
            yield name, said(f"{topic}_{side}", how=language.meanings.get(str(result.grade), ""))
    for name, result in compared.items():
        if result.is_outside:
            yield name, said(f"other_{result.standing}", measure=language.names_of(name)[0])
    if task.task == "vowel" and "phonation_time_s" in task.results:
        seconds = round(task.results["phonation_time_s"].value)
        if seconds > 1:
            yield "phonation_time_s", said("held", seconds=seconds)
    if "ddk_rate_per_s" in task.results:
        rate = task.results["ddk_rate_per_s"].value
        yield "ddk_rate_per_s", said("repeated", syllables=round(10 * rate))
    if "words_per_min" in task.results:
        yield "words_per_min", said("words", words=round(task.results["words_per_min"].value))
    if task.task == "glide" and "f0_range_st" in task.results:
        yield "f0_range_st", said("range", octaves=f"{task.results['f0_range_st'].value / 12:.1f}")


def _topics(task: TaskResults) -> Sequence[tuple[str, Sequence[str]]]:
    """An infant reads no page, and only speech has a melody."""
    if task.task == "cry":
        return []
    return [(topic, names) for topic, names in TOPICS.items() if topic != "melody" or TASKS[task.task] == "speech"]


def _is_range(result: Result) -> bool:
    return result.range is not None and result.range.kind != "cut-off"


def _is_told_outside(topic: str, measure: str, result: Result) -> bool:
    """A voice cannot be too clear."""
    if topic != "clarity":
        return result.is_outside
    return result.standing == ("high" if MEASURES[measure].better == "lower" else "low")


def _weight(topic: str, measure: str, result: Result) -> tuple[bool, bool, int]:
    """The gravest speaks for its topic."""
    return _is_told_outside(topic, measure, result), _is_range(result), GRADES.index(result.grade)
