"""The kinds of value that the app's records and requests are made of."""

import datetime
import secrets
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from hearwhy.core.text import tidy

EARLIEST_YEAR = 1950
LAST_SECOND = 86_400


def new_id() -> str:
    return secrets.token_hex(8)


def _in_order(span: tuple[float, float]) -> tuple[float, float]:
    if span[1] <= span[0]:
        raise ValueError("A span must end after it starts.")
    return span


def _not_ahead(date: datetime.date) -> datetime.date:
    if date.year < EARLIEST_YEAR or date > datetime.date.today():
        raise ValueError(f"A visit cannot be of {date}. Give a date from {EARLIEST_YEAR} up to today.")
    return date


Id = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{16}$")]
Line = Annotated[str, StringConstraints(max_length=500), AfterValidator(tidy)]
Name = Annotated[str, AfterValidator(tidy), StringConstraints(min_length=1, max_length=60)]
Note = Annotated[str, StringConstraints(max_length=20_000)]
Second = Annotated[float, Field(ge=0, le=LAST_SECOND)]
Stretch = Annotated[tuple[Second, Second], AfterValidator(_in_order)]
Channel = Annotated[int, Field(ge=1, le=64)]
VisitDate = Annotated[datetime.date, AfterValidator(_not_ahead)]
Cue = Literal["", "semantic", "phonemic", "written", "gestural"]
Score = Literal["", "right", "wrong"]
PictureUse = Literal["naming", "scene"]
ProtocolName = Literal["", "voice", "motor-speech", "aphasia"]
Task = Literal[
    "vowel", "glide", "soft", "loud", "pa", "ta", "ka", "pataka", "ddk", "speech", "discourse", "naming", "cry"
]
