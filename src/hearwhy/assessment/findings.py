"""All that is known of one person's visit, as `findings.json` holds it."""

import datetime
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field

from hearwhy.audio.quality.check import UNFIT
from hearwhy.core.attribution import Region
from hearwhy.core.tier import Span
from hearwhy.core.version import VERSION
from hearwhy.inference.measurement import Measurement
from hearwhy.inference.transcript import Naming, Transcript
from hearwhy.measures.catalogue import MEASURES, figure
from hearwhy.measures.norms import Conditions
from hearwhy.measures.voice import NO_PERIOD
from hearwhy.reasons.records import Reasoning, TraitReason
from hearwhy.results.groups import Group
from hearwhy.results.records import FORMAT, Estimate, Notice, Record

Standing = Literal["low", "within", "high"]
Grade = Literal["just", "clearly", "far"]
JUST_WITHIN_SDS, FAR_FROM_SDS = 1.0, 3.0
MOST_BY_CHANCE = 2
UNLIKE_TAKES_DB = 7.0  # of CPPS
REMARKABLE_FROM = {"subharmonics_pct": 5, "voice_breaks": 1, "tremor_rate_hz": 1}
NO_ENCODER = "the models' encoder has not been downloaded"


class Recorded(Record, frozen=True):
    """`sound` is a hash of it, so that a copy is never taken for a repeated take. `problems` are as `predict`'s.

    `sounds_like` says what it is, if it does not fit its task. `put_back` is the user's word that it counts anyway.
    """

    file: str
    conditions: Conditions
    reason: str = ""
    sound: str = ""
    rate: int = 0
    seconds: float = 0.0
    level_dbfs: float | None = None
    snr_db: float | None = None
    problems: tuple[str, ...] = ()
    sounds_like: str = ""
    put_back: bool = False
    excluded: tuple[Span, ...] = ()
    target: str = ""
    measurements: list[Measurement]
    transcript: Transcript | None = None

    @property
    def faults(self) -> list[str]:
        """The problems that make its numbers wrong."""
        return [name for name in self.problems if name in UNFIT]

    @property
    def is_unfit(self) -> bool:
        return bool(self.faults) and not self.put_back


def counted_answers(recordings: Sequence[Recorded]) -> list[Naming]:
    """An unfit take of a word gives way to its retake. With none it stays, or the word would drop out of the score.

    An unfit reading never counts, and a copy of a take counts once.
    """
    retaken = {each.target.casefold() for each in recordings if each.sound and not each.is_unfit}
    answers: dict[tuple[str | int, str], Naming] = {}
    for row, each in enumerate(recordings):
        answer = each.transcript.naming if each.transcript else None
        if answer is None:
            continue
        gives_way = answer.is_reading or each.target.casefold() in retaken
        if not (each.is_unfit and gives_way):
            answers.setdefault((each.sound or row, each.target.casefold()), answer)
    return list(answers.values())


class Range(Record, frozen=True):
    """`sd` is how far healthy people scatter, where the bounds do not tell."""

    low: float | None
    high: float | None
    sd: float | None = None
    kind: str
    source: str
    people: str
    conditions: Conditions

    @property
    def text(self) -> str:
        """A bound that somebody chose is written as they gave it."""
        write = "{:g}".format if self.kind in ("own", "cut-off") else figure
        if self.low is None:
            return f"up to {write(self.high or 0)}"
        if self.high is None:
            return f"{write(self.low)} or more"
        return f"{write(self.low)} to {write(self.high)}"

    @property
    def scatter(self) -> float | None:
        if self.sd or self.low is None or self.high is None:
            return self.sd
        return (self.high - self.low) / 4


class Result(Record, frozen=True):
    """`value` is the mean of the `takes`, or the best. Without a `range`, `no_norm` says what no norm fits."""

    value: float
    takes: list[float]
    range: Range | None = None
    standing: Standing | None = None
    no_norm: str = ""

    @property
    def is_outside(self) -> bool:
        return self.standing in ("low", "high")

    @property
    def grade(self) -> Grade | None:
        """How far outside it is, in the healthy people's SDs. A cut-off has none."""
        if self.range is None or not self.is_outside or not self.range.scatter:
            return None
        bound = self.range.low if self.standing == "low" else self.range.high
        sds = abs(self.value - (bound or 0)) / self.range.scatter
        if sds <= JUST_WITHIN_SDS:
            return "just"
        return "far" if sds > FAR_FROM_SDS else "clearly"

    @property
    def standing_text(self) -> str:
        if not self.is_outside:
            return "within"
        side = "below" if self.standing == "low" else "above"
        return f"{self.grade} {side}" if self.grade else side


