"""What every network offers the rest of the pipeline."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, Self

import torch
from torch import Tensor, nn

from hearwhy.core.audio import Array
from hearwhy.networks.config import NetworkSpec

Inputs = Mapping[str, Tensor]
Example = Mapping[str, Array]
Offer = Literal["explained_view", "feature_maps", "transformer", "reads_special"]
FROZEN = "frozen."


@dataclass(frozen=True)
class Steps:
    """Along one axis, cell i of a map is centred on `first + i * stride` of the network's input."""

    stride: float
    first: float = 0.0


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """A module whose output is shaped (batch, channels, rows, time), or is tokens that lie on such a grid.

    If the network draws its own picture from the view, `row_hz` are that picture's rows, or `size` is what the view is
    resized to. Tokens come as `special` ones that lie nowhere, and then `token_rows` rows, one after the other.
    """

    module: str
    rows: Steps
    time: Steps
    row_hz: Array | None = None
    size: tuple[int, int] | None = None
    special: int = 0
    token_rows: int = 0

    def on_grid(self, values: Tensor) -> Tensor:
        return values[:, self.special :].mT.unflatten(-1, (self.token_rows, -1)) if self.token_rows else values


@dataclass(frozen=True, eq=False)
class Transformer:
    """A network's blocks from first to last, and where their tokens lie. The head reads the special tokens' mean, or
    else all tokens'."""

    blocks: tuple[str, ...]
    grid: FeatureMap


class Network(nn.Module):
    """Named tensors to an embedding, and a linear head from there to the scores.

    Inputs are batches of views and their companions, padded on the last axis. `frames` holds the unpadded lengths of
    the first, and `<name>_frames` those of each. `explained_view` names the input that relevance is attributed to,
    and `feature_maps` the layers that class activation maps are read from, the deepest last.

    The modules in `frozen` are never trained, so their outputs, the features, are computed once for a corpus. Each
    takes inputs without padding, and puts time on the last axis.

    Other code asks these attributes what a network can do, and never tests its class or its kind.
    """

    spec: Any
    head: nn.Linear
    explained_view: str
    feature_maps: tuple[FeatureMap, ...]
    transformer: Transformer
    reads_special: bool  # declared where the head reads a transformer's special tokens
    takes_any_rows = False
    needs_phase = False
    resizes_view = False  # each window is squeezed into a picture of one size
    padded_frames = 0  # it pads or stretches a shorter window to so many frames, and costs as much
    reads_measures = False  # it is a `MeasureNetwork`
    pools_layers = False  # its embedding is pretrained layers side by side, as in `PooledEncoder`
    fits_head_only = False  # in closed form, with no training loop
    is_light = False  # it hooks nothing by itself, and one core is enough for a batch
    pretrained: tuple[tuple[str, int], ...] = ()  # each checkpoint that it starts from, and the depth that is used

    def __init__(self) -> None:
        super().__init__()
        self.frozen = nn.ModuleDict()

    def offers(self, part: Offer) -> bool:
        """Whether it declares this optional attribute."""
        return hasattr(self, part)

    @property
    def view(self) -> str | None:
        """The view that it reads, or None if it reads measures alone."""
        return self.explained_view if self.offers("explained_view") else None

    def embed(self, inputs: Inputs) -> Tensor:
        if not self.frozen:
            return self.from_features(inputs)
        return by_length(lambda part: self.from_features(self.features(part)), inputs)

    def forward(self, inputs: Inputs) -> Tensor:
        return self.head(self.embed(inputs))

    def features(self, inputs: Inputs) -> dict[str, Tensor]:
        """For inputs of one length."""
        found = {name: part(inputs) for name, part in self.frozen.items()}
        lengths = {f"{name}_frames": torch.full_like(inputs["frames"], each.shape[-1]) for name, each in found.items()}
        return {**inputs, **found, **lengths}

    def from_features(self, features: Inputs) -> Tensor:
        """The embedding, from the inputs or, where there are frozen parts, from their outputs."""
        raise NotImplementedError

    def before_dropout(self, inputs: Inputs) -> Inputs:
        """As much as is the same in every stochastic pass. Where there are frozen parts, for inputs of one length."""
        return self.features(inputs)

    def after_dropout(self, steady: Inputs) -> Tensor:
        return self.from_features(steady)

    def training_outputs(self, features: Inputs) -> list[Tensor]:
        """The head's scores, then those of any heads that only help to train."""
        return [self.head(self.from_features(features))]

    def adapt(self, examples: Iterable[Example]) -> None:
        """Learns the scale of its features from the training examples, before any step is taken."""

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.frozen.eval()
        return self

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    def set_head(self, weight: Array, bias: Array) -> None:
        """`weight` is shaped (embedding, outputs)."""
        self.head.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})

    def twin(self) -> Self:
        """A copy to train, which shares the frozen parts."""
        return copy.deepcopy(self, {id(self.frozen): self.frozen})


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Torch's random stream, which is the caller's again afterwards."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []):
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_available():  # `torch.manual_seed` would format the whole stack for each absent device
            torch.cuda.manual_seed_all(seed)
        yield


def build_network(spec: NetworkSpec, seed: int = 0) -> Network:
    with seeded(seed):
        return spec.build()


def by_length(function: Callable[[Inputs], Tensor], inputs: Inputs) -> Tensor:
    """Runs the rows of each length together, without their padding."""
    frames = inputs["frames"]
    lengths = frames.unique().tolist()
    if len(lengths) == 1:
        return function(inputs)
    parts = []
    for length in lengths:
        rows = {name: each[frames == length] for name, each in inputs.items()}
        parts.append(function({name: each[..., :length] if each.ndim > 1 else each for name, each in rows.items()}))
    return torch.cat(parts)[frames.argsort(stable=True).argsort()]


def unpadded(values: Tensor, frames: Tensor) -> Tensor:
    """True where the values are not padding, shaped to broadcast against them."""
    real = torch.arange(values.shape[-1], device=values.device) < frames[:, None]
    return real.reshape(len(frames), *[1] * (values.ndim - 2), -1)


def with_child[ModuleType: nn.Module](module: ModuleType, name: str, child: nn.Module) -> ModuleType:
    """A module like this one but for one child. All weights are shared, and the original is left as it is."""
    twin = copy.copy(module)
    twin._modules = {**module._modules, name: child}
    return twin
