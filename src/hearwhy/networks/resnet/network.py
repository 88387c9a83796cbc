"""The layers of the pretrained ResNet."""

from torch import Tensor, nn

from hearwhy.networks.base import Inputs, Network
from hearwhy.networks.parts.resnet import ResNetFront, ResNetTop, build_resnet, resnet_maps
from hearwhy.networks.resnet import PretrainedResNetSpec


class PretrainedResNet(Network):
    explained_view = "spectrogram"

    def __init__(self, spec: PretrainedResNetSpec, resnet: nn.Module | None = None) -> None:
        super().__init__()
        self.spec = spec
        self.pretrained = ((spec.resnet.name, spec.resnet.depth),)
        resnet = resnet or build_resnet(spec.resnet.config)
        front = ResNetFront(resnet, spec.resnet.depth)
        self.frozen["mel"] = front
        self.top = ResNetTop(resnet, spec.resnet.depth).requires_grad_(True)
        self.feature_maps = resnet_maps(front, self.top, spec.resnet.config)
        self.norm = nn.BatchNorm1d(self.top.width, momentum=0.3)  # a small corpus gives it few steps to settle in
        self.dropout = nn.Dropout(spec.dropout)
        self.head = nn.Linear(self.top.width, spec.outputs)

    def from_features(self, features: Inputs) -> Tensor:
        return self.dropout(self.norm(self.top(features["mel"], features["mel_frames"])))
