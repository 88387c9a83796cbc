"""What every network offers the rest of the pipeline."""

import copy
from collections.abc import Mapping
from typing import TypeVar

import torch
from torch import Tensor, nn

from hearwhy.core.audio import Array

Inputs = Mapping[str, Tensor]
ModuleType = TypeVar("ModuleType", bound=nn.Module)


class Network(nn.Module):
    """Named tensors to an embedding, and a linear head from there to the scores.

    Inputs are batches of views and their companions, padded on the last axis, and `frames`, the unpadded lengths.
    `explained_view` names the input that relevance is attributed to.
    """

    head: nn.Linear
    explained_view: str

    def embed(self, inputs: Inputs) -> Tensor:
        raise NotImplementedError

    def forward(self, inputs: Inputs) -> Tensor:
        return self.head(self.embed(inputs))

    def set_head(self, weight: Array, bias: Array) -> None:
        """`weight` is shaped (embedding, outputs)."""
        self.head.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})


def with_child(module: ModuleType, name: str, child: nn.Module) -> ModuleType:
    """A module like this one but for one child. All weights are shared, and the original is left as it is."""
    twin = copy.copy(module)
    twin._modules = {**module._modules, name: child}
    return twin
