"""The speech transformer of Ranjith and Chandrasekar (2023), after Dong et al.: sound to characters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from hearwhy.core.view import ViewName
from hearwhy.networks.config import Dropout, EncoderConfig, EncoderSpec, NetworkConfig, NetworkSpec, Positive
from hearwhy.networks.registry import register

if TYPE_CHECKING:
    from hearwhy.networks.base import Network

EDGE = 0  # CTC's blank, and the start and the end of the decoder's text
LONGEST_TEXT = 600
TOKEN_S = 0.02
USUAL_ENCODER_LAYERS = 6


class SpeechSpec(NetworkSpec, frozen=True):
    """It reads a frozen `encoder`'s last layer, or else the `view`, which has `rows`. Token 0 is not in `alphabet`."""

    kind: Literal["speech-transformer"] = "speech-transformer"
    encoder: EncoderSpec | None
    view: str
    rows: int
    width: int
    heads: int
    layers: int
    decoder_layers: int
    dropout: float
    alphabet: str
    convolutions: int = 2

    def tokens(self, text: str) -> list[int]:
        """A character that training never saw is left out."""
        return [self.alphabet.index(each) + 1 for each in text if each in self.alphabet]

    def build(self) -> Network:
        from hearwhy.networks.speech_transformer.network import SpeechTransformer

        return SpeechTransformer(self)


@register(SpeechSpec)
class SpeechConfig(NetworkConfig, frozen=True):
    """Without an `encoder`, it learns from the `view`."""

    study = "transcripts"

    kind: Literal["speech-transformer"]
    view: ViewName = "descriptors"
    encoder: EncoderConfig | None = None
    width: int = Field(default=128, ge=8, multiple_of=8)
    heads: Literal[1, 2, 4, 8] = 4
    convolutions: int = Field(default=2, ge=2)
    layers: Positive = 2
    decoder_layers: Positive = 1
    dropout: Dropout = 0.1

    def build(self, outputs: int, measures: Sequence[str]) -> Network:
        """With an empty alphabet, since each fit learns its own."""
        from hearwhy.networks.parts.encoders import load_encoder
        from hearwhy.networks.speech_transformer.network import SpeechTransformer
        from hearwhy.views.table import VIEWS

        encoder_spec = encoder = None
        if self.encoder:
            encoder_spec, encoder = load_encoder(self.encoder.checkpoint, self.encoder.layers)
        spec = SpeechSpec(
            encoder=encoder_spec,
            view="spectrogram" if encoder else self.view,
            rows=encoder.width if encoder else VIEWS[self.view].rows,
            width=self.width,
            heads=self.heads,
            layers=self.layers,
            decoder_layers=self.decoder_layers,
            dropout=self.dropout,
            alphabet="",
            convolutions=self.convolutions,
        )
        return SpeechTransformer(spec, encoder)

    @property
    def takes_encoder(self) -> bool:
        return True

    def with_encoder(self, checkpoint: str) -> Self:
        if checkpoint == "none":
            return self.model_copy(update={"encoder": None})
        layers = self.encoder.layers if self.encoder else USUAL_ENCODER_LAYERS
        return self.model_copy(update={"encoder": EncoderConfig(checkpoint=checkpoint, layers=layers)})
