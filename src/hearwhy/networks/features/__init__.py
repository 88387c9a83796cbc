"""A linear head over features from elsewhere: the field's usual baseline."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from hearwhy.networks.config import FeatureSource, MethodsWording, NetworkConfig, NetworkSpec
from hearwhy.networks.registry import register

if TYPE_CHECKING:
    from hearwhy.networks.base import Network


class FeaturesSpec(NetworkSpec, frozen=True):
    kind: Literal["features"] = "features"
    width: int
    outputs: int

    def build(self) -> Network:
        from hearwhy.networks.features.network import LinearFeatures

        return LinearFeatures(self)


@register(FeaturesSpec)
class FeaturesConfig(NetworkConfig, frozen=True):
    fits_head_only = True

    kind: Literal["features"]
    source: FeatureSource = "table"

    def build(self, outputs: int, measures: Sequence[str]) -> Network:
        """`measures` are the features' names."""
        return FeaturesSpec(width=len(measures), outputs=outputs).build()

    @property
    def reads_sound(self) -> bool:
        return False

    @property
    def feature_source(self) -> FeatureSource:
        return self.source

    def describe(self, wording: MethodsWording) -> str:
        features = "Its features, from a table,"
        if self.source == "egemaps":
            features = "The sound was normalised in level. openSMILE's 88 eGeMAPS v02 functionals"
        return f"{features} were standardised and asinh-transformed, as the input of a ridge {wording.head}."
