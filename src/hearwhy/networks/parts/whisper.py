"""Whisper's encoder, from a spectrogram of any length. transformers' own insists on 30 seconds."""

import math
from collections.abc import Mapping
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from hearwhy.core.mel import mel_filters
from hearwhy.networks.base import with_child
from hearwhy.networks.parts.blocks import Block
from hearwhy.networks.parts.dense import TokenConvolution

CONFIG_KEYS = (
    "model_type",
    "d_model",
    "num_mel_bins",
    "max_source_positions",
    "encoder_attention_heads",
    "encoder_ffn_dim",
)


class WhisperEncoder(nn.Module):
    """Parts are named as in the checkpoints, whose weights therefore load as they are."""

    filters: Tensor
    needs_phase = False

    def __init__(self, config: Mapping[str, Any], depth: int) -> None:
        super().__init__()
        self.width = width = config["d_model"]
        self.register_buffer("filters", torch.from_numpy(mel_filters(config["num_mel_bins"])), persistent=False)
        self.conv1 = TokenConvolution(config["num_mel_bins"], width)
        self.conv2 = TokenConvolution(width, width, stride=2)
        self.embed_positions = nn.Embedding(config["max_source_positions"], width)
        self.layers = nn.ModuleList(
            Block(width, config["encoder_attention_heads"], config["encoder_ffn_dim"], key_bias=False)
            for _ in range(depth)
        )

    def forward(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        """The tokens after the stem and after each layer, one for every second frame."""
        spectrogram = inputs["spectrogram"]
        real = torch.arange(spectrogram.shape[-1], device=spectrogram.device) < inputs["frames"][:, None]
        states = [self.stem(spectrogram, real)]
        tokens = states[0] + self.embed_positions.weight[: states[0].shape[1]]
        for layer in self.layers:
            tokens = layer(tokens, real[:, ::2])
            states.append(tokens)
        return states

    def stem(self, spectrogram: Tensor, real: Tensor) -> Tensor:
        mel = torch.exp(spectrogram * (math.log(10) / 10)).mT @ self.filters.T
        # Zeroed padding is what each convolution would see past the end of a clip on its own.
        scaled = (mel.log10() + 4) / 4 * real[..., None]
        return functional.gelu(self.conv2(functional.gelu(self.conv1(scaled)) * real[..., None]))

    def shortened(self, depth: int) -> Self:
        """The first layers alone, sharing their weights with this encoder."""
        return with_child(self, "layers", self.layers[:depth])
