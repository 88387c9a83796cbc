"""How a network is described: by a config in a recipe, and by a spec in a saved model. Nothing here imports torch."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, field_validator

from hearwhy.core.errors import unknown
from hearwhy.measures.catalogue import MEASURES

if TYPE_CHECKING:
    from hearwhy.networks.base import Network

StudyKind = Literal["labels", "syllables", "transcripts"]
FeatureSource = Literal["table", "egemaps"]
Dropout = Annotated[float, Field(ge=0, lt=1)]
Positive = Annotated[int, Field(ge=1)]


class NetworkSpec(BaseModel, frozen=True, extra="forbid"):
    """All that is needed to build a network again without its checkpoints. It is stored in card.json."""

    kind: str

    @abstractmethod
    def build(self) -> Network:
        """The network, with random weights."""


class EncoderSpec(BaseModel, frozen=True, extra="forbid"):
    name: str
    config: dict[str, Any]
    depth: int = Field(ge=0)


@dataclass(frozen=True)
class MethodsWording:
    """The pieces from which a config words its sentence of the methods paragraph."""

    heard: str  # how the sound was prepared
    head: str  # "regression", or which classifier
    encoders: str  # the pretrained parts by name, or empty
    encoders_with_layers: str
    depths: Sequence[int]


class NetworkConfig(BaseModel, frozen=True, extra="forbid"):
    """The `[network]` table of a recipe. `study` is what the network learns from.

    It says what the network can do before the network is built, so that a study's options are checked at once.
    """

    study: ClassVar[StudyKind] = "labels"
    reads_measures: ClassVar[bool] = False
    fits_head_only: ClassVar[bool] = False  # in closed form, with no training loop

    kind: str

    @abstractmethod
    def build(self, outputs: int, measures: Sequence[str]) -> Network:
        """The network that training starts from, with any pretrained parts loaded."""

    def wanted_measures(self, usual: Sequence[str]) -> list[str]:
        """The measures to read, given the usual ones for the corpus's tasks."""
        return []

    @property
    def reads_sound(self) -> bool:
        """Whether it reads a view of the sound, and so has maps."""
        return True

    @property
    def feature_source(self) -> FeatureSource | None:
        """Where its features come from, if it reads another program's."""
        return None

    @property
    def combines_tasks(self) -> bool:
        """Whether `--combine-tasks` applies: what it reads of a recording is one row of numbers, fixed beforehand."""
        return self.study == "labels" and (self.fits_head_only or not self.reads_sound)

    @property
    def takes_encoder(self) -> bool:
        """Whether `--encoder` applies."""
        return False

    @property
    def tunes_blocks(self) -> bool:
        """Whether `--tuned-blocks` applies."""
        return False

    def with_encoder(self, checkpoint: str) -> Self:
        """For `--encoder`. A network that takes none stays as it is."""
        return self

    def shallowest(self) -> Self:
        """For `--quick`: without the layers that a study would only try."""
        return self

    def describe(self, wording: MethodsWording) -> str:
        """Its sentence in the methods paragraph."""
        return self._describe_reading("sound", wording)

    def _describe_reading(self, source: str, wording: MethodsWording) -> str:
        return f"The sound's {source}, {wording.heard}, went to a network of the kind “{self.kind}”."


class EncoderConfig(BaseModel, frozen=True, extra="forbid"):
    """A linear head reads as many of the `layers` as help it, but no fewer than `least_layers`."""

    checkpoint: str
    layers: Positive = 3
    least_layers: Positive = 1


class MeasuredConfig(NetworkConfig, frozen=True):
    """Without `measures`, the usual ones for the corpus's tasks are taken."""

    reads_measures = True

    measures: tuple[str, ...] = ()
    sex: bool = False

    @field_validator("measures")
    @classmethod
    def _known(cls, measures: tuple[str, ...]) -> tuple[str, ...]:
        for name in measures:
            if name not in MEASURES:
                raise unknown("measure", name, MEASURES)
        return measures

    def wanted_measures(self, usual: Sequence[str]) -> list[str]:
        wanted = list(self.measures or usual)
        if self.sex:
            wanted.append("sex")
        return list(dict.fromkeys(wanted))


def acoustic_flags(measures: Sequence[str]) -> tuple[bool, ...]:
    """For each measure, whether it comes from the sound alone."""
    return tuple(MEASURES[name].needs is None for name in measures)
