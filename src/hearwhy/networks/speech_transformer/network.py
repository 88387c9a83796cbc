"""The layers of the speech transformer."""

import math
from collections.abc import Iterable

from torch import Tensor, nn

from hearwhy.networks.base import Example, Inputs, Network
from hearwhy.networks.parts.decoder import Decoder
from hearwhy.networks.parts.encoders import Encoder, LastLayer, build_encoder
from hearwhy.networks.parts.speech_encoder import SpeechEncoder, positions
from hearwhy.networks.speech_transformer import LONGEST_TEXT, SpeechSpec


class SpeechTransformer(Network):
    """`head` gives each token's characters for the CTC loss."""

    def __init__(self, spec: SpeechSpec, encoder: Encoder | None = None) -> None:
        super().__init__()
        self.spec = spec
        self.explained_view = spec.view
        self.source = spec.view
        width = spec.width
        if spec.encoder:
            encoder = encoder or build_encoder(spec.encoder)
            self.frozen["heard"] = LastLayer(encoder)
            self.needs_phase = encoder.needs_phase
            self.source = "heard"
            self.pretrained = ((spec.encoder.name, spec.encoder.depth),)
        stride = 1 if spec.encoder else 2
        self.encoder = SpeechEncoder(spec.rows, stride, width, spec.heads, spec.layers, spec.dropout, spec.convolutions)
        self.head = nn.Linear(width, len(spec.alphabet) + 1)
        self.decoder = Decoder(len(spec.alphabet) + 1, LONGEST_TEXT, width, spec.heads, 2 * width, spec.decoder_layers)
        nn.init.normal_(self.decoder.embed_tokens.weight, std=1 / math.sqrt(width))
        self.decoder.embed_positions.requires_grad_(False).weight.copy_(positions(LONGEST_TEXT, width) / 8)

    def with_alphabet(self, alphabet: str) -> SpeechTransformer:
        """A new network to train on these characters, which shares the frozen encoder."""
        encoder = next((each for each in self.frozen.modules() if isinstance(each, Encoder)), None)
        return SpeechTransformer(self.spec.model_copy(update={"alphabet": alphabet}), encoder).to(self.device)

    def adapt(self, examples: Iterable[Example]) -> None:
        self.encoder.scale.fit(each[self.source] for each in examples)

    def states(self, features: Inputs) -> tuple[Tensor, Tensor]:
        """A state for each token of sound, and where they are no padding."""
        return self.encoder(features[self.source], features[f"{self.source}_frames"])

    def encode(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """For inputs of one length."""
        return self.states(self.features(inputs))