class Rating(Result, frozen=True):
    """An estimate of a CAPE-V rating, from 0 to 100, with its 90% interval. `takes` has one for each task."""

    low: float
    high: float


class VoiceRatings(Record, frozen=True):
    """What the built-in models make of the `tasks` that fit them. `unrated` says why another does not, by its task.

    The reasons are for the severity. `is_assumed` says that speech with no text was taken for the CAPE-V sentences.
    """

    ratings: dict[str, Rating] = Field(default_factory=dict)
    tasks: tuple[str, ...] = ()
    unrated: dict[str, str] = Field(default_factory=dict)
    is_assumed: bool = False
    reasons: list[TraitReason] = Field(default_factory=list)
    reasoning: Reasoning | None = None

    @property
    def severity(self) -> Rating | None:
        return self.ratings.get("severity")

    @property
    def lacks_encoder(self) -> bool:
        return NO_ENCODER in self.unrated.values()


class TaskResults(Conditions, frozen=True):
    """The takes that were made under the same conditions. `members` are (recording, measurement) places.

    If a task has only unfit takes, it `is_unfit`, and its results have values and no ranges.
    """

    members: list[tuple[int, int]]
    is_unfit: bool = False
    results: dict[str, Result]
    missing: dict[str, str]

    def is_remarkable(self, name: str) -> bool:
        """What a steady held vowel does not have at all needs no range."""
        return self.task == "vowel" and name in REMARKABLE_FROM and self.results[name].value >= REMARKABLE_FROM[name]

    def is_shown_first(self, name: str) -> bool:
        """Of a voice's many measures: those outside their range, and the leading ones that have one, if any has."""
        measure = MEASURES[name]
        result = self.results[name]
        if self.task == "naming":
            return False
        if self.task not in ("vowel", "speech"):
            return result.range is not None or measure.is_main(self.task)
        if self.is_remarkable(name):
            return True
        if result.range:
            return result.is_outside or measure.leads(self.task) or result.range.kind != "percentiles"
        needs_no_range = name == "phonation_time_s" or measure.needs is not None
        has_ranges = any(each.range for each in self.results.values())
        return measure.leads(self.task) and (needs_no_range or not has_ranges)

    @property
    def is_mixed(self) -> bool:
        """Whether its takes differ more than one voice does in one visit."""
        if self.is_unfit or self.task == "naming" or "cpps_db" not in self.results:
            return False
        takes = self.results["cpps_db"].takes
        return max(takes) - min(takes) > UNLIKE_TAKES_DB

    @property
    def is_aperiodic(self) -> bool:
        return not self.is_unfit and not self.is_unvoiced and self.missing.get("jitter_local_pct") == NO_PERIOD

    @property
    def is_unvoiced(self) -> bool:
        return not self.is_unfit and "cpps_db" in self.results and "f0_mean_hz" not in self.results


class Reason(Record, frozen=True):
    """A measure, with its mean Shapley value over the recordings, or else a region of the recording `file`."""

    measure: str | None = None
    value: float | None = None
    typical: float | None = None
    weight: float
    file: str = ""
    region: Region | None = None


class Said(Record, frozen=True):
    """The model on one take. `place` is its (recording, measurement)."""

    place: tuple[int, int]
    task: str
    prediction: str | float | None
    status: str
    reason: str
    probabilities: dict[str, float]
    peer_prediction: str | None = None
    peer_probabilities: dict[str, float] = Field(default_factory=dict)

    @property
    def leading(self) -> Self:
        if self.peer_prediction is None:
            return self
        return self.model_copy(update={"prediction": self.peer_prediction, "probabilities": self.peer_probabilities})


class WordMap(Record, frozen=True):
    """A word's SGD-GCAM map and its view, on a small grid, to be compared with other visits'."""

    word: str
    relevance: list[list[float]]
    view: list[list[float]]


class ModelStudy(Record, frozen=True):
    """Whom a model was trained on, and its UAR or rank correlation on speakers that it had not heard."""

    people: Group
    score: Estimate
    peer_score: Estimate | None


