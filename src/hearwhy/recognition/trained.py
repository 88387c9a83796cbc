"""A speech transformer that a study trained, as a recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor
from torch.nn import functional

from hearwhy.align.path import best_path
from hearwhy.audio.endpoints import speech_only
from hearwhy.audio.voice_activity import Activity
from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import InputError
from hearwhy.core.version import VERSION
from hearwhy.core.words import Word, plain
from hearwhy.model.batching import collate
from hearwhy.model.card import FORMAT
from hearwhy.model.card_check import check_front_end
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.storage import open_folder
from hearwhy.networks.base import seeded
from hearwhy.networks.parts.decoder import Memory, chosen, write_greedily
from hearwhy.networks.registry import stored_study
from hearwhy.networks.speech_transformer import EDGE, LONGEST_TEXT, TOKEN_S, SpeechSpec
from hearwhy.networks.speech_transformer.network import SpeechTransformer
from hearwhy.networks.word_score import WordScore
from hearwhy.recognition.language_model import LanguageModel
from hearwhy.recognition.pronunciation import Pronunciations
from hearwhy.recognition.recogniser import Heard, Piece
from hearwhy.recognition.search import Reading, RecognitionSettings, Search

RIVALS = 5
IMPOSSIBLE = -1e4
UNSPELT_COST = 10.0  # for each character that the decoder cannot read


class RecogniserCard(BaseModel, frozen=True, extra="forbid"):
    format: int = FORMAT
    hearwhy: str = VERSION
    recipe: str = ""
    language: str = "en"
    front_end: FrontEnd
    network: SpeechSpec
    recognition: RecognitionSettings
    language_model: LanguageModel
    pronunciations: Pronunciations
    simulated: bool = False
    weights_sha256: str = ""


class TrainedRecogniser:
    def __init__(self, card: RecogniserCard, network: SpeechTransformer) -> None:
        self.card = card
        self.network = network
        self.name = card.recipe
        self.front_end = card.front_end
        self.simulated = card.simulated
        self.padded_s = 0.0
        self.tidies = False
        self.enhances = card.recognition.enhance
        self.search = Search(card.network.alphabet, card.language_model, card.pronunciations, card.recognition)
        self.literal_search = replace(self.search, settings=card.recognition.model_copy(update={"lexicon": False}))

    def require_language(self, language: str) -> None:
        """It knows its corpus's words, whatever their language is called."""

    @torch.no_grad()
    def recognise(self, pieces: Sequence[Piece]) -> list[Heard]:
        heard: list[Heard] = []
        for piece in pieces:
            speech = speech_only(piece.audio)
            window = next(self.front_end.windows(speech))
            states, real = self.network.encode(collate([window], self.network.device))
            heard.append(
                _CtcHeard(
                    recogniser=self,
                    audio=speech,
                    language=piece.language or self.card.language,
                    frames=states[0].cpu().numpy(),
                    letters=self.network.head(states[0]).log_softmax(dim=-1).cpu(),
                    memory=self.network.decoder.remember(states, real),
                    literal=piece.literal,
                )
            )
        return heard


def load_recogniser(folder: Path, device: torch.device) -> TrainedRecogniser:
    with open_folder(folder) as (stored, tensors), seeded(0):
        if stored_study(stored) != "transcripts":
            raise InputError(f"The model in {folder} recognises no words. Train one with --label transcript.")
        card = RecogniserCard.model_validate(stored)
        network = SpeechTransformer(card.network)
        network.load_state_dict(tensors)
        check_front_end(card.front_end, network)
    return TrainedRecogniser(card, network.to(device).eval().requires_grad_(False))


