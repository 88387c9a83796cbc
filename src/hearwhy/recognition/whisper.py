"""A pretrained Whisper as a recogniser. It is never told what to expect, so that it cannot be led to the target."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch
from scipy import ndimage, special
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from hearwhy.align.path import best_path
from hearwhy.audio.endpoints import speech_only
from hearwhy.audio.quality.presence import is_steady
from hearwhy.audio.voice_activity import Activity
from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import InputError, unknown
from hearwhy.core.stft import BINS, FLOOR_DB, HOP, RATE
from hearwhy.core.words import CLOSING_MARKS, FILLERS, UNINTELLIGIBLE, Word, plain, plain_words
from hearwhy.data.languages import language_code
from hearwhy.measures.envelope import Envelope
from hearwhy.measures.syllables import count_nuclei
from hearwhy.model.batching import collate, frames_of, like_lengths
from hearwhy.model.frontend import FrontEnd
from hearwhy.networks.checkpoints import public_name, reading
from hearwhy.networks.parts.decoder import Memory, Written, chosen, write_greedily
from hearwhy.networks.speech_transformer import TOKEN_S
from hearwhy.networks.whole_whisper import LEAD_FRAMES, load_whole_whisper
from hearwhy.networks.word_score import WordScore
from hearwhy.recognition import whisper_files
from hearwhy.recognition.recogniser import Heard, Piece
from hearwhy.recognition.sounds import syllables_of

LEAD_S = LEAD_FRAMES * HOP / RATE
TOKENS_PER_S = 14
FEWEST_TOKENS = 8
ENGLISH_UNLESS = 6.0  # log-odds times seconds: one short word says little of its language
NO_SPEECH_FROM = 0.45
INVENTED_BELOW, ONE_WORD_INVENTED_BELOW = -1.5, -2.7  # mean log-probabilities
ONE_WORD_S = 2.5
OPENING_TOKENS = 4  # once it has begun a phrase, it is sure of the rest
RIVALS = 5
SCORED = 12
REMEMBERED = 2000
UNSCORED_COST = 8.0
SAME_TOKEN = {"nb": "no", "fil": "tl"}  # Bokmål is its Norwegian, and Filipino its Tagalog
DISFLUENT = " Um, so, uh, I was, I was there. Uh, it, it works. Um, okay."
STYLED_FROM_S = 2.5
LATIN = re.compile(r"[0-9A-Za-zÀ-ɏ]")
ENDINGS = (".", "!", "?", "...", ",")


class Whisper:
    simulated = enhances = False
    tidies = True
    front_end = FrontEnd(window_s=30, top_hz=RATE / 2)

    def __init__(self, checkpoint: str, device: torch.device) -> None:
        self.name = public_name(checkpoint)
        with reading(checkpoint, ("whisper",)) as config:
            self.tokenizer = whisper_files.load_tokenizer(checkpoint, config)
            settings = whisper_files.generation_settings(checkpoint, config)
            self.network = load_whole_whisper(checkpoint, config).to(device)
            self.watched = whisper_files.alignment_heads(config, settings)
        self.start = self._token("startoftranscript")
        self.end = self._token("endoftext")
        self.device = device
        self.decoder = self.network.decoder
        self.padded_s = self.network.padded_frames * HOP / RATE
        self.languages = whisper_files.language_tokens(self.tokenizer, settings)
        self.tuned_language = whisper_files.tuned_language(settings)
        self.banned = [*(settings.get("suppress_tokens") or ()), *range(self.end + 1, config["vocab_size"])]
        self.endings = [self.end, *(self.tokens(mark)[0] for mark in ENDINGS)]
        self._expected: dict[tuple[str, str], float] = {}

    def require_language(self, language: str) -> None:
        known = self.languages or ["en"]
        if self._own_code(language) not in known:
            raise unknown(f"language that {self.name} knows named", language, known)

    def tokens(self, text: str) -> list[int]:
        """Text that looks like a special token stays text."""
        return list(self.tokenizer.encode(text.replace("<|", "< |"), add_special_tokens=False).ids)

    def prompt(self, language: str) -> list[int]:
        task = [self.languages[self._own_code(language)], self._token("transcribe")] if self.languages else []
        return [self.start, *task, self._token("notimestamps")]

    @torch.no_grad()
    def recognise(self, pieces: Sequence[Piece]) -> list[Heard]:
        states, real = self._encoded(pieces)
        memory = self.decoder.remember(states, real)
        opening = torch.full((len(pieces), 1), self.start, device=self.device)
        first = self.decoder.log_probabilities(self.decoder(opening, memory)[0][:, 0]).cpu()
        languages = [
            each.language or self._language(row, each.audio.duration) for each, row in zip(pieces, first, strict=True)
        ]
        most = [FEWEST_TOKENS + round(TOKENS_PER_S * each.audio.duration) for each in pieces]
        examples = list(map(self._example, pieces, languages, strict=True))
        prompts = [[*example, *self.prompt(language)] for example, language in zip(examples, languages, strict=True)]
        written = self._written(memory, prompts, most)
        for row, piece in enumerate(pieces):
            if len(written[row].tokens) == most[row]:
                written[row] = self._without_runaway(written[row], piece.audio, languages[row])
        silences = first[:, self._token("nospeech", "nocaptions")].exp().tolist()
        return [
            _WhisperHeard(
                whisper=self,
                audio=piece.audio,
                language=languages[row],
                memory=memory[row : row + 1],
                states=states[row],
                written=written[row],
                no_speech=silences[row],
                is_styled=bool(examples[row]),
            )
            for row, piece in enumerate(pieces)
        ]

    @cached_property
    @torch.no_grad()
    def silence(self) -> Memory:
        nothing = torch.full((1, BINS, 50), FLOOR_DB, device=self.device)
        frames = torch.tensor([50], device=self.device)
        return self.decoder.remember(*self.network.encode({"spectrogram": nothing, "frames": frames}))

    @torch.no_grad()
    def opening(self, memory: Memory, language: str) -> Tensor:
        """The log-probability of each first token."""
        return self.decoder.following(memory, self.prompt(language), [[]])[0][0].cpu()

    @torch.no_grad()
    def scores(self, memory: Memory, language: str, texts: Sequence[str], opening: Tensor | None = None) -> Array:
        """Summed over each text's capitals and closing marks. Given the `opening`, hopeless ones are only bounded."""
        forms = []
        owners = []
        for row, text in enumerate(texts):
            for spelling in _spellings(text):
                forms.append(self.tokens(f" {spelling}")[:200])
                owners.append(row)
        if opening is None:
            values = np.zeros(len(forms))
            scored = list(range(len(forms)))
        else:
            values = np.array([float(opening[tokens[0]]) - UNSCORED_COST for tokens in forms])
            scored = np.argsort(-values, kind="stable")[:SCORED].tolist()
        found = self.decoder.following(memory, self.prompt(language), [forms[at] for at in scored])
        for at, each in zip(scored, found, strict=True):
            values[at] = float(chosen(each, forms[at]).sum() + each[-1, self.endings].logsumexp(dim=0))
        totals = np.full(len(texts), -np.inf)
        np.logaddexp.at(totals, owners, values)
        return totals

    def expectation(self, texts: Sequence[str], language: str) -> Array:
        if len(self._expected) >= REMEMBERED:
            self._expected = {}
        known = self._expected
        new = [text for text in texts if (text, language) not in known]
        if new:
            for text, score in zip(new, self.scores(self.silence, language, new), strict=True):
                known[text, language] = score
        return np.array([known[text, language] for text in texts])

    def _encoded(self, pieces: Sequence[Piece]) -> tuple[Tensor, Tensor]:
        """The decoder gains from a large batch. The encoder does not, and would spend its time on the padding."""
        views = [next(self.front_end.windows(each.audio)) for each in pieces]
        states: list[Tensor] = []
        weights: list[Tensor] = []
        for rows in like_lengths(list(map(frames_of, views)), self.device, self.network.padded_frames):
            own_states, own_weights = self.network.encode(collate(views[rows], self.device))
            states += own_states.unbind()
            weights += own_weights.unbind()
        return pad_sequence(states, batch_first=True), pad_sequence(weights, batch_first=True, padding_value=-math.inf)

    def _example(self, piece: Piece, language: str) -> list[int]:
        """Whisper goes on in the style of the text before, so it is shown one with fillers. A word or two need none."""
        before = self.tokenizer.token_to_id("<|startofprev|>")
        if before is None or language_code(language) != "en" or piece.literal or piece.audio.duration < STYLED_FROM_S:
            return []
        return [before, *self.tokens(DISFLUENT)]

    def _written(self, memory: Memory, prompts: Sequence[Sequence[int]], most: Sequence[int]) -> list[Written]:
        """Prompts of one length run together."""
        written: dict[int, Written] = {}
        for length in set(map(len, prompts)):
            rows = [row for row, prompt in enumerate(prompts) if len(prompt) == length]
            found = write_greedily(
                self.decoder,
                memory if len(rows) == len(prompts) else memory[torch.tensor(rows)],
                [prompts[row] for row in rows],
                end=self.end,
                most=[most[row] for row in rows],
                banned=self.banned,
                watched=self.watched,
            )
            written.update(zip(rows, found, strict=True))
        return [written[row] for row in range(len(prompts))]

    def _without_runaway(self, written: Written, audio: Audio, language: str) -> Written:
        """Of a loop in unbroken speech, as many rounds as it has syllables for. Else one: it is heard again."""
        loop = written.loop()
        if loop is None:
            return written
        start, period = loop
        before = plain(self.tokenizer.decode(written.tokens[:start]))
        each_round = plain(self.tokenizer.decode(written.tokens[start : start + period]))
        rounds = 0 if before.endswith(each_round) else 1
        syllables = syllables_of(each_round, language)
        if syllables and not Activity.of(audio).silences():
            spare = count_nuclei(Envelope.of(audio)) - syllables_of(before, language)
            rounds = max(rounds, round(spare / syllables))
        return written.first(start + rounds * period)

    def _language(self, first: Tensor, seconds: float) -> str:
        if self.tuned_language in self.languages:
            return str(self.tuned_language)
        scores = {name: float(first[token]) for name, token in self.languages.items()}
        if "en" in scores:
            scores["en"] += ENGLISH_UNLESS / seconds
        return max(scores, key=scores.__getitem__, default="en")

    def _own_code(self, language: str) -> str:
        code = language_code(language)
        return code if code in self.languages else SAME_TOKEN.get(code, code)

    def _token(self, *names: str) -> int:
        for name in names:
            token = self.tokenizer.token_to_id(f"<|{name}|>")
            if token is not None:
                return int(token)
        raise InputError(f"The tokenizer of {self.name} lacks <|{names[0]}|>. Give it its Whisper's tokenizer.json.")


