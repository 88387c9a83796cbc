"""What a narrative may say of an assessment, as numbers alone. No text of the user's is among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from hearwhy.assessment.findings import Decision, Evidence, Narrative, Standing, VoiceRatings, counted_answers
from hearwhy.core.tasks import TASKS
from hearwhy.inference.transcript import Tally
from hearwhy.measures.catalogue import MEASURES, ONLY_MAIN
from hearwhy.reasons.records import Reasoning, TraitReason

FIELDS = tuple(Narrative.model_fields)
ARTICULATION = ("ddk_rate", "ddk_syllable", "ddk_rhythm", "intelligibility", "f1_", "f2_", "f3_")
PROSODY = (
    "f0_sd",
    "level_sd",
    "speech_rate",
    "words_per",
    "articulation_rate",
    "pause",
    "ddk_pause",
    "ddk_slowing",
    "duration",
    "cry_",
)
ALWAYS_TOLD = {
    "vowel": ("f0_mean_hz", "cpps_db", "jitter_local_pct", "phonation_time_s", "f0_sd_st"),
    "speech": ("f0_mean_hz", "cpps_db", "intelligibility", "f0_sd_st", "speech_rate_per_s", "pause_pct"),
    "ddk": ("ddk_rate_per_s", "ddk_rhythm_cv_pct", "intelligibility"),
    "cry": ("f0_mean_hz", "cry_hyperphonation_pct", "cry_duration_mean_s", "f0_sd_st"),
}
TOLD_ONCE = ("f0_mean_hz", "f0_sd_st")  # of the last DDK task
MOST_GROUPS = 2  # of one task
STAND_IN = re.compile(r"\[[A-Z]+\]")


@dataclass(frozen=True)
class Fact:
    """One result. `told` says that a narrative should hold it, and `typical` is a model's, for one of its reasons."""

    task: str
    measure: str
    value: float
    is_mean: bool
    low: float | None
    high: float | None
    standing: Standing | None
    typical: float | None
    told: bool
    is_cut_off: bool = False

    @property
    def field(self) -> str:
        return field_of(self.measure)

    @property
    def is_outside(self) -> bool:
        return self.standing in ("low", "high")


@dataclass(frozen=True)
class Statement:
    """One of the language's sentences that is about no single result, with its numbers.

    One about a `trait` says whether it `is_higher` than is typical of some `groups`.
    """

    field: str
    sentence: str
    values: dict[str, float]
    trait: str = ""
    is_higher: bool = False
    groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Facts:
    """Classes go by stand-ins, `[A]` and so on, so that a label can neither instruct a writer nor reach an endpoint."""

    results: list[Fact]
    statements: list[Statement]
    stand_ins: dict[str, str]
    decision: Decision | None

    @property
    def predicted(self) -> str | None:
        return self.stand_ins.get(str(self.decision.prediction)) if self.decision and self.decision.classes else None

    @property
    def is_rated_high(self) -> bool:
        return any(each.sentence == "rating_high" for each in self.statements)

    @property
    def estimated(self) -> str | None:
        """The stand-in for what a model of a number estimates."""
        return _stand_in(0) if self.decision and not self.decision.classes else None

    @property
    def reasons(self) -> list[str]:
        return [each.measure for each in self.decision.reasons if each.measure] if self.decision else []

    def revealed(self, narrative: Narrative) -> Narrative:
        labels = {stand_in: f"“{label}”" for label, stand_in in self.stand_ins.items()}
        if self.decision and self.estimated:
            labels[self.estimated] = f"“{self.decision.column}”"
        texts = {name: STAND_IN.sub(lambda found: labels.get(found[0], found[0]), text) for name, text in narrative}
        return Narrative(**texts)


def field_of(measure: str) -> str:
    if measure.startswith(ARTICULATION):
        return "articulation"
    if measure.startswith(PROSODY):
        return "prosody"
    return "phonation"


def facts_of(evidence: Evidence) -> Facts:
    decision = evidence.decision and evidence.decision.leading
    results = list(_results(evidence))
    classes = decision.classes if decision else ()
    stand_ins = {name: _stand_in(at) for at, name in enumerate(classes)}
    statements = [
        *_severity(decision, evidence),
        *_rating(evidence.voice),
        *_answers(evidence),
        *_overall(evidence, results),
    ]
    return Facts(results, statements, stand_ins, decision)


def _stand_in(index: int) -> str:
    """`[A]` to `[Z]`, and then `[AA]`, `[BB]` and so on."""
    rounds, letter = divmod(index, len(ascii_uppercase))
    return f"[{ascii_uppercase[letter] * (rounds + 1)}]"


def _results(evidence: Evidence) -> Iterator[Fact]:
    reasons = {each.measure: each.typical for each in evidence.decision.reasons} if evidence.decision else {}
    tasks = [each for each in evidence.tasks if each.results and not each.is_unfit]
    last_ddk = next((each for each in reversed(tasks) if TASKS[each.task] == "ddk"), None)
    is_naming_alone = all(each.task == "naming" for each in tasks)
    for at, task in enumerate(tasks):
        usual = {*ALWAYS_TOLD[TASKS[task.task]], *reasons}
        if task is last_ddk:
            usual.update(TOLD_ONCE)
        if task.task in ONLY_MAIN:  # a level without a calibration tells a person nothing
            usual = {name for name in ONLY_MAIN[task.task] if name != "level_dbfs"}
        if task.task == "discourse":
            usual = {"words_per_min", "pause_pct"}
        if task.task == "naming":  # single words say little of pace and pauses
            usual = {"f0_mean_hz", *reasons} if is_naming_alone and not at else set()
        if sum(each.task == task.task for each in tasks[:at]) >= MOST_GROUPS:
            usual = set()
        for name, each in task.results.items():
            yield Fact(
                task=task.task,
                measure=name,
                value=each.value,
                is_mean=len(each.takes) > 1 and not MEASURES[name].best_of(task.task),
                low=each.range.low if each.range else None,
                high=each.range.high if each.range else None,
                standing=each.standing,
                typical=reasons.get(name),
                told=name in usual or each.standing in ("low", "high"),
                is_cut_off=each.range is not None and each.range.kind == "cut-off",
            )


