"""A pretrained ImageNet ResNet over the mel spectrogram: the strongest rival in the GTSO paper's tables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from hearwhy.networks.config import Dropout, EncoderSpec, MethodsWording, NetworkConfig, NetworkSpec
from hearwhy.networks.registry import register

if TYPE_CHECKING:
    from hearwhy.networks.base import Network


class PretrainedResNetSpec(NetworkSpec, frozen=True):
    """The ResNet's `depth` is the number of its stages that are frozen."""

    kind: Literal["resnet"] = "resnet"
    resnet: EncoderSpec
    dropout: float
    outputs: int

    def build(self) -> Network:
        from hearwhy.networks.resnet.network import PretrainedResNet

        return PretrainedResNet(self)


@register(PretrainedResNetSpec)
class PretrainedResNetConfig(NetworkConfig, frozen=True):
    kind: Literal["resnet"]
    checkpoint: str
    tuned_stages: int = Field(default=1, ge=0)
    dropout: Dropout = 0.2

    def build(self, outputs: int, measures: Sequence[str]) -> Network:
        from hearwhy.networks.parts.resnet import load_resnet
        from hearwhy.networks.resnet.network import PretrainedResNet

        spec, resnet = load_resnet(self.checkpoint, self.tuned_stages)
        return PretrainedResNet(PretrainedResNetSpec(resnet=spec, dropout=self.dropout, outputs=outputs), resnet)

    def describe(self, wording: MethodsWording) -> str:
        return (
            f"Its mel spectrogram, {wording.heard}, went to {wording.encoders}, whose top {self.tuned_stages} "
            "stage(s) and a new head were trained."
        )
