"""What the clinic app keeps, each as one JSON file."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, StringConstraints

from hearwhy.web.edits import Edit, TakeState
from hearwhy.web.fields import Channel, Cue, Id, Line, Name, Note, PictureUse, ProtocolName, Second, Task, new_id

FORMAT = 2


class Stored(BaseModel, frozen=True):
    """`id` names its file or folder, so nothing that a user types gets into a path."""

    format: int = FORMAT
    id: Id = Field(default_factory=new_id)
    made: AwareDatetime = Field(default_factory=lambda: datetime.datetime.now().astimezone())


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


class Visit(Stored, frozen=True):
    """`sentence` is the text to read, if it is not the usual one. `takes` names them, so that a lost one is missed."""

    date: datetime.date
    protocol: ProtocolName = ""
    sentence: Line | None = None
    note: Note = ""
    ratings: dict[str, float] = Field(default_factory=dict)
    model: Line = ""
    takes: list[Id] = Field(default_factory=list)


class Prompt(BaseModel, frozen=True):
    """`name` is that of an uploaded file."""

    task: Task
    name: Line = ""
    text: Line = ""
    prompt_time: Second | None = None
    channel: Channel | None = None
    cue: Cue = ""


class Take(Stored, Prompt, frozen=True):
    """Its sound is `<id><suffix>`, just as it came, of `size` bytes. `problems` and `advice` are the verdict on it.

    Its prompt stays as it was given. `edits` change it in their order, and the last of those `undone` is redone first.
    """

    suffix: Annotated[str, StringConstraints(pattern=r"^\.[0-9a-z]+$")]
    size: int | None = None
    seconds: float | None = None
    problems: tuple[str, ...] = ()
    advice: str = ""
    edits: list[Edit] = Field(default_factory=list)
    undone: list[Edit] = Field(default_factory=list)

    @property
    def state(self) -> TakeState:
        state = TakeState(self.task, self.text, self.channel, self.cue)
        for edit in self.edits:
            state = edit.applied(state)
        return state

    def with_edit(self, edit: Edit) -> Self:
        """An edit replaces the last one if it has its id. One that changes nothing is not kept."""
        goes_on = bool(self.edits) and self.edits[-1].id == edit.id
        earlier = self.edits[:-1] if goes_on else self.edits
        edited = self.model_copy(update={"edits": [*earlier, edit], "undone": []})
        return self if edited.state == self.state else edited

    def with_undo(self, edit: str) -> Self:
        """Only if that edit is still the last, so that a page which is out of date undoes no other."""
        if not self.edits or self.edits[-1].id != edit:
            return self
        return self.model_copy(update={"edits": self.edits[:-1], "undone": [*self.undone, self.edits[-1]]})

    def with_redo(self, edit: str) -> Self:
        if not self.undone or self.undone[-1].id != edit:
            return self
        return self.model_copy(update={"edits": [*self.edits, self.undone[-1]], "undone": self.undone[:-1]})


class Picture(Stored, frozen=True):
    """A `scene` is described, and any other is named."""

    word: Name
    use: PictureUse = "naming"
