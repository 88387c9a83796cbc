"""An ImageNet ResNet over the mel spectrogram, as a frozen front and the top stages that are trained."""

import math
from collections.abc import Mapping
from typing import Any, Self

import torch
from torch import Tensor, nn

from hearwhy.core.mel import mel_corners, mel_filters
from hearwhy.core.stft import FLOOR_DB, RATE, SIZE
from hearwhy.networks.base import FeatureMap, Inputs, Steps, by_length
from hearwhy.networks.checkpoints import public_name, read_tensors, reading_encoder
from hearwhy.networks.config import EncoderSpec

CONFIG_KEYS = ("model_type", "depths", "hidden_sizes", "embedding_size", "layer_type", "downsample_in_first_stage")
BANDS = 128
ROW_HZ = mel_corners(BANDS)[1:-1]
RANGE_DB = 60.0
IMAGE_MEAN = (0.485, 0.456, 0.406)
IMAGE_SD = (0.229, 0.224, 0.225)


def build_resnet(config: Mapping[str, Any]) -> nn.Module:
    from transformers import ResNetConfig, ResNetModel

    return ResNetModel(ResNetConfig(**{key: config[key] for key in CONFIG_KEYS[1:]}))


def load_resnet(checkpoint: str, tuned_stages: int) -> tuple[EncoderSpec, nn.Module]:
    with reading_encoder(checkpoint, ("resnet",)) as config:
        kept = {key: config[key] for key in CONFIG_KEYS}
        module = build_resnet(kept)
        module.load_state_dict(read_tensors(checkpoint, list(module.state_dict()), ("resnet.", "")))
    depth = max(0, len(kept["depths"]) - tuned_stages)
    return EncoderSpec(name=public_name(checkpoint), config=kept, depth=depth), module.eval().requires_grad_(False)


class ResNetFront(nn.Module):
    """With no stage left to train, it gives the mean over frequency and time."""

    filters: Tensor

    def __init__(self, resnet: Any, stages: int) -> None:
        super().__init__()
        self.register_buffer("filters", torch.tensor(mel_filters(BANDS) * RATE / SIZE), persistent=False)
        self.embedder = resnet.embedder
        self.stages = nn.Sequential(*resnet.encoder.stages[:stages])
        self.is_whole = stages == len(resnet.encoder.stages)
        self.width = [resnet.config.embedding_size, *resnet.config.hidden_sizes][stages]

    def forward(self, inputs: Inputs) -> Tensor:
        power = self.filters @ torch.exp((inputs["spectrogram"] - FLOOR_DB) * (math.log(10) / 10))
        brightness = 10 * power.clamp(min=1).log10()[:, None] / RANGE_DB
        mean = brightness.new_tensor(IMAGE_MEAN)[:, None, None]
        spread = brightness.new_tensor(IMAGE_SD)[:, None, None]
        maps = self.stages(self.embedder(((brightness - mean) / spread).contiguous(memory_format=torch.channels_last)))
        return maps.mean(dim=(2, 3), keepdim=True) if self.is_whole else maps


class ResNetTop(nn.Module):
    """Batch norm keeps ImageNet's statistics, since recordings of one length come a few at a time."""

    def __init__(self, resnet: Any, first: int) -> None:
        super().__init__()
        self.stages = nn.Sequential(*resnet.encoder.stages[first:])
        self.width = resnet.config.hidden_sizes[-1]

    def forward(self, maps: Tensor, frames: Tensor) -> Tensor:
        return by_length(lambda part: self.stages(part["maps"]).mean(dim=(2, 3)), {"maps": maps, "frames": frames})

    def train(self, mode: bool = True) -> Self:
        return super().train(False)


def resnet_maps(front: ResNetFront, top: ResNetTop, config: Mapping[str, Any]) -> tuple[FeatureMap, ...]:
    """The last three stages of a network that holds the two as `frozen.mel` and `top`."""
    stages = [f"frozen.mel.stages.{n}" for n in range(len(front.stages))]
    stages += [f"top.stages.{n}" for n in range(len(top.stages))]
    first_stride = 8 if config["downsample_in_first_stage"] else 4
    steps = [Steps(first_stride * 2**n) for n in range(len(stages))]
    return tuple(FeatureMap(name, each, each, ROW_HZ) for name, each in zip(stages, steps, strict=True))[-3:]
