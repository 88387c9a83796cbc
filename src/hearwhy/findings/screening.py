"""The first look at each recording: can it be used, where is the speech, and how was it made?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from joblib import Parallel, cpu_count, delayed

from hearwhy.audio.activity import speech_only
from hearwhy.audio.decode import load
from hearwhy.audio.fingerprint import fingerprint
from hearwhy.audio.presence import require_speech
from hearwhy.audio.quality import Quality, check_quality
from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.core.stft import RATE

HELD_SAMPLES = 64_000_000  # about an hour; the rest of a corpus is read again when it is needed
MOST_THREADS = 4


@dataclass(frozen=True, eq=False)
class Clip:
    """A usable recording. `key` is a hash of its speech, which lies between `start` and `end`."""

    recording: Recording
    quality: Quality
    fingerprint: Array
    key: str
    start: float
    end: float
    held: Audio | None

    def audio(self) -> Audio:
        return load(self.recording, RATE)

    def speech(self) -> Audio:
        return self.held or self.audio().crop(self.start, self.end)


def screen(recording: Recording) -> Clip | UnusableAudio:
    try:
        audio = load(recording, RATE)
        speech = speech_only(audio)
        require_speech(speech)
    except UnusableAudio as error:
        return error.with_traceback(None)
    quality = check_quality(audio, speech)
    return Clip(recording, quality, fingerprint(audio), speech.content_key, speech.offset, speech.end, speech)


def screen_all(recordings: Iterable[Recording]) -> Iterator[Clip | UnusableAudio]:
    """In order."""
    parallel = Parallel(min(cpu_count(), MOST_THREADS), prefer="threads", return_as="generator")
    held = 0.0
    for result in parallel(map(delayed(screen), recordings)):
        if isinstance(result, Clip):
            held += result.quality.file_s * RATE
            result = result if held <= HELD_SAMPLES else replace(result, held=None)
        yield result
