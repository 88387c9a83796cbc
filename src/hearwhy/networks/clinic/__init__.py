"""CLINIC and its ablations (table 5 of its paper): clinical measures fused with ResNet and wav2vec 2.0 features."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, Field

from hearwhy.networks.config import (
    Dropout,
    EncoderConfig,
    EncoderSpec,
    MeasuredConfig,
    MethodsWording,
    NetworkSpec,
    acoustic_flags,
)
from hearwhy.networks.registry import register

if TYPE_CHECKING:
    from hearwhy.networks.base import Network


class ClinicSpec(NetworkSpec, frozen=True):
    """The ResNet's `depth` is the number of its stages that are frozen."""

    kind: Literal["clinic"] = "clinic"
    acoustic: tuple[bool, ...]
    resnet: EncoderSpec | None
    wav2vec: EncoderSpec | None
    dropout: float
    outputs: int

    def build(self) -> Network:
        from hearwhy.networks.clinic.network import ClinicNetwork

        return ClinicNetwork(self)


class ResNetConfig(BaseModel, frozen=True, extra="forbid"):
    checkpoint: str
    tuned_stages: int = Field(default=0, ge=0)


@register(ClinicSpec)
class ClinicConfig(MeasuredConfig, frozen=True):
    kind: Literal["clinic"]
    dropout: Dropout = 0.3
    resnet: ResNetConfig | None = None
    wav2vec: EncoderConfig | None = None

    def build(self, outputs: int, measures: Sequence[str]) -> Network:
        from hearwhy.networks.clinic.network import ClinicNetwork
        from hearwhy.networks.parts.encoders import load_encoder
        from hearwhy.networks.parts.resnet import load_resnet

        resnet_spec = resnet = encoder_spec = encoder = None
        if self.resnet:
            resnet_spec, resnet = load_resnet(self.resnet.checkpoint, self.resnet.tuned_stages)
        if self.wav2vec:
            encoder_spec, encoder = load_encoder(self.wav2vec.checkpoint, self.wav2vec.layers)
        spec = ClinicSpec(
            acoustic=acoustic_flags(measures),
            resnet=resnet_spec,
            wav2vec=encoder_spec,
            dropout=self.dropout,
            outputs=outputs,
        )
        return ClinicNetwork(spec, resnet, encoder)

    @property
    def reads_sound(self) -> bool:
        return self.resnet is not None or self.wav2vec is not None

    @property
    def takes_encoder(self) -> bool:
        return self.wav2vec is not None

    def with_encoder(self, checkpoint: str) -> Self:
        if self.wav2vec is None:
            return self
        return self.model_copy(update={"wav2vec": EncoderConfig(checkpoint=checkpoint, layers=self.wav2vec.layers)})

    def describe(self, wording: MethodsWording) -> str:
        if wording.encoders:
            return f"CLINIC's network fused them with features of the sound, {wording.heard}, from {wording.encoders}."
        return "They went through CLINIC's network without its audio branches."
