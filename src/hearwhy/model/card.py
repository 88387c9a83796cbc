"""Everything about a model that is not a tensor."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.core.version import VERSION
from hearwhy.model.feature_set import FeatureSet
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.peers import Peers
from hearwhy.model.typicals import Typicals
from hearwhy.networks.config import NetworkSpec
from hearwhy.networks.external import ExternalSpec
from hearwhy.networks.registry import by_kind, specs
from hearwhy.results.groups import BandResult, Group
from hearwhy.results.records import Estimate, Notice

FORMAT = 1
COVERAGE = 0.9
SPECS = {**specs("labels"), "foreign": ExternalSpec}


class Limits(BaseModel, frozen=True, extra="forbid"):
    """Where a decision becomes doubtful, as learned from training speakers that were held out.

    A class is plausible from its probability in `plausible_from`. A number lies within `margin` of its prediction.
    Both hold for about nine recordings in ten. `peers`, if the study had ages or sexes, makes the classes' hold for
    each age and sex. The margin grows by `margin_per_unit` of the prediction, and both keep to a `scale`.
    """

    plausible_from: tuple[float, ...] = ()
    margin: float | None = None
    unfamiliar_above: float
    peers: Peers | None = None
    least_bandwidth_hz: float = 0.0
    margin_per_unit: float = 0.0
    scale: tuple[float, float] | None = None

    def interval(self, estimates: Array) -> Array:
        """Low and high, along the last axis."""
        margins = (self.margin or 0) + self.margin_per_unit * estimates
        return self.on_scale(estimates + margins * np.array([-1, 1]))

    def on_scale(self, values: Array) -> Array:
        return values.clip(*self.scale) if self.scale else values


class StudyRecord(BaseModel, frozen=True, extra="forbid"):
    """What the study found, of groups alone. `trained_on` has its classes, and last all of its speakers."""

    trained_on: Annotated[list[Group], Field(min_length=1)]
    metrics: dict[str, Estimate]
    peer_metrics: dict[str, Estimate]
    weak_subgroups: list[BandResult]
    warnings: list[Notice]


class Card(BaseModel, frozen=True, extra="forbid"):
    """`centre` and `spread` are the mean and SD of a numeric label. `cautions` are the codes of those of its study's
    warnings that bear on a decision.

    With `vote`, a person's recordings are also decided together. `has_rater` says that a model of intelligibility is
    saved with this one, and rates the recordings that come without a rating. One that lacks `has_encoder` takes it
    from the hub.

    A model reads `features` if it has any. With `tasks`, it decides for a person from those side by side.
    """

    format: int = FORMAT
    hearwhy: str = VERSION
    recipe: str = ""
    outcome: Outcome
    front_end: FrontEnd
    network: Annotated[NetworkSpec, by_kind(SPECS)]
    limits: Limits
    centre: float = 0.0
    spread: float = 1.0
    method: str = "integrated-gradients"
    vote: bool = False
    features: FeatureSet | None = None
    tasks: tuple[str, ...] = ()
    has_rater: bool = False
    has_encoder: bool = True
    credit: str = ""
    multi_label: bool = Field(default=False, exclude=True)  # only a model from elsewhere, which is never saved
    simulated: bool = False
    cautions: tuple[str, ...] = ()
    study: StudyRecord | None = None
    typicals: Typicals | None = None
    weights_sha256: str = ""

    @property
    def is_explainable(self) -> bool:
        """Whether it decides on one recording from its sound or its measures."""
        return not self.features and not self.tasks