@dataclass(eq=False)
class _WhisperHeard:
    whisper: Whisper
    audio: Audio
    language: str
    memory: Memory
    states: Tensor
    written: Written
    no_speech: float
    is_styled: bool  # it was shown the example with fillers
    words: Sequence[Word] = field(init=False)
    frames: Array = field(init=False)

    def __post_init__(self) -> None:
        activity = Activity.of(self.audio)
        lead = self.audio.offset - LEAD_S
        first, last = (round((time - lead) / TOKEN_S) for time in activity.trimmed(self.audio.offset, self.audio.end))
        self.frames = self.states[first : last + 1].cpu().numpy()
        self._spans = self._word_spans()
        if self._is_invented():
            self._spans = []
        self.words = self._timed(activity) if self._spans else []

    def rivals(self) -> list[str]:
        whisper = self.whisper
        allowed = self._opening.clone()
        allowed[[*whisper.banned, whisper.end]] = -torch.inf
        firsts = allowed.topk(RIVALS).indices.tolist()
        most = [len(self.written.tokens) + 3] * RIVALS
        prompts = [[*whisper.prompt(self.language), first] for first in firsts]
        with torch.no_grad():
            rest = write_greedily(
                whisper.decoder, self.memory, prompts, end=whisper.end, most=most, banned=whisper.banned
            )
        texts = (
            self._text([first, *each.tokens]).rstrip(CLOSING_MARKS) for first, each in zip(firsts, rest, strict=True)
        )
        return list({text.lower(): text for text in texts if plain(text)}.values())

    def score(self, texts: Sequence[str]) -> Array:
        return self.whisper.scores(self.memory, self.language, texts, self._opening)

    def expectation(self, texts: Sequence[str]) -> Array:
        return self.whisper.expectation(texts, self.language)

    def word_score(self, position: int, word: str | None = None) -> WordScore:
        first, last = self._spans[position]
        tokens = self.written.tokens
        own = [token for token in tokens[first:last] if token not in self.whisper.endings]
        if word is not None:
            spelling = word if position else word[:1].upper() + word[1:]
            own = self.whisper.tokens(f" {spelling}")
        return WordScore(self.whisper.network, [*self.whisper.prompt(self.language), *tokens[:first]], own)

    @cached_property
    def _opening(self) -> Tensor:
        return self.whisper.opening(self.memory, self.language)

    def _is_invented(self) -> bool:
        """Whisper writes something for any noise. A real word that is hard to hear makes it doubt too, but less."""
        if self.is_styled and FILLERS.issuperset(plain_words(self._text(self.written.tokens))):
            return True  # the example leads it to hear them in any noise. A real one is found by the second pass
        if self.no_speech < NO_SPEECH_FROM:
            return False
        if is_steady(speech_only(self.audio)):
            return True
        is_one_word = len(self._spans) == 1 and self.audio.duration < ONE_WORD_S
        bound = ONE_WORD_INVENTED_BELOW if is_one_word else INVENTED_BELOW
        opening = self.written.log_probabilities[:OPENING_TOKENS] or [0]
        return bool(np.mean(opening) < bound)

    def _text(self, tokens: Sequence[int]) -> str:
        return str(self.whisper.tokenizer.decode(list(tokens))).replace("\ufffd", "").strip()

    def _word_spans(self) -> list[tuple[int, int]]:
        tokens = self.written.tokens
        starts = [at for at, token in enumerate(tokens) if at == 0 or self._follows_space(token)]
        return [
            (first, last) for first, last in pairwise([*starts, len(tokens)]) if plain(self._text(tokens[first:last]))
        ]

    def _follows_space(self, token: int) -> bool:
        return str(self.whisper.tokenizer.id_to_token(token)).startswith("Ġ")

    def _timed(self, activity: Activity) -> list[Word]:
        """A word starts where the decoder's attention reaches it, and is then cut to the sound."""
        audio = self.audio
        written = self.written
        lead = round(LEAD_S / TOKEN_S)
        starts = np.linspace(audio.offset, audio.end, len(written.tokens), endpoint=False)
        if len(self._spans) > 1:
            looks = torch.stack(written.attention).numpy()[..., lead : lead + math.ceil(audio.duration / TOKEN_S)]
            standard = (looks - looks.mean(axis=0)) / (looks.std(axis=0) + 1e-9)
            looks = ndimage.median_filter(standard, (1, 1, 3))
            scores = special.log_softmax(looks.mean(axis=1).T, axis=1)
            path = best_path(scores, optional=np.zeros(len(looks), dtype=bool))
            if path is not None:
                starts = audio.offset + TOKEN_S * np.searchsorted(path, range(len(looks)))
        between = activity.without_slivers([starts[first] for first, _ in self._spans[1:]])
        edges = [audio.offset, *between, audio.end]
        words = []
        for (first, last), (start, end) in zip(self._spans, pairwise(edges), strict=True):
            letters = [at for at in range(first, last) if written.tokens[at] not in self.whisper.endings]
            confidence = math.exp(sum(written.log_probabilities[at] for at in letters))
            text = self._text(written.tokens[first:last])
            if language_code(self.language) == "en" and not LATIN.search(text):  # it may slip into another script
                text = UNINTELLIGIBLE
            words.append(Word(text, *activity.trimmed(start, end), confidence))
        return words


def _spellings(text: str) -> set[str]:
    return {text[:1].upper() + text[1:], text, text.lower()}