def _severity(decision: Decision | None, evidence: Evidence) -> Iterator[Statement]:
    def said(sentence: str, **values: float) -> Statement:
        return Statement("severity", sentence, values)

    if decision is None:
        if not evidence.voice.severity:
            yield said("no_model")
        return
    if decision.prediction is None:
        yield said("unfit_for_model" if decision.has_only_unfit_takes else "unfamiliar")
        return
    if isinstance(decision.prediction, str):
        yield said("group")
        if decision.peer_prediction:
            yield said("_".join(["same", *decision.peers_by]))
        yield said("certainty", percent=min(99, round(100 * decision.probabilities[decision.prediction])))
        takes = sum(decision.votes.values())
        if takes > 1:
            yield said("vote", votes=decision.votes[decision.prediction], takes=takes)
        if len(decision.plausible) > 1:
            yield said("unsure")
        if decision.no_peers == "lacking":
            yield said("no_peers")
    elif decision.interval:
        yield said("estimate", value=decision.prediction)
        yield said("interval", low=decision.interval[0], high=decision.interval[1])
    if evidence.reasoning:
        yield from _traits(evidence.reasons, evidence.reasoning)
    if decision.reasons and decision.reasons[0].measure:
        yield said("reasons")
    yield from map(said, dict.fromkeys(code.partition(":")[0] for code in decision.cautions))


def _rating(voice: VoiceRatings) -> Iterator[Statement]:
    severity = voice.severity
    if severity is None:
        return
    yield Statement("severity", "rating_about", {})
    yield Statement("severity", "rating", {"value": round(severity.value)})
    yield Statement("severity", "interval", {"low": round(severity.low), "high": round(severity.high)})
    if severity.standing:
        yield Statement("severity", f"rating_{severity.standing}", {})


def _traits(reasons: Sequence[TraitReason], about: Reasoning) -> Iterator[Statement]:
    if "breathiness" in about.left_out:
        yield Statement("severity", "little_voice", {})
    if not about.told:
        yield Statement("severity", "no_trait", {})
        return
    for at, each in enumerate(reasons[: about.told]):
        sentence = ("trait", "next_trait", "last_trait")[min(at, 2)]
        if each.typical is None:
            yield Statement("severity", f"{sentence}_step", {}, each.trait)
        else:
            yield Statement("severity", sentence, {}, each.trait, each.value > each.typical, about.typical_of)
    # The figures are of one take, and so not the mean that was told before.
    values = {"before": about.before, "after": reasons[0].after if about.together is None else about.together}
    if about.is_number:
        yield Statement("severity", "changed_estimate", values)
    else:
        percents: dict[str, float] = {name: min(99, max(1, round(100 * chance))) for name, chance in values.items()}
        yield Statement("severity", "changed_chance", percents)
    if about.is_small_part:
        yield Statement("severity", "small_part", {})
    yield Statement("severity", "synthetic", {})


def _answers(evidence: Evidence) -> Iterator[Statement]:
    answers = counted_answers(evidence.recordings)
    named = [each for each in answers if not each.is_reading]
    read = [each for each in answers if each.is_reading]
    tally = Tally.of(named)
    if tally.scored:
        yield Statement("articulation", "named", {"right": tally.right, "items": tally.scored})
    if tally.cued:
        yield Statement("articulation", "cued", {"cued": tally.cued})
    if tally.listen:
        yield Statement("articulation", "listen", {"listen": tally.listen})
    waits = [each.latency_s for each in named if each.latency_s is not None]
    if waits:
        yield Statement("articulation", "latency", {"seconds": round(float(np.median(waits)), 1)})
    if read:
        percent = round(100 * np.mean([each.understood for each in read]))
        yield Statement("articulation", "understood", {"percent": percent})


def _overall(evidence: Evidence, results: list[Fact]) -> Iterator[Statement]:
    outside = sum(each.is_outside for each in evidence.compared)
    compared = len(evidence.standings)
    has_unfit = any(each.is_unfit for each in evidence.tasks)
    if not compared:
        if results or not has_unfit:
            yield Statement("overall", "no_norm" if results else "nothing", {})
    elif outside:
        yield Statement(
            "overall", "outside" if compared > 1 else "one_outside", {"outside": outside, "compared": compared}
        )
        if evidence.may_be_chance:
            yield Statement("overall", "chance_flags" if compared >= 8 else "chance_flag", {})
    else:
        yield Statement("overall", "all_within" if compared > 1 else "one_within", {"compared": compared})
    if any(each.is_mixed for each in evidence.tasks):
        yield Statement("overall", "unlike_takes", {})
    if has_unfit or any(each.is_unfit and evidence.is_scored(each) for each in evidence.recordings):
        yield Statement("overall", "unfit", {})
    if any(each.faults and each.put_back for each in evidence.recordings):
        yield Statement("overall", "poor_sound", {})
    yield Statement("overall", "ask", {})