class Decision(Record, frozen=True):
    """`prediction` is None if no take has a vote: those that are unfit or unlike the training recordings have none.

    It goes by the sound alone. `peer_prediction` is the decision among people of the same `peers_by`, age or sex or
    both. Where the model could give one and does not, `no_peers` says why. The reasons are for the `leading` one.
    """

    recipe: str
    weights_sha256: str
    column: str
    classes: tuple[str, ...]
    ordered: bool
    prediction: str | float | None
    probabilities: dict[str, float] = Field(default_factory=dict)
    plausible: tuple[str, ...] = ()
    interval: tuple[float, float] | None = None
    votes: dict[str, int] = Field(default_factory=dict)
    peer_prediction: str | None = None
    peer_probabilities: dict[str, float] = Field(default_factory=dict)
    peer_votes: dict[str, int] = Field(default_factory=dict)
    peers_by: tuple[Literal["age", "sex"], ...] = ()
    no_peers: Literal["", "unknown", "lacking"] = ""
    takes: list[Said]
    reasons: list[Reason] = Field(default_factory=list)
    word_maps: list[WordMap] = Field(default_factory=list)
    cautions: tuple[str, ...] = ()
    study: ModelStudy | None = None

    @property
    def leading(self) -> Self:
        """As it is told: among peers, where there are any."""
        if self.peer_prediction is None:
            return self
        among_peers = {
            "prediction": self.peer_prediction,
            "probabilities": self.peer_probabilities,
            "votes": self.peer_votes,
            "takes": [each.leading for each in self.takes],
        }
        return self.model_copy(update=among_peers)

    @property
    def has_only_unfit_takes(self) -> bool:
        return all(each.status == "unfit" for each in self.takes)

    @property
    def model_name(self) -> str:
        return f"{self.recipe} {self.weights_sha256[:6]}".strip() or "from elsewhere"


class SimilarCase(Record, frozen=True):
    """Somebody from the model's training set. `values` are by task, then by measure."""

    label: str
    sex: str
    decade: int | None
    distance: float
    values: dict[str, dict[str, float]]


class Narrative(Record, frozen=True):
    severity: str
    phonation: str
    articulation: str
    prosody: str
    overall: str


class Authorship(Record, frozen=True):
    """`writer` wrote the text. If another was `asked`, `faults` say why its text was not used."""

    writer: str = "built-in"
    asked: str = "built-in"
    attempts: int = 1
    faults: list[str] = Field(default_factory=list)


class Evidence(Record, frozen=True):
    """What a narrative may draw on. `cases` come nearest first, and the first `shown_cases` are on the page."""

    format: int = FORMAT
    hearwhy: str = VERSION
    person: str = ""
    date: datetime.date | None = None
    sex: str = ""
    age: float | None = None
    simulated: bool = False
    recordings: list[Recorded]
    tasks: list[TaskResults]
    voice: VoiceRatings = VoiceRatings()
    decision: Decision | None = None
    reasons: list[TraitReason] = Field(default_factory=list)
    reasoning: Reasoning | None = None
    cases: list[SimilarCase] = Field(default_factory=list)
    shown_cases: int = 0
    retriever: str = ""
    warnings: list[Notice] = Field(default_factory=list)

    @property
    def left_out(self) -> list[tuple[int, int]]:
        """The places of the unfit takes that gave way to better ones."""
        members = {place for task in self.tasks for place in task.members}
        unfit = ((row, each) for row, each in enumerate(self.recordings) if each.is_unfit)
        places = ((row, at) for row, each in unfit for at in range(len(each.measurements)))
        return [place for place in places if place not in members]

    def is_scored(self, recorded: Recorded) -> bool:
        answer = recorded.transcript.naming if recorded.transcript else None
        return any(each is answer for each in counted_answers(self.recordings))

    @property
    def compared(self) -> list[Result]:
        """The results that have a reference."""
        results = [each for task in self.tasks for each in task.results.values()]
        return [each for each in (*results, *self.voice.ratings.values()) if each.range]

    @property
    def standings(self) -> list[Standing]:
        return [each.standing for each in self.compared if each.standing]

    @property
    def may_be_chance(self) -> bool:
        """Whether a healthy voice is likely to give what lies outside: a result or two, and only just."""
        outside = [each for each in self.compared if each.is_outside]
        is_voiced = not any(task.is_unvoiced or task.is_aperiodic for task in self.tasks)
        return is_voiced and len(outside) <= MOST_BY_CHANCE and all(each.grade == "just" for each in outside)


class AssessmentFindings(Evidence, frozen=True):
    """`note` and `own_ratings` are the clinician's."""

    language: str
    narrative: Narrative
    authorship: Authorship
    note: str = ""
    own_ratings: dict[str, float] = Field(default_factory=dict)
