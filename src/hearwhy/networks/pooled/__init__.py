"""Frozen speech encoders, each layer pooled over time, under a linear head."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from hearwhy.networks.config import EncoderConfig, EncoderSpec, MethodsWording, NetworkConfig, NetworkSpec
from hearwhy.networks.registry import register

if TYPE_CHECKING:
    from hearwhy.networks.base import Network

Pooling = Literal["all", "loud"]


class PooledSpec(NetworkSpec, frozen=True):
    kind: Literal["pooled-encoder"] = "pooled-encoder"
    encoders: tuple[EncoderSpec, ...]
    pooling: tuple[Pooling, ...]
    outputs: int

    def build(self) -> Network:
        from hearwhy.networks.pooled.network import PooledEncoder

        return PooledEncoder(self)


@register(PooledSpec)
class PooledConfig(NetworkConfig, frozen=True):
    fits_head_only = True

    kind: Literal["pooled-encoder"] = "pooled-encoder"
    pooling: tuple[Pooling, ...] = Field(default=("all", "loud"), min_length=1)
    encoders: tuple[EncoderConfig, ...] = Field(min_length=1)

    def build(self, outputs: int, measures: Sequence[str]) -> Network:
        from hearwhy.networks.parts.encoders import load_encoder
        from hearwhy.networks.pooled.network import PooledEncoder

        specs, encoders = zip(*(load_encoder(each.checkpoint, each.layers) for each in self.encoders), strict=True)
        spec = PooledSpec(encoders=specs, pooling=self.pooling, outputs=outputs)
        return PooledEncoder(spec, encoders).requires_grad_(False)

    @property
    def takes_encoder(self) -> bool:
        return True

    def with_encoder(self, checkpoint: str) -> Self:
        encoder = EncoderConfig(checkpoint=checkpoint, layers=max(each.layers for each in self.encoders))
        return self.model_copy(update={"encoders": (encoder,)})

    def shallowest(self) -> Self:
        encoders = (each.model_copy(update={"layers": min(each.layers, each.least_layers)}) for each in self.encoders)
        return self.model_copy(update={"encoders": tuple(encoders)})

    def describe(self, wording: MethodsWording) -> str:
        noun, verb = ("encoders", "were") if len(wording.depths) > 1 else ("encoder", "was")
        return (
            f"The sound was {wording.heard}. The frozen {noun} {wording.encoders_with_layers} {verb} run without "
            f"padding, and the mean and SD of each layer over time were the input of a ridge {wording.head}."
        )
