"""The tables of a recipe's TOML, and what each key may hold."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, field_validator

from hearwhy.core.errors import unknown
from hearwhy.networks.config import NetworkConfig
from hearwhy.networks.registry import by_kind, configs
from hearwhy.recognition.search import RecognitionSettings
from hearwhy.training.augmentations import AUGMENTATION_NAMES
from hearwhy.training.settings import TrainingSettings

USUAL_NETWORK = "pooled-encoder"


class Section(BaseModel, frozen=True, extra="forbid"):
    """A table of a recipe. The `[network]` table is each network's own config."""


class FrontEndSection(Section, frozen=True):
    window_s: float = Field(default=10.0, ge=1, le=29)
    top_hz: float = Field(default=7200.0, ge=1000, le=8000)
    cut: Literal["evenly", "between-cries"] = "evenly"


class AugmentationSection(Section, frozen=True):
    """`pairs` is for a linear head over frozen encoders: how many sounds show it what other conditions change.

    A small corpus's recordings are each used more than once, until there are `reuse_up_to` pairs.
    """

    pairs: int = Field(default=500, ge=0, le=2000)
    reuse_up_to: int = Field(default=2000, ge=0, le=2000)
    changes: tuple[str, ...] = ()
    copies: int = Field(default=1, ge=1, le=20)
    noise_folder: str | None = None

    @field_validator("changes")
    @classmethod
    def _known(cls, changes: tuple[str, ...]) -> tuple[str, ...]:
        for name in changes:
            if name not in AUGMENTATION_NAMES:
                raise unknown("change", name, AUGMENTATION_NAMES)
        return changes

    def pairs_for(self, recordings: int) -> int:
        return min(self.pairs, max(recordings, self.reuse_up_to))


class ContestSection(Section, frozen=True):
    """Without `methods`, all that fit the model take part, or if `quick` those that run it only a few times."""

    recordings: int = Field(default=0, ge=0)
    quick: bool = False
    methods: tuple[str, ...] = ()


class Recipe(Section, frozen=True):
    """`label` is the column to predict where the corpus has it and the user names none."""

    description: str = ""
    label: str = "label"
    method: str = "integrated-gradients"
    vote: bool = False
    front_end: FrontEndSection = FrontEndSection()
    network: Annotated[NetworkConfig, by_kind(configs(), default=USUAL_NETWORK)]
    training: TrainingSettings = TrainingSettings()
    augmentation: AugmentationSection = AugmentationSection()
    contest: ContestSection = ContestSection()
    recognition: RecognitionSettings = RecognitionSettings()

    def with_encoder(self, checkpoint: str) -> Self:
        return self.model_copy(update={"network": self.network.with_encoder(checkpoint)})
