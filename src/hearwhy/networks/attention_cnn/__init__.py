"""The keyword CNNs of Usha and Alex (2024): one with spatial attention, and three branches with an attention each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from hearwhy.networks.config import MethodsWording, NetworkConfig, NetworkSpec, Positive
from hearwhy.networks.registry import register

if TYPE_CHECKING:
    from hearwhy.networks.base import Network


class CnnSpec(NetworkSpec, frozen=True):
    """`widths` are the channels of each layer, in each branch."""

    kind: Literal["attention-cnn", "multi-attention-cnn"]
    widths: tuple[int, ...]
    dropout: float
    outputs: int

    def build(self) -> Network:
        from hearwhy.networks.attention_cnn.network import AttentionCnn

        return AttentionCnn(self)


@register(CnnSpec)
class CnnConfig(NetworkConfig, frozen=True):
    kind: Literal["attention-cnn", "multi-attention-cnn"]
    widths: tuple[Positive, ...] = Field(min_length=2, max_length=6)
    dropout: float = Field(default=0.3, gt=0, lt=1)

    def build(self, outputs: int, measures: Sequence[str]) -> Network:
        return CnnSpec(**dict(self), outputs=outputs).build()

    def describe(self, wording: MethodsWording) -> str:
        return self._describe_reading("mel spectrogram", wording)
