"""What the clinic app keeps, each as one JSON file."""

import datetime
import secrets
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from hearwhy.core.text import tidy

FORMAT = 1
Line = Annotated[str, StringConstraints(max_length=500), AfterValidator(tidy)]
Name = Annotated[str, AfterValidator(tidy), StringConstraints(min_length=1, max_length=60)]
Second = Annotated[float, Field(ge=0, le=86_400)]
Task = Literal[
    "vowel", "glide", "soft", "loud", "pa", "ta", "ka", "pataka", "ddk", "speech", "discourse", "naming", "cry"
]


def _in_order(span: tuple[float, float]) -> tuple[float, float]:
    if span[1] <= span[0]:
        raise ValueError("a span must end after it starts")
    return span


Stretch = Annotated[tuple[Second, Second], AfterValidator(_in_order)]


class Stored(BaseModel, frozen=True):
    """`id` names its file or folder, so nothing that a user types gets into a path."""

    format: int = FORMAT
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    made: datetime.datetime = Field(default_factory=lambda: datetime.datetime.now().astimezone())


class Details(BaseModel, frozen=True):
    code: Name
    sex: Literal["f", "m", ""] = ""
    age: Annotated[float, Field(ge=0, le=125)] | None = None
    language: Annotated[str, StringConstraints(pattern=r"^[a-z]{0,3}$")] = ""


class Person(Stored, Details, frozen=True):
    """`age` was so on `age_on`."""

    age_on: datetime.date = Field(default_factory=datetime.date.today)

    def age_at(self, date: datetime.date) -> float | None:
        if self.age is None:
            return None
        years = (date - self.age_on).days / 365.25
        if self.age >= 2:
            years = int(years)  # only an infant's age counts in parts of a year
        return max(0.0, round(self.age + years, 2))


class VisitDetails(BaseModel, frozen=True):
    date: datetime.date = Field(default_factory=datetime.date.today)
    note: Annotated[str, StringConstraints(max_length=20_000)] = ""
    model: Line = ""


class Visit(Stored, VisitDetails, frozen=True):
    pass


class Prompt(BaseModel, frozen=True):
    """`name` is that of an uploaded file."""

    task: Task
    name: Line = ""
    text: Line = ""
    prompt_time: Second | None = None
    channel: Annotated[int, Field(ge=1, le=64)] | None = None


class Trial(BaseModel, frozen=True):
    task: Task
    syllables: list[Stretch] = Field(max_length=2000)


class Corrections(BaseModel, frozen=True):
    """The clinician's say. `put_back` makes an unfit take count. Without `trials`, syllables are found anew."""

    left_out: bool = False
    put_back: bool = False
    excluded: list[Stretch] = Field(default_factory=list, max_length=200)
    verdict: Literal["right", "wrong", ""] = ""
    transcript: str = Field(default="", max_length=100_000)
    trials: list[Trial] = Field(default_factory=list, max_length=100)


class Changes(Corrections, frozen=True):
    """Only the fields that are sent are changed."""

    task: Task = "vowel"


class Take(Stored, Prompt, Corrections, frozen=True):
    """Its sound is `<id><suffix>`, just as it came. `problems` and `advice` are the verdict on it."""

    suffix: str
    problems: tuple[str, ...] = ()
    advice: str = ""


class Picture(Stored, frozen=True):
    word: Name