@dataclass(eq=False)
class _CtcHeard:
    recogniser: TrainedRecogniser
    audio: Audio
    language: str
    frames: Array
    letters: Tensor
    memory: Memory
    literal: bool
    words: Sequence[Word] = field(init=False)

    def __post_init__(self) -> None:
        readings, chances = self._ranked(self.recogniser.literal_search if self.literal else self.recogniser.search)
        self.words = self._timed(readings, chances)

    def rivals(self) -> list[str]:
        readings, _ = self._ranked(self.recogniser.literal_search)
        return [" ".join(each.forms) for each in readings[:RIVALS] if each.forms]

    def score(self, texts: Sequence[str]) -> Array:
        spelt = list(map(plain, texts))
        return self._score(spelt, spelt)

    def expectation(self, texts: Sequence[str]) -> Array:
        return np.zeros(len(texts))

    def word_score(self, position: int, word: str | None = None) -> WordScore:
        tokens = self.recogniser.card.network.tokens
        before = "".join(f"{each.text} " for each in self.words[:position])
        own = tokens(plain(word) if word else self.words[position].text)
        return WordScore(self.recogniser.network, [EDGE, *tokens(before)], own)

    @cached_property
    @torch.no_grad()
    def _dictated(self) -> str:
        """The decoder's own reading."""
        most = [min(len(self.letters), LONGEST_TEXT - 2)]
        alphabet = self.recogniser.card.network.alphabet
        (written,) = write_greedily(self.recogniser.network.decoder, self.memory, [[EDGE]], end=EDGE, most=most)
        return "".join(alphabet[token - 1] for token in written.tokens)

    def _ranked(self, search: Search) -> tuple[list[Reading], Array]:
        """The search's readings and the decoder's, best first by all models together, with their chances."""
        found = search.readings(self.letters.numpy())
        if search.settings.decoder_weight:
            found.append(search.spelt(self._dictated))
        readings = list({each.forms: each for each in found}.values())
        forms = [" ".join(each.forms) for each in readings]
        texts = [" ".join(each.words) for each in readings]
        scores = self._score(forms, texts) - [each.cost for each in readings]
        order = np.argsort(-scores, kind="stable")
        return [readings[at] for at in order], np.exp(scores[order] - np.logaddexp.reduce(scores))

    @torch.no_grad()
    def _score(self, forms: Sequence[str], texts: Sequence[str]) -> Array:
        """CTC hears the forms, and the decoder, which learned the transcripts' spelling, reads the texts."""
        card = self.recogniser.card
        sounded = [card.network.tokens(each)[: LONGEST_TEXT - 2] for each in forms]
        spelt = [card.network.tokens(each)[: LONGEST_TEXT - 2] for each in texts]
        heard = -functional.ctc_loss(
            self.letters[:, None].expand(-1, len(forms), -1),
            torch.tensor([token for each in sounded for token in each], dtype=torch.long),
            [len(self.letters)] * len(forms),  # type: ignore[arg-type]
            list(map(len, sounded)),  # type: ignore[arg-type]
            reduction="none",
        )
        rows = self.recogniser.network.decoder.following(self.memory, [EDGE], spelt)
        read = np.array([float(chosen(row, [*tokens, EDGE]).sum()) for row, tokens in zip(rows, spelt, strict=True)])
        unspelt = np.array([len(text) - len(tokens) for text, tokens in zip(texts, spelt, strict=True)])
        weight = card.recognition.decoder_weight
        return (1 - weight) * heard.numpy().clip(min=IMPOSSIBLE) + weight * read - UNSPELT_COST * unspelt

    def _timed(self, readings: Sequence[Reading], chances: Array) -> list[Word]:
        """Words meet half way between their letters. A word's confidence is the chance of the readings that hold it."""
        best = readings[0]
        audio = self.audio
        tokens = np.array(self.recogniser.card.network.tokens("".join(best.forms)), int)
        states = np.insert(tokens, range(len(tokens) + 1), EDGE)  # a blank before and after each letter
        path = best_path(self.letters.numpy()[:, states], states == EDGE) if len(best.words) > 1 else None
        meetings = np.linspace(0, len(self.letters), len(best.words) + 1)[1:-1]
        if path is not None:
            between = 2 * np.cumsum(list(map(len, best.forms)))[:-1]
            meetings = (np.searchsorted(path, between) + np.searchsorted(path, between, "right")) / 2
        edges = [audio.offset, *(audio.offset + TOKEN_S * meetings).clip(max=audio.end), audio.end]
        activity = Activity.of(audio)
        words = []
        for at, word in enumerate(best.words):
            start, end = activity.trimmed(edges[at], edges[at + 1])
            confidence = float(chances @ [word in each.words for each in readings])
            words.append(Word(word, start, end, confidence))
        return words
