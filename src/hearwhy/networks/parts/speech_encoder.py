"""The encoder of the speech transformer, which the word classifiers share."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hearwhy.networks.base import unpadded
from hearwhy.networks.parts.blocks import Block


def positions(count: int, width: int) -> Tensor:
    """Eq. 11."""
    angles = torch.arange(count)[:, None] * 10_000 ** (-2 * torch.arange(width // 2) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=1)


class RowScale(nn.Module):
    """Each row of a view, standardised as in the training set."""

    centre: Tensor
    spread: Tensor

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(rows, 1))
        self.register_buffer("spread", torch.ones(rows, 1))

    def fit(self, views: Iterable[np.ndarray]) -> None:
        mean, square = np.mean([(each.mean(axis=1), np.square(each).mean(axis=1)) for each in views], axis=0)
        self.centre[:, 0] = torch.tensor(mean)
        self.spread[:, 0] = torch.tensor(square - mean**2).clamp(min=1e-6).sqrt()

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.centre) / self.spread


class SpeechEncoder(nn.Module):
    """Two convolutions down to a token every 20 ms, any further ones as residuals, then pre-norm blocks (eq. 12)."""

    def __init__(
        self, rows: int, stride: int, width: int, heads: int, layers: int, dropout: float, convolutions: int = 2
    ) -> None:
        super().__init__()
        self.scale = RowScale(rows)
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(width)
        self.stride = stride
        self.first = nn.Conv1d(rows, width, 3, padding=1)
        self.second = nn.Conv1d(width, width, 5, stride, padding=2)
        self.further = nn.ModuleList(nn.Conv1d(width, width, 3, padding=1) for _ in range(convolutions - 2))
        self.blocks = nn.ModuleList(Block(width, heads, 2 * width) for _ in range(layers))

    def forward(self, values: Tensor, frames: Tensor) -> tuple[Tensor, Tensor]:
        real = unpadded(values, frames)
        tokens = functional.gelu(self.first(self.dropout(self.scale(values)) * real)) * real
        tokens = functional.gelu(self.second(tokens))
        real = real[:, 0, :: self.stride]
        for convolution in self.further:
            tokens = tokens + functional.gelu(convolution(tokens * real[:, None]))
        tokens = tokens.mT
        tokens = functional.layer_norm(tokens, tokens.shape[-1:]) + positions(*tokens.shape[1:]).to(tokens)
        for block in self.blocks:
            tokens = block(self.dropout(tokens), real)
        return self.norm(tokens), real
