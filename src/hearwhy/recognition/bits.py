"""Where a recogniser's words are too few for the sound: the bits between silences that are to be heard again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from hearwhy.audio.endpoints import speech_only
from hearwhy.audio.quality import voice_marks
from hearwhy.audio.quality.presence import is_steady
from hearwhy.audio.spectrum import frame_spectra
from hearwhy.audio.voice_activity import Activity
from hearwhy.core.audio import Array, Audio
from hearwhy.core.tier import Span
from hearwhy.core.words import Word, plain
from hearwhy.measures.envelope import Envelope
from hearwhy.recognition.sounds import phones_of

SHORTEST_S = 0.15
FAINTEST_DB = 15.0  # under the speech. A breath is fainter
PHONE_S, SLACK_S = 0.13, 0.2
SLOWEST = 1.3  # times the usual length of a phone
BRIEF_S = 6.0  # too little speech to tell its pace by, and cheap to hear again
MARGIN_S = 0.15
UNINTELLIGIBLE_FROM_S = 0.3
APART_S = 0.12  # a shorter silence may be a stop's, within a word
FAR_APART_S = 0.25
BEYOND_WORD_S = 0.4  # a longer silence hardly lies within one word
LIKE_SPEECH_DB = 6.0
PERIODIC_FROM = 0.5
ON_SOUND_S = 0.1


@dataclass(frozen=True, eq=False)
class Bit:
    """A stretch of sound between silences. One that `stands_alone` is speech, and no tail of the word before."""

    span: Span
    audio: Audio
    stands_alone: bool
    is_loud: bool = True

    def holds(self, word: Word) -> bool:
        return self.audio.offset <= word.start < self.audio.end

    def adjoins(self, word: Word) -> bool:
        return max(word.start - self.span.end, self.span.start - word.end) < FAR_APART_S

    def is_under(self, word: Word) -> bool:
        return min(word.end, self.span.end) - max(word.start, self.span.start) >= ON_SOUND_S


def speaking_level(worded: Sequence[Audio]) -> float:
    """In dB, of the pieces of a recording in which words were made out. Without any, no sound reaches it."""
    return float(np.median([Activity.of(each).speech_db for each in worded])) if worded else math.inf


def doubtful_bits(audio: Audio, words: Sequence[Word], language: str, speaking_db: float) -> list[list[Bit]]:
    """In runs. Each stretch that is too long for the words that start in it comes with its neighbours."""
    stretches = _Stretches(Activity.of(audio), speaking_db)
    count = len(stretches.spans)
    if count < (2 if words else 1):
        return []
    if not words:
        spoken = [] if is_steady(speech_only(audio)) else map(stretches.bit, range(count))
        return [[each] for each in spoken if each.stands_alone]
    is_wanted = np.convolve(_is_doubtful(stretches, words, language), np.ones(3))[1:-1] > 0
    runs = groupby(range(count), is_wanted.__getitem__)
    return [list(map(stretches.bit, run)) for wanted, run in runs if wanted]


@dataclass(frozen=True, eq=False)
class _Stretches:
    """The sounds of one piece. `edges` part it in the middle of each silence, and `gaps` are those silences."""

    activity: Activity
    speaking_db: float

    @cached_property
    def spans(self) -> list[Span]:
        return self.activity.stretches()

    @cached_property
    def edges(self) -> list[float]:
        audio = self.activity.audio
        return [audio.offset, *((one.end + other.start) / 2 for one, other in pairwise(self.spans)), audio.end]

    @cached_property
    def gaps(self) -> list[float]:
        return [math.inf, *(other.start - one.end for one, other in pairwise(self.spans)), math.inf]

    @cached_property
    def lengths(self) -> Array:
        return np.array([each.end - each.start for each in self.spans])

    @cached_property
    def is_loud(self) -> Array:
        return np.array([self.activity.peak_db(each) > self.activity.speech_db - FAINTEST_DB for each in self.spans])

    def bit(self, at: int) -> Bit:
        span = self.spans[at]
        start = max(self.edges[at], span.start - MARGIN_S)
        end = min(self.edges[at + 1], span.end + MARGIN_S)
        audio = self.activity.audio.crop(start, end)
        return Bit(span, audio, stands_alone=bool(self._is_word(at)), is_loud=bool(self.is_loud[at]))

    def _is_word(self, at: int) -> bool:
        span = self.spans[at]
        if not self.is_loud[at] or self.lengths[at] < SHORTEST_S or self.gaps[at] < APART_S:
            return False
        sound = self.activity.audio.crop(span.start, span.end)
        is_long = self.lengths[at] >= UNINTELLIGIBLE_FROM_S
        if self.gaps[at + 1] < APART_S:  # it may begin the next word, as the /s/ of "stop" does
            return is_long and _is_voiced(sound)
        if not is_long and self.gaps[at] < FAR_APART_S:
            return False
        is_as_loud = self.activity.peak_db(span) > self.speaking_db - LIKE_SPEECH_DB
        return _is_voiced(sound) or (is_as_loud and _is_like_speech(sound))


def _is_doubtful(stretches: _Stretches, words: Sequence[Word], language: str) -> Array:
    """For each stretch."""
    is_sound = stretches.is_loud & (stretches.lengths >= SHORTEST_S)
    if stretches.activity.audio.duration <= BRIEF_S:
        return np.asarray(is_sound & (is_sound.sum() >= 2))
    count = len(stretches.spans)
    places = np.searchsorted(stretches.edges[1:-1], [word.start for word in words], "right")
    phones = np.bincount(places, [len(phones_of(word.text, language)) for word in words], count)
    repeats = [at for at in range(1, len(words)) if plain(words[at].text) == plain(words[at - 1].text)]
    has_repeat = np.isin(np.arange(count), places[repeats])  # a recogniser loses count of them
    is_doubtful = is_sound & (_is_too_long(stretches.lengths, phones) | has_repeat)
    # A word that lies across a pause is timed wrongly, and would be taken for another than its second hearing.
    for at in range(1, count):
        is_pause = stretches.gaps[at] >= BEYOND_WORD_S
        if is_pause and any(word.start < stretches.edges[at] < word.end for word in words):
            is_doubtful[at - 1 : at + 1] = True
    return np.asarray(is_doubtful)


def _is_voiced(audio: Audio) -> bool:
    spectra = frame_spectra(audio, round(voice_marks.FRAME_S * audio.rate))
    return voice_marks.has_harmonics(*voice_marks.in_band(*spectra))


def _is_like_speech(audio: Audio) -> bool:
    """A hoarse or whispered word lacks clear harmonics. It has formants or a trace of a period, as a knock has not."""
    spectra, hertz = voice_marks.in_band(*frame_spectra(audio, round(voice_marks.FRAME_S * audio.rate)))
    power = spectra.sum(axis=1)
    if voice_marks.has_formants(voice_marks.formant_outline(spectra[power >= np.median(power)], hertz)):
        return True
    envelope = Envelope.of(audio)
    return envelope.periodicity(int(envelope.levels.argmax())) >= PERIODIC_FROM


def _is_too_long(lengths: Array, phones: Array) -> Array:
    """For each stretch. A word's start may be timed a stretch off, so a neighbour's surplus of phones counts too."""
    has_word = phones > 0
    phone_s = min(PHONE_S, float(np.median(lengths[has_word] / phones[has_word]))) if has_word.any() else PHONE_S
    unexplained = lengths - SLOWEST * phone_s * phones
    spare = np.pad(unexplained.clip(max=0), 1)
    return np.asarray(unexplained + spare[:-2] + spare[2:] > SLACK_S * has_word)
