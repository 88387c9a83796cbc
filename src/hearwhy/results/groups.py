"""What may be told of groups of speakers: who they are, and how a model did among them. Report and card share it."""

from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Recording
from hearwhy.core.text import number, spelling_key
from hearwhy.results.records import Estimate, Record

SEX_WORDS = {"f": "female", "m": "male"}


class Group(Record, frozen=True):
    """Descriptions are None where they would tell of fewer than five speakers, directly or by subtraction."""

    name: str
    recordings: int
    speakers: int
    speech_s: float | None
    age: tuple[float, float] | None  # mean and SD: a median is one person's age
    female_share: float | None


class Band(Record, frozen=True):
    """The recordings whose `column` is `name`, or for a number, is at least `low` and under `high`."""

    column: str
    name: str
    low: float | None = None
    high: float | None = None

    @property
    def is_range(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def people(self) -> str:
        if self.column == "age" and self.is_range:
            return f"people aged {self.name}"
        if self.column == "sex" and self.name in SEX_WORDS:
            return f"{SEX_WORDS[self.name]} speakers"
        value = self.name if self.is_range else f"“{self.name}”"
        return f"people with {self.column.replace('_', ' ')} {value}"

    def holds(self, recording: Recording) -> bool | None:
        """None if the recording's description does not tell."""
        known = {"age": recording.age, "sex": recording.sex, "task": recording.task}.get(self.column)
        given = [str(each) for each in (known, recording.columns.get(self.column)) if each not in (None, "")]
        if not self.is_range:
            return spelling_key(self.name) in map(spelling_key, given) if given else None
        value = number(given[0]) if given else None
        if value is None:
            return None
        return (self.low is None or value >= self.low) and (self.high is None or value < self.high)


class BandResult(Record, frozen=True):
    """How a model did on the recordings of one class, `label`, within a band. For a number there is no class.

    `right` is the class's sensitivity or specificity, and `peer_right` the same of the decision among peers. An
    estimate of a number counts as right if its 90% interval holds the truth, so there `right` equals `coverage`.
    """

    band: Band
    label: str | None
    speakers: int
    recordings: int
    wrong: int
    right: Estimate
    coverage: Estimate
    peer_right: Estimate | None = None
    is_weak: bool

    def told(self, outcome: Outcome) -> str:
        """In counts, as a clause."""
        label = "" if self.label is None else f"“{self.label}” "
        whole = f"{self.recordings:,} {label}{self.band.people}"
        if self.recordings != self.speakers:
            whole = f"{self.recordings:,} {label}recordings of {self.speakers:,} {self.band.people}"
        if self.label is None:
            return f"the 90% interval missed the true {outcome.column} for {self.wrong:,} of {whole}"
        if self.label == outcome.positive:
            fate = "missed"
        elif len(outcome.classes) == 2:
            fate = f"flagged as “{outcome.positive}”"
        else:
            fate = "put in another class"
        return f"{self.wrong:,} of {whole} {'was' if self.wrong == 1 else 'were'} {fate}"
