"""What every recogniser offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from hearwhy.core.audio import Array, Audio
from hearwhy.core.words import Word
from hearwhy.model.frontend import FrontEnd
from hearwhy.networks.word_score import WordScore

EXPECTATION_WEIGHT = 0.5  # a recogniser favours common words, and would hear one for a slip that is no word


@dataclass(frozen=True, eq=False)
class Piece:
    """Up to about 20 s at 16 kHz. A `literal` one is written as it sounds, with no lexicon to mend it."""

    audio: Audio
    language: str | None = None
    literal: bool = False


class Heard(Protocol):
    """One piece. `words` is empty if nobody speaks, and `frames` holds a vector for every 20 ms of its sound."""

    words: Sequence[Word]
    language: str
    frames: Array
    audio: Audio

    def rivals(self) -> list[str]:
        """The few likeliest readings, whatever was expected."""

    def score(self, texts: Sequence[str]) -> Array:
        """The log-probability that each is all that was said."""

    def expectation(self, texts: Sequence[str]) -> Array:
        """The same before anything is heard."""

    def word_score(self, position: int, word: str | None = None) -> WordScore:
        """Of the word at this position, or of another in its place."""


class Recogniser(Protocol):
    name: str
    front_end: FrontEnd
    simulated: bool
    enhances: bool
    tidies: bool  # it leaves out repeats, as a subtitler would
    padded_s: float  # a shorter piece costs as much as one of this length

    def require_language(self, language: str) -> None: ...

    def recognise(self, pieces: Sequence[Piece]) -> list[Heard]:
        """As one batch."""
