"""One take of a visit, decoded once: its measures, its quality, and the sound for a page, a model or a recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass

from hearwhy.assessment.findings import Recorded
from hearwhy.core.audio import Array, Audio
from hearwhy.core.cape_v import are_cape_v, spelled_out
from hearwhy.core.errors import UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.core.stft import RATE
from hearwhy.data.languages import language_of
from hearwhy.data.own_sound import OwnSound, sound_or_error
from hearwhy.data.prepare import Clip, clip_of
from hearwhy.inference.measurement import Measurement, Request, measure_clip, unmeasured
from hearwhy.measures.norms import Band, Conditions, band_of
from hearwhy.results.records import rounded

SHOWN_S, SHOWN_MARGIN_S = 60.0, 0.3


@dataclass(frozen=True, eq=False)
class Playback:
    """What a page draws and plays of one measurement: its first minute at 16 kHz, and its pitch."""

    audio: Audio
    contour: Array | None
    is_excerpt: bool


@dataclass(frozen=True, eq=False)
class MeasuredTake:
    """`sound` is at 16 kHz, or the reason why the file cannot be read. `playbacks` has one for each measurement.

    A take that could not be measured has no `clip`.
    """

    recorded: Recorded
    sound: OwnSound | UnusableAudio
    clip: Clip | None = None
    playbacks: Sequence[Playback] = ()


def conditions_of(recording: Recording, task: str, band: Band | None) -> Conditions:
    """Only speech has a text that a measure depends on."""
    written = recording.columns.get("transcript") or recording.columns.get("target", "")
    text = spelled_out(written) if task == "speech" else ""
    language = language_of(recording) or ("en" if are_cape_v([text]) else "")
    return Conditions(task=task, text=text, language=language, band=band)


def examine(request: Request) -> MeasuredTake:
    recording = request.recording
    task = recording.task
    sound = sound_or_error(recording, rate=None) if request.sound is None else request.sound
    if isinstance(sound, UnusableAudio):
        return MeasuredTake(_unmeasured(recording, sound), sound)
    try:
        clip = clip_of(sound)
        taken = measure_clip(request, sound, clip)
    except UnusableAudio as error:
        return MeasuredTake(_unmeasured(recording, error, sound), sound.at(RATE))
    narrow = clip.sound or sound.at(RATE)
    quality = clip.quality
    recorded = Recorded(
        file=recording.file,
        conditions=conditions_of(recording, task, band_of(quality.bandwidth_hz, quality.source_rate)),
        sound=narrow.audio.content_key[:16],
        rate=quality.source_rate,
        seconds=rounded(quality.file_s),
        level_dbfs=rounded(quality.level_db),
        snr_db=None if quality.snr_db is None else rounded(quality.snr_db),
        problems=quality.problems,
        sounds_like=quality.sounds_like,
        put_back=recording.put_back,
        excluded=sound.excluded.spans,
        measurements=taken.measurements,
    )
    playbacks = [_playback(narrow.audio, *each) for each in zip(taken.measurements, taken.contours, strict=True)]
    return MeasuredTake(recorded, narrow, clip, playbacks)


def _unmeasured(recording: Recording, error: UnusableAudio, sound: OwnSound | None = None) -> Recorded:
    return Recorded(
        file=recording.file,
        conditions=conditions_of(recording, recording.task, None),
        reason=str(error),
        excluded=sound.excluded.spans if sound else (),
        measurements=[unmeasured(recording, error)],
    )


def _playback(audio: Audio, measurement: Measurement, contour: Array | None) -> Playback:
    """A DDK take is shown trial by trial, and any other whole, with what was left out of it."""
    start, end = audio.offset, audio.end
    if measurement.trial or audio.duration > SHOWN_S:
        start = (measurement.start or 0) - SHOWN_MARGIN_S
        end = (measurement.end or 0) + SHOWN_MARGIN_S
    return Playback(audio.crop(start, min(end, start + SHOWN_S)), contour, end > start + SHOWN_S)
