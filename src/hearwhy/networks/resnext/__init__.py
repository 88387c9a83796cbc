"""A small ResNeXt (Xie et al. 2017) over the mel spectrogram, for listeners' ratings of intelligibility."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from hearwhy.networks.config import Dropout, MethodsWording, NetworkConfig, NetworkSpec, Positive
from hearwhy.networks.registry import register

if TYPE_CHECKING:
    from hearwhy.networks.base import Network


class ResNextSpec(NetworkSpec, frozen=True):
    kind: Literal["resnext"] = "resnext"
    widths: tuple[int, ...]
    cardinality: int
    dropout: float
    outputs: int

    def build(self) -> Network:
        from hearwhy.networks.resnext.network import ResNext

        return ResNext(self)


@register(ResNextSpec)
class ResNextConfig(NetworkConfig, frozen=True):
    kind: Literal["resnext"]
    widths: tuple[Positive, ...] = Field(default=(16, 32, 64, 128), min_length=2, max_length=6)
    cardinality: Positive = 8
    dropout: Dropout = 0.2

    def build(self, outputs: int, measures: Sequence[str]) -> Network:
        return ResNextSpec(**dict(self), outputs=outputs).build()

    def describe(self, wording: MethodsWording) -> str:
        return self._describe_reading("mel spectrogram", wording)
