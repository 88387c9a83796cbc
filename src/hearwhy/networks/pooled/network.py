"""The layers of the pooled encoder."""

import math
from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from hearwhy.core.stft import SPEECH_FRAME_DB
from hearwhy.networks.base import FeatureMap, Inputs, Network, Steps, Transformer
from hearwhy.networks.parts.encoders import Encoder, build_encoder
from hearwhy.networks.parts.whisper import WhisperEncoder
from hearwhy.networks.pooled import PooledSpec

LOUD_WITHIN_DB = 10.0
LOUD_SOFTNESS_DB = 3.0
VARIANCE_FLOOR = 1e-6  # keeps the gradient of the SD finite on a constant input


class ZeroLinear(nn.Linear):
    """It draws nothing from the caller's random stream."""

    def reset_parameters(self) -> None:
        for weights in self.parameters():
            nn.init.zeros_(weights)


class PooledEncoder(Network):
    """The embedding is the tokens' mean and SD, for each encoder, layer (the stem first) and pooling in turn."""

    explained_view = "spectrogram"
    pools_layers = True
    fits_head_only = True

    def __init__(self, spec: PooledSpec, encoders: Sequence[Encoder] | None = None) -> None:
        super().__init__()
        self.spec = spec
        self.pretrained = tuple((each.name, each.depth) for each in spec.encoders)
        built = list(encoders or map(build_encoder, spec.encoders))
        self.encoders = nn.ModuleList(built)
        self.needs_phase = any(encoder.needs_phase for encoder in built)
        self.layer_sizes = [2 * len(spec.pooling) * encoder.width for encoder in built]
        size = sum((each.depth + 1) * layer for each, layer in zip(spec.encoders, self.layer_sizes, strict=True))
        self.head = ZeroLinear(size, spec.outputs)
        self.is_light = all(isinstance(encoder, WhisperEncoder) for encoder in built)
        if len(built) == 1 and isinstance(built[0], WhisperEncoder):
            blocks = tuple(f"encoders.0.layers.{index}" for index in range(len(built[0].layers)))
            self.transformer = Transformer(blocks, FeatureMap("", Steps(1), Steps(2), token_rows=1))

    def embed(self, inputs: Inputs) -> Tensor:
        weights = self._token_weights(inputs)
        return torch.cat([_mean_and_sd(tokens, weights) for each in self.encoders for tokens in each(inputs)], dim=1)

    def shortened(self, depths: Sequence[int]) -> PooledEncoder:
        """The same encoders cut to these depths, under a head that is yet to be set."""
        specs = [spec.model_copy(update={"depth": n}) for spec, n in zip(self.spec.encoders, depths, strict=True)]
        encoders = [cast(Encoder, each).shortened(n) for each, n in zip(self.encoders, depths, strict=True)]
        return self._ready(self.spec.model_copy(update={"encoders": tuple(specs)}), encoders)

    def side_by_side(self, tasks: int) -> PooledEncoder:
        """With its encoders once for each task. They share their weights, and can be cut to different depths."""
        spec = self.spec.model_copy(update={"encoders": self.spec.encoders * tasks})
        return self._ready(spec, cast(list[Encoder], list(self.encoders)) * tasks)

    def of_task(self, task: int, tasks: int) -> PooledEncoder:
        """One task's part of a network that has them `side_by_side`."""
        count = len(self.encoders) // tasks
        own = slice(task * count, (task + 1) * count)
        spec = self.spec.model_copy(update={"encoders": self.spec.encoders[own]})
        return self._ready(spec, cast(list[Encoder], list(self.encoders))[own])

    def _ready(self, spec: PooledSpec, encoders: Sequence[Encoder]) -> PooledEncoder:
        return PooledEncoder(spec, encoders).to(self.device).eval().requires_grad_(False)

    def _token_weights(self, inputs: Inputs) -> Tensor:
        """Shaped (batch, poolings, tokens). `all` counts pauses like speech; `loud` listens mostly to vowels."""
        frames = inputs["spectrogram"][..., ::2]
        real = 2 * torch.arange(frames.shape[-1], device=frames.device) < inputs["frames"][:, None]
        level = torch.logsumexp(frames * (math.log(10) / 10), dim=1) * (10 / math.log(10))
        loud = torch.sigmoid((level - SPEECH_FRAME_DB + LOUD_WITHIN_DB) / LOUD_SOFTNESS_DB)
        kinds = {"all": torch.ones_like(level), "loud": loud}
        weights = torch.stack([kinds[name] * real for name in self.spec.pooling], dim=1)
        return weights / weights.sum(dim=-1, keepdim=True)


def _mean_and_sd(tokens: Tensor, weights: Tensor) -> Tensor:
    # Shifting first keeps the difference of squares exact enough in single precision.
    centre = (weights[:, :1] @ tokens).detach()
    shifted = tokens - centre
    mean = weights @ shifted
    variance = (weights @ shifted.square() - mean.square()).clamp(min=0)
    return torch.cat([centre + mean, (variance + VARIANCE_FLOOR).sqrt()], dim=-1).flatten(1)
