"""From recordings to their transcripts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

import numpy as np

from hearwhy.audio.endpoints import speech_only
from hearwhy.audio.enhance import enhanced
from hearwhy.audio.quality.presence import require_speech
from hearwhy.audio.voice_activity import Activity
from hearwhy.core.audio import Audio
from hearwhy.core.disfluency import utterances_of
from hearwhy.core.errors import NoSpeech, UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.core.tier import Span
from hearwhy.core.words import Word
from hearwhy.data.languages import dialect_of, language_code
from hearwhy.data.own_sound import OwnSound, sound_or_error
from hearwhy.data.prepare import clip_of
from hearwhy.inference.answers import accepted_answers, is_reading, score_naming, score_reading
from hearwhy.inference.transcript import TIME_LIMIT_S, Naming, Transcript
from hearwhy.recognition.adaptation import SpeakerAdaptation
from hearwhy.recognition.batches import recognise_all, words_in_order
from hearwhy.recognition.bits import doubtful_bits, speaking_level
from hearwhy.recognition.naming import Attempt, attempt, with_article_parted
from hearwhy.recognition.recogniser import Heard, Piece, Recogniser
from hearwhy.recognition.restarts import Restart, possible_restarts
from hearwhy.recognition.tries import recognise_tries
from hearwhy.recognition.verbatim import restored
from hearwhy.recognition.word_list import listed_words
from hearwhy.results.records import rounded


@dataclass(frozen=True, eq=False)
class Transcriber:
    """`adaptation` is by speaker, and the one under "" is for recordings that name none."""

    recogniser: Recogniser
    words: Sequence[str] = ()
    adaptation: Mapping[str, SpeakerAdaptation] = field(default_factory=dict)
    enhance: bool = False
    time_limit_s: float = TIME_LIMIT_S

    def transcribe(
        self, recordings: Sequence[Recording], sounds: Iterable[OwnSound | UnusableAudio] | None = None
    ) -> list[Transcript]:
        """`sounds` are the recordings at 16 kHz, if they have been read already."""
        ends: dict[int, float | UnusableAudio] = {}
        problems: dict[int, tuple[str, ...]] = defaultdict(tuple)
        turns: dict[int, Sequence[Span]] = defaultdict(tuple)

        def pieces() -> Iterator[tuple[int, Piece]]:
            for row, sound in enumerate(map(sound_or_error, recordings) if sounds is None else sounds):
                if isinstance(sound, UnusableAudio):
                    ends[row] = sound
                    continue
                ends[row] = sound.audio.end
                turns[row] = sound.excluded.spans
                with suppress(NoSpeech):
                    problems[row] = clip_of(sound).quality.problems
                for piece in self.pieces(sound):
                    yield row, piece

        by_row = defaultdict(list)
        free = defaultdict(list)
        names = [accepted_answers(each) if _is_naming(each) else [] for each in recordings]
        for row, heard in recognise_tries(self.recogniser, pieces(), names):
            understood = self._understood(recordings[row], heard)
            by_row[row].append(understood)
            is_answer = understood.attempt is not None and bool(heard.words)  # its rivals were weighed already
            if self.recogniser.tidies and understood.listed is None and not is_answer:
                free[row].append(understood)
        for own in (*by_row.values(), *free.values()):
            own.sort(key=lambda piece: piece.audio.offset)
        self._restore(free.values())
        self._reread_restarts(free.values())
        transcripts = [
            _transcript(recording, by_row[row], ends[row], turns[row], self.time_limit_s)
            for row, recording in enumerate(recordings)
        ]
        return [each.model_copy(update={"quality": problems[row]}) for row, each in enumerate(transcripts)]

    def pieces(self, sound: OwnSound) -> Iterator[Piece]:
        """The person's own, on the file's clock. Silence, hiss and tones never reach the recogniser, which would
        find words in them."""
        recording = sound.recording
        own = sound.excluded.silenced(enhanced(sound.audio) if self.enhance else sound.audio)
        for span in Activity.of(own).pieces():
            audio = own.crop(span.start, span.end)
            if _may_be_speech(audio) or _may_be_speech(speech_only(audio)):
                yield Piece(audio, dialect_of(recording), literal="target" in recording.columns)

    def _restore(self, recordings: Iterable[Sequence[_Understood]]) -> None:
        doubts = []
        for pieces in recordings:
            level = speaking_level([piece.audio for piece in pieces if piece.words])
            for piece in pieces:
                doubts += [(piece, run) for run in doubtful_bits(piece.audio, piece.words, piece.language, level)]
        bits = [Piece(bit.audio, piece.language, literal=True) for piece, run in doubts for bit in run]
        in_order = words_in_order(self.recogniser, bits)
        for piece, run in doubts:
            piece.words[:] = restored(piece.words, run, list(islice(in_order, len(run))), piece.language)

    def _reread_restarts(self, recordings: Iterable[Sequence[_Understood]]) -> None:
        restarts = [each for pieces in recordings for each in _restarts_in(pieces)]
        again = (Piece(each.audio, piece.language, literal=True) for piece, each in restarts)
        for at, heard in recognise_all(self.recogniser, enumerate(again)):
            piece, restart = restarts[at]
            first = piece.words.index(restart.words[0])
            piece.words[first : first + len(restart.words)] = restart.reread(heard)

    def _understood(self, recording: Recording, heard: Heard) -> _Understood:
        adaptation = self.adaptation.get(recording.speaker)
        accepted = accepted_answers(recording)
        entries = self.words
        if adaptation and not entries:
            entries = adaptation.words
        chosen = None
        none = 0.0
        if entries and not accepted:
            chosen, none = listed_words(heard, entries, adaptation)
        tried = None
        if _is_naming(recording):
            heard.words = with_article_parted(heard, accepted)
            tried = attempt(heard, accepted, adaptation)
        return _Understood(heard.audio, heard.language, list(heard.words), chosen, none, tried)


@dataclass(frozen=True)
class _Understood:
    """One piece. `listed` is None without a word list, and `none` is the chance that it is none of its words."""

    audio: Audio
    language: str
    words: list[Word]
    listed: list[Word] | None
    none: float
    attempt: Attempt | None

    @property
    def chosen(self) -> list[Word]:
        return self.words if self.listed is None else self.listed


def _restarts_in(pieces: Sequence[_Understood]) -> list[tuple[_Understood, Restart]]:
    """Of one recording, each with its piece."""
    piece_of = {word: piece for piece in pieces for word in piece.words}
    restarts = possible_restarts([each.words for each in pieces], lambda word: piece_of[word].audio)
    return [(piece_of[each.words[0]], each) for each in restarts]


def _is_naming(recording: Recording) -> bool:
    return bool(accepted_answers(recording)) and not is_reading(recording)


def _may_be_speech(audio: Audio) -> bool:
    with suppress(NoSpeech):
        require_speech(audio)
        return True
    return False


def _transcript(
    recording: Recording,
    pieces: Sequence[_Understood],
    end: float | UnusableAudio,
    turns: Sequence[Span],
    limit_s: float,
) -> Transcript:
    """`turns` are the spans that were left out, as the clinician's are."""
    if isinstance(end, UnusableAudio):
        return Transcript(
            file=recording.file,
            speaker=recording.speaker,
            start=recording.start,
            end=recording.end,
            status="refused",
            reason=str(end),
        )
    spoken = [each for each in pieces if each.words or each.listed]
    utterances = [[_tidy(word) for word in each.chosen] for each in spoken if each.chosen]
    words = [word for own in utterances for word in own]
    if all(each.listed is None for each in spoken):
        utterances = utterances_of(words)
    language = max(spoken, key=lambda each: len(each.words)).language if spoken else ""
    free_reading = None
    if any(each.listed is not None for each in spoken):
        free_reading = " ".join(word.text for each in spoken for word in each.words)
    status: Literal["ok", "none-of-these", "no-speech"]
    if words:
        status = "ok"
        reason = ""
        confidence = rounded(np.mean([word.confidence for word in words]))
    elif spoken:
        status = "none-of-these"
        reason = "it is none of the listed words"
        confidence = rounded(min(each.none for each in spoken))
    else:
        status = "no-speech"
        reason = "no word was made out" if pieces else "nobody speaks"
        confidence = None
    return Transcript(
        file=recording.file,
        speaker=recording.speaker,
        start=recording.start,
        end=recording.end,
        text=" ".join(word.text for word in words),
        status=status,
        reason=reason,
        language=language_code(language),
        confidence=confidence,
        heard=free_reading,
        utterances=utterances,
        naming=_naming(recording, words, pieces, language, limit_s, turns),
        file_end=end,
    )


def _naming(
    recording: Recording,
    words: Sequence[Word],
    pieces: Sequence[_Understood],
    language: str,
    limit_s: float,
    turns: Sequence[Span],
) -> Naming | None:
    if not accepted_answers(recording):
        return None
    if is_reading(recording):
        return score_reading(recording, words, language)
    return score_naming(recording, words, [each.attempt for each in pieces if each.attempt], language, limit_s, turns)


def _tidy(word: Word) -> Word:
    return Word(word.text, round(float(word.start), 3), round(float(word.end), 3), rounded(word.confidence))
