"""The layers of CLINIC."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from hearwhy.networks.base import Example, Inputs, unpadded
from hearwhy.networks.clinic import ClinicSpec
from hearwhy.networks.parts.encoders import Encoder, LastLayer, build_encoder
from hearwhy.networks.parts.measured import MeasureNetwork
from hearwhy.networks.parts.resnet import ResNetFront, ResNetTop, build_resnet, resnet_maps

WIDTH = 128
MEL_HIDDEN = 512
QUERY_WIDTH = 749
ATTENDED_WIDTH = 768


def dense(inputs: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(dropout))


def attend(tokens: Tensor, scores: Tensor, real: Tensor) -> Tensor:
    """The weighted mean of (batch, width, time), by scores shaped (batch, 1, time)."""
    return (scores.masked_fill(~real, -torch.inf).softmax(dim=-1) @ tokens.mT)[:, 0]


class AttentionPool(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.project = dense(width, WIDTH, dropout)
        self.score = nn.Linear(WIDTH, 1)

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        projected = self.project(tokens.mT[real[:, 0]])  # padding stays out of the batch statistics
        padded = projected.new_zeros(*real[:, 0].shape, WIDTH).index_put((real[:, 0],), projected)
        return attend(padded.mT, self.score(padded).mT, real)


class CrossAttention(nn.Module):
    """The ResNet's vector asks, and the tokens answer, so any duration fits."""

    def __init__(self, mel_width: int, token_width: int, dropout: float) -> None:
        super().__init__()
        self.mel = dense(mel_width, QUERY_WIDTH, dropout)
        self.query = nn.Linear(QUERY_WIDTH, token_width)
        self.attended = dense(token_width, ATTENDED_WIDTH, dropout)
        self.joint = dense(QUERY_WIDTH + ATTENDED_WIDTH, WIDTH, dropout)

    def forward(self, mel: Tensor, tokens: Tensor, real: Tensor) -> Tensor:
        mel = self.mel(mel)
        scores = self.query(mel)[:, None] @ tokens / tokens.shape[1] ** 0.5
        return self.joint(torch.cat([mel, self.attended(attend(tokens, scores, real))], dim=1))


class ClinicNetwork(MeasureNetwork):
    def __init__(self, spec: ClinicSpec, resnet: nn.Module | None = None, encoder: Encoder | None = None) -> None:
        super().__init__(spec.acoustic)
        self.spec = spec
        drop = spec.dropout
        widths = {}
        self.pretrained = tuple((each.name, each.depth) for each in (spec.resnet, spec.wav2vec) if each)
        if spec.resnet:
            resnet = resnet or build_resnet(spec.resnet.config)
            front = ResNetFront(resnet, spec.resnet.depth)
            self.frozen["mel"] = front
            self.top = ResNetTop(resnet, spec.resnet.depth).requires_grad_(True)
            widths["mel"] = front.width
            self.feature_maps = resnet_maps(front, self.top, spec.resnet.config)
        if spec.wav2vec:
            last = LastLayer(encoder or build_encoder(spec.wav2vec))
            self.frozen["wav2vec"] = last
            self.needs_phase = last.encoder.needs_phase
            widths["wav2vec"] = last.width
        for name, width in widths.items():
            self.explained_view = "spectrogram"
            self.register_buffer(f"typical_{name}", torch.zeros(width))
        if spec.resnet and spec.wav2vec:
            self.audio_path: nn.Module = CrossAttention(self.top.width, widths["wav2vec"], drop)
        elif spec.resnet:
            self.audio_path = nn.Sequential(dense(self.top.width, MEL_HIDDEN, drop), dense(MEL_HIDDEN, WIDTH, drop))
        elif spec.wav2vec:
            self.audio_path = AttentionPool(widths["wav2vec"], drop)
        count = len(spec.acoustic)
        first = dense(2 * count, WIDTH, drop)
        nn.init.zeros_(first.get_parameter("0.weight")[:, count:])  # a gap that training never saw changes nothing
        self.measure_path = nn.Sequential(first, dense(WIDTH, WIDTH, drop))
        fused = 2 * WIDTH if widths else WIDTH
        self.classifier = nn.Sequential(dense(fused, WIDTH, drop), dense(WIDTH, WIDTH, drop))
        self.head = nn.Linear(WIDTH, spec.outputs)

    def adapt(self, examples: Iterable[Example]) -> None:
        means = [{name: each.reshape(len(each), -1).mean(axis=1) for name, each in one.items()} for one in examples]
        self.measure_scale.fit(np.array([each["measures"] for each in means]))
        for name in self.frozen:
            self.get_buffer(f"typical_{name}").copy_(torch.tensor(np.mean([each[name] for each in means], axis=0)))

    def typical_features(self, branch: str) -> dict[str, Tensor]:
        shape = (1, -1, 1, 1) if branch == "mel" else (1, -1, 1)
        typical = self.get_buffer(f"typical_{branch}").reshape(shape)
        return {branch: typical, f"{branch}_frames": torch.ones(1, dtype=torch.long, device=self.device)}

    def audio(self, features: Inputs) -> Tensor:
        heard = []
        if "mel" in self.frozen:
            heard.append(self.top(features["mel"], features["mel_frames"]))
        if "wav2vec" in self.frozen:
            tokens = features["wav2vec"] - self.get_buffer("typical_wav2vec")[:, None]
            heard += [tokens, unpadded(tokens, features["wav2vec_frames"])]
        return self.audio_path(*heard) if heard else super().audio(features)

    def fuse(self, measures: Tensor, audio: Tensor) -> Tensor:
        measured = self.measure_path(torch.cat(self.measure_scale(measures), dim=1))
        return self.classifier(torch.cat([audio.expand(len(measures), -1).to(measured.dtype), measured], dim=1))
