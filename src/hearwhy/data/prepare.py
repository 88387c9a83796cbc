"""The one way from a recording to a clip: decode it, take out what is excluded, find the speech, and judge it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from hearwhy.audio.fingerprint import fingerprint
from hearwhy.audio.quality.check import Quality, check_quality
from hearwhy.audio.quality.presence import require_speech
from hearwhy.audio.splice import Splice
from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import UnusableAudio
from hearwhy.core.recording import Recording, Utterance
from hearwhy.core.stft import RATE
from hearwhy.core.tier import Span
from hearwhy.data.own_sound import OwnSound, read_sound
from hearwhy.parallel.workers import in_processes

HELD_SAMPLES = 64_000_000  # about an hour; the rest of a corpus is read again when it is needed
PREPARING_S = 0.005  # for a recording of a few seconds


@dataclass(frozen=True, eq=False)
class Clip:
    """A usable recording. Its speech lies between `start` and `end` in the file, less the `excluded` spans.

    `key` is a hash of that speech. `held` is the speech and `sound` the whole recording, where they are kept in memory.
    """

    recording: Recording
    quality: Quality
    fingerprint: Array
    key: str
    start: float
    end: float
    excluded: tuple[Span, ...]
    held: Audio | None
    sound: OwnSound | None

    @property
    def splice(self) -> Splice:
        """Between the speech's clock and the file's."""
        return Splice(self.excluded).within(self.start, self.end)

    def audio(self) -> Audio:
        """The speech at 16 kHz, with the silence around it."""
        sound = self.sound.at(RATE) if self.sound else read_sound(self.recording, RATE)
        return self.splice.joined(sound.splice.around(sound.audio, self.start, self.end))

    def speech(self) -> Audio:
        return self.held or self.speech_in(self.audio())

    def speech_in(self, audio: Audio) -> Audio:
        """The same stretch of a changed `audio()`."""
        return audio.crop(self.start, self.start + self.quality.speech_s)

    def untrimmed(self) -> Clip:
        audio = self.audio()
        whole = self.splice.span_in_file(Span(audio.offset, audio.end))
        return replace(self, start=whole.start, end=whole.end, held=audio)

    def utterance(self) -> Utterance:
        return Utterance(self.speech(), self.recording, self.excluded)


def prepare(recording: Recording) -> Clip | UnusableAudio:
    """For a model, which needs only the speech. A command that needs more calls the two halves itself."""
    try:
        return replace(clip_of(read_sound(recording, RATE)), sound=None)
    except UnusableAudio as error:
        return error.with_traceback(None)


def clip_of(sound: OwnSound) -> Clip:
    """The second half of `prepare`. Raises NoSpeech."""
    narrow = sound.at(RATE)
    span = narrow.speech_span()
    inner = sound.splice.within(span.start, span.end)
    speech = inner.joined(narrow.audio.crop(span.start, span.end))
    require_speech(speech)
    quality = check_quality(
        sound.splice.joined(narrow.audio),
        speech,
        sound.recording.task or None,
        file_s=narrow.audio.duration,
        clipped_s=sound.clipped_s(span),
        is_incomplete=sound.is_incomplete,
    )
    return Clip(
        recording=sound.recording,
        quality=quality,
        fingerprint=fingerprint(narrow.audio),
        key=speech.content_key,
        start=span.start,
        end=span.end,
        excluded=sound.splice.spans,
        held=speech,
        sound=narrow,
    )


def prepare_all(recordings: Sequence[Recording], *, busy_s: float = 0.0) -> Iterator[Clip | UnusableAudio]:
    """In order. A large corpus is read in the background from this call on, while the caller is busy."""
    return _within_memory(in_processes(prepare, recordings, work_s=PREPARING_S * len(recordings), busy_s=busy_s))


def _within_memory(results: Iterable[Clip | UnusableAudio]) -> Iterator[Clip | UnusableAudio]:
    held = 0.0
    for result in results:
        if isinstance(result, Clip):
            held += result.quality.file_s * RATE
            result = result if held <= HELD_SAMPLES else replace(result, held=None)
        yield result
