"""A visit as one paragraph for the chart, in clinical terms."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from hearwhy.assessment.change import Occasion
from hearwhy.assessment.findings import AssessmentFindings, Result, TaskResults, counted_answers
from hearwhy.assessment.trends import Series, follow
from hearwhy.core.cape_v import are_cape_v
from hearwhy.inference.transcript import Tally
from hearwhy.measures.catalogue import MEASURES, figure
from hearwhy.narrative.phrases import counted

TASK_TERMS = {
    "vowel": "sustained /a/",
    "glide": "pitch glide",
    "soft": "softest /a/",
    "loud": "loudest /a/",
    "speech": "connected speech",
    "discourse": "discourse",
    "naming": "naming",
    "cry": "cry",
    "pa": "AMR /pa/",
    "ta": "AMR /ta/",
    "ka": "AMR /ka/",
    "pataka": "SMR /pataka/",
    "ddk": "DDK",
}

MODEL_CAUTIONS = {"simulated": "trained on simulated voices", "chance": "not clearly better than chance in its study"}
TOLD_UNJUDGED = ("words_per_min", "mlu_words")
OTHER_TITLES = {"phonation_time_s": "longest phonation in the recording"}  # which may not have been a maximal try


def chart_note(found: AssessmentFindings, previous: AssessmentFindings | None = None) -> str:
    parts = [
        _heading(found),
        _conditions(found),
        *(_results(each, found) for each in found.tasks),
        _naming(found),
        _reading(found),
        *_estimates(found),
    ]
    if found.own_ratings:
        parts.append(
            f"Clinician's ratings: {', '.join(f'{name} {each:g}' for name, each in found.own_ratings.items())}"
        )
    if found.note.strip():
        lines = [" ".join(line.split()) for line in found.note.splitlines() if line.strip()]
        parts.append(f"Impression: {' '.join(map(_ended, lines))}")
    if previous:
        parts.append(_change(previous, found))
    return " ".join(_ended(each) for each in parts if each)


def _ended(text: str) -> str:
    return text if text[-1] in ".!?,;:" else f"{text}."


def _heading(found: AssessmentFindings) -> str:
    sex = {"f": "female", "m": "male"}.get(found.sex, "")
    age = "" if found.age is None else f"age {found.age:g}"
    about = ", ".join(filter(None, [found.person, sex, age, str(found.date or "")]))
    title = "Acoustic assessment of a simulated voice" if found.simulated else "Acoustic assessment"
    return f"{title}: {about}" if about else title


def _conditions(found: AssessmentFindings) -> str:
    measured = [each for each in found.recordings if not each.reason]
    if not measured:
        return "No recording could be measured"
    rates = " and ".join(f"{rate / 1000:g}" for rate in sorted({each.rate for each in measured}))
    parts = [f"{counted(len(measured), 'recording')} at {rates} kHz"]
    if ratios := [each.snr_db for each in measured if each.snr_db is not None]:
        least = "SNR over 60 dB" if min(ratios) > 60 else f"SNR at least {math.floor(min(ratios))} dB"
        parts.append(least if len(ratios) == len(measured) else f"{least} where a pause showed it")
    if any("left out" in each.note for recorded in measured for each in recorded.measurements):
        parts.append("talk was left out")
    if any(each.segmenter in ("corrected", "textgrid") for recorded in measured for each in recorded.measurements):
        parts.append("syllables were marked by the clinician")
    if problems := sorted({name for each in measured for name in each.problems}):
        parts.append(f"flagged for {', '.join(problems)}")
    if len(measured) < len(found.recordings):
        parts.append(f"{len(found.recordings) - len(measured)} more could not be measured")
    return f"Conditions: {', '.join(parts)}"


def _results(task: TaskResults, found: AssessmentFindings) -> str:
    if task.task == "naming":
        return ""
    title = "CAPE-V sentences" if are_cape_v([task.text]) else _capitalised(TASK_TERMS[task.task])
    if task.task == "discourse" and any(
        found.recordings[row].measurements[at].transcript_from == "recogniser" for row, at in task.members
    ):
        title += ", from an uncorrected automatic transcript"
    if len(task.members) > 1:
        title += f" ({len(task.members)} takes{', which differ widely' if task.is_mixed else ''})"
    if task.is_unfit:
        return f"{title}: no take was fit to measure"
    parts = ["too little voicing for pitch or perturbation"] if task.is_unvoiced else []
    for name, result in task.results.items():
        if MEASURES[name].leads(task.task) or result.is_outside or task.is_remarkable(name):
            title_of = OTHER_TITLES.get(name, MEASURES[name].name_in_text)
            parts.append(f"{title_of} {MEASURES[name].shown(result.value)}{_against(result)}")
    if task.is_aperiodic:
        parts.append("too aperiodic for jitter and shimmer")
    return f"{title}: {', '.join(parts) or 'nothing could be measured'}"


def _against(result: Result) -> str:
    if result.range is None:
        return ""
    kind = "cut-off" if result.range.kind == "cut-off" else "reference"
    return f" ({result.standing_text}; {kind} {result.range.text})"


def _naming(found: AssessmentFindings) -> str:
    named = [each for each in counted_answers(found.recordings) if not each.is_reading]
    wrong = [each for each in named if each.verdict == "wrong"]
    errors = Counter(each.error_type or each.not_counted or "unclassified" for each in wrong)
    parts = [str(Tally.of(named))]
    if later := sum(each.is_self_corrected and not each.cue for each in named):
        parts.append(f"{later} of the right ones came after another attempt")
    if overruled := sum(each.overruled for each in named):
        parts.append(f"{overruled} scored by the clinician")
    if errors:
        parts.append(f"errors: {', '.join(f'{count} {kind}' for kind, count in errors.most_common())}")
    return f"Naming: {'; '.join(parts)}" if named else ""


def _reading(found: AssessmentFindings) -> str:
    read = [each for each in counted_answers(found.recordings) if each.is_reading]
    if not read:
        return ""
    parts = [f"the recogniser made out {fmean(each.understood for each in read):.0%} of the words"]
    if judged := [each for each in read if each.overruled]:
        parts.append(f"the clinician scored {sum(each.correct for each in judged)} of {len(judged)} right")
    return f"Reading aloud: {'; '.join(parts)}"


def _estimates(found: AssessmentFindings) -> Iterator[str]:
    parts = []
    for name, each in found.voice.ratings.items():
        interval = f" (90% interval {each.low:.0f} to {each.high:.0f})" if name == "severity" else ""
        parts.append(f"{name} {each.value:.0f}{interval}{_against(each)}")
    assumed = ", with the speech taken for its sentences" if found.voice.is_assumed else ""
    if parts:
        yield f"A model's research estimates of the CAPE-V ratings (0 to 100){assumed}: {', '.join(parts)}"
    decision = found.decision and found.decision.leading
    if decision and decision.prediction is not None:
        said = decision.prediction if decision.classes else figure(float(decision.prediction))
        doubt = ", uncertain" if len(decision.plausible) > 1 else ""
        cautions = [text for code, text in MODEL_CAUTIONS.items() if code in decision.cautions]
        cautioned = f" ({'; '.join(cautions)})" if cautions else ""
        yield f"Research model {decision.model_name}{cautioned}, for {decision.column}: {said}{doubt}"


def _change(previous: AssessmentFindings, found: AssessmentFindings) -> str:
    assert previous.date and found.date
    series = follow([(Occasion(previous.date, 1), previous), (Occasion(found.date, 2), found)], {}).series
    judged = [each for each in series if each.change and each.change.real is not None]
    parts = [_changed(each) for each in judged if each.change and each.change.real]
    if possible := [_changed(each) for each in judged if each.change and each.change.is_possible]:
        parts.append(f"possible changes, which may be chance among so many measures: {', '.join(possible)}")
    steady = dict.fromkeys(_title(each) for each in judged if each.change and each.change.is_within_error)
    if steady:
        parts.append(f"no change beyond its error in {', '.join(steady)}")
    unjudged = [each for each in series if each.change and each.change.real is None]
    told = [each for each in unjudged if each.kind == "measure" and each.name in TOLD_UNJUDGED]
    if told:
        parts.append(f"changes whose measurement error is unknown: {', '.join(map(_changed, told))}")
    for each in series:
        if each.kind == "naming" and each.name == "right" and len(each.points) == 2:
            before, after = (point.value for point in each.points)
            parts.append(f"naming of the same words from {before:.0f}% to {after:.0f}% right")
    for name, now in found.own_ratings.items():
        if previous.own_ratings.get(name, now) != now:
            parts.append(f"clinician's {name} from {previous.own_ratings[name]:g} to {now:g}")
    if any(each.is_earlier_method for each in series):
        parts.append("pitch and voice quality cannot be compared, since the method has changed")
    if not parts:
        parts.append("no result has a known error to judge a change by" if unjudged else "no result can be compared")
    return f"Since {previous.date}: {'; '.join(parts)}"


def _title(series: Series) -> str:
    if series.kind == "model":
        return f"estimated {series.name}"
    return f"{TASK_TERMS[series.group]} {MEASURES[series.name].name_in_text}"


def _changed(series: Series) -> str:
    assert series.change
    write = "{:.0f}".format if series.kind == "model" else MEASURES[series.name].shown
    before, after = (write(point.value) for point in series.points)
    direction = f" ({series.change.direction})" if series.change.direction else ""
    return f"{_title(series)} from {before} to {after}{direction}"


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
