"""The simplest network that reads clinical measures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from hearwhy.networks.config import MeasuredConfig, MethodsWording, NetworkSpec, acoustic_flags
from hearwhy.networks.registry import register

if TYPE_CHECKING:
    from hearwhy.networks.base import Network


class AdditiveSpec(NetworkSpec, frozen=True):
    kind: Literal["measures"] = "measures"
    acoustic: tuple[bool, ...]
    outputs: int

    def build(self) -> Network:
        from hearwhy.networks.additive.network import Additive

        return Additive(self)


@register(AdditiveSpec)
class AdditiveConfig(MeasuredConfig, frozen=True):
    fits_head_only = True

    kind: Literal["measures"]

    def build(self, outputs: int, measures: Sequence[str]) -> Network:
        return AdditiveSpec(acoustic=acoustic_flags(measures), outputs=outputs).build()

    @property
    def reads_sound(self) -> bool:
        return False

    def describe(self, wording: MethodsWording) -> str:
        return f"Each measure was expanded in a piecewise linear basis, for an additive ridge {wording.head}."
