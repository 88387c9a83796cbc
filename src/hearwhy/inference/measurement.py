"""One recording's clinical measures, as rows of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from hearwhy.audio.quality.check import UNFIT
from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import UnusableAudio, listed
from hearwhy.core.recording import Recording, Utterance
from hearwhy.core.tier import Span, Tier
from hearwhy.data.own_sound import OwnSound, read_sound, sound_or_error
from hearwhy.data.prepare import Clip, clip_of
from hearwhy.data.textgrid import UnusableTextGrid
from hearwhy.measures.avqi import chosen_vowel
from hearwhy.measures.catalogue import METHOD
from hearwhy.measures.ddk import Thresholds
from hearwhy.measures.syllables import find_syllables
from hearwhy.measures.take import Measured, MeasureInput, Segmenter, measure_take
from hearwhy.model.measuring import measure_input
from hearwhy.results.records import Record

Rater = Callable[[Audio], float | None]
Source = Literal["signal", "lstm", "textgrid", "corrected"]
FADE_S = 0.2
DIGITS, TIME_DIGITS = 4, 6  # times are exact to the sample


class Measurement(Record, frozen=True):
    """A recording, or one DDK trial of it. `missing` gives the reason for each measure that is not in `values`.

    `start` and `end` are the measured span in the file. `segments` are its syllables or a cry's expirations.
    `method` is the revision of the measures by which it was taken. A discourse has its `utterances` in CHAT.
    """

    file: str
    speaker: str = ""
    task: str
    trial: int | None = None
    start: float | None = None
    end: float | None = None
    values: dict[str, float] = Field(default_factory=dict)
    missing: dict[str, str] = Field(default_factory=dict)
    reason: str = ""
    note: str = ""
    quality: tuple[str, ...] = ()
    quality_note: str = ""
    f0_floor_hz: float | None = None
    segments: tuple[Span, ...] = Field(default=(), repr=False)
    segmenter: Source | None = None
    textgrid: str | None = None
    method: int = 1
    transcript_from: str = ""
    utterances: tuple[str, ...] = Field(default=(), repr=False)


@dataclass(frozen=True, eq=False)
class Request:
    """`vowel` is the same person's /a/, as the recordings to choose it from or as `vowel_for_avqi` gave it.

    `textgrid` names where the syllables of a sound are kept, if anywhere.
    """

    recording: Recording
    vowel: tuple[Recording, ...] | Audio | str | None = None
    thresholds: Thresholds = field(default_factory=Thresholds)
    textgrid: Callable[[Recording, Audio], tuple[Path, bool]] | None = None
    with_pitch: bool = False
    sound: OwnSound | UnusableAudio | None = None  # if it has been decoded already


@dataclass(frozen=True, eq=False)
class Measurements:
    """`tiers` are to be written to `textgrid`, unless they came from a TextGrid."""

    measurements: list[Measurement]
    tiers: tuple[Tier, ...] = ()
    textgrid: Path | None = None
    end: float = 0.0
    contours: Sequence[Array | None] = ()


def measure_recording(
    request: Request, *, segmenter: Segmenter | None = None, rater: Rater | None = None
) -> Measurements:
    try:
        sound = read_sound(request.recording)
        return measure_clip(request, sound, clip_of(sound), segmenter=segmenter, rater=rater)
    except UnusableAudio as error:
        return Measurements([unmeasured(request.recording, error)])


def unmeasured(recording: Recording, error: UnusableAudio) -> Measurement:
    return Measurement(
        file=recording.file,
        speaker=recording.speaker,
        task=recording.task or "speech",
        start=recording.start,
        end=recording.end,
        reason=str(error),
    )


def measure_clip(
    request: Request, sound: OwnSound, clip: Clip, *, segmenter: Segmenter | None = None, rater: Rater | None = None
) -> Measurements:
    """`sound` is at the file's own rate. Raises UnusableTextGrid."""
    path, is_corrected = request.textgrid(sound.recording, sound.audio) if request.textgrid else (None, False)
    take = measure_input(_own_speech(sound), "speech", path if is_corrected else None)
    if take.marked:
        take = _as_marked(take, sound)
    vowel = request.vowel
    if isinstance(vowel, tuple):
        vowel = chosen_vowel([vowel_for_avqi(sound_or_error(each, rate=None)) for each in vowel])
    take = replace(take, thresholds=request.thresholds, vowel=vowel)
    if isinstance(take.vowel, Audio) or take.corrections:
        take = replace(take, untrimmed=sound.splice.joined(sound.audio))
    results = measure_take(take, segmenter=segmenter or find_syllables)
    if sound.talk:
        places = listed(f"{each.start:.1f} to {each.end:.1f} s" for each in sound.talk)
        results = [replace(each, note=f"the sound at {places} is talk, and was left out") for each in results]
    if rater and take.intelligibility is None and take.task != "cry":
        for result in results:
            _rate(result, take, rater)
    source: Source = "textgrid" if take.marked else "lstm" if segmenter else "signal"
    tiers = () if take.marked else _tiers(results)
    rows = [_row(each, clip, number, source) for number, each in enumerate(results, start=1)]
    contours = [each.contour for each in results] if request.with_pitch else []
    return Measurements(rows, tiers, path if tiers or is_corrected else None, sound.audio.end, contours)


def vowel_for_avqi(sound: OwnSound | UnusableAudio) -> Audio | str:
    """The person's own part of it, or else why it cannot be used."""
    try:
        if isinstance(sound, UnusableAudio):
            raise sound
        clip = clip_of(sound)
    except UnusableAudio as error:
        return f"the held /a/ that goes with it cannot be used: {error}"
    problems = [name for name in clip.quality.problems if name in UNFIT]
    if problems and not sound.recording.put_back:
        return f"the held /a/ that goes with it is unfit ({listed(problems)})"
    # A file that was cut around its vowel is taken whole, as the AVQI's script takes it.
    vowel = _own_speech(sound).speech
    is_cut = not sound.splice and max(vowel.offset - sound.audio.offset, sound.audio.end - vowel.end) <= FADE_S
    return sound.audio if is_cut else vowel


def _own_speech(sound: OwnSound) -> Utterance:
    """Its edges are found at the file's own rate, where a high fricative shows."""
    span = sound.speech_span()
    splice = sound.splice.within(span.start, span.end)
    return Utterance(splice.joined(sound.audio.crop(span.start, span.end)), sound.recording, sound.splice.spans)


def _as_marked(take: MeasureInput, sound: OwnSound) -> MeasureInput:
    """A marked syllable counts however faint it is, so the silence around the speech stays."""
    if any(span.middle > sound.audio.end for span in take.marked["syllables"].spans):
        raise UnusableTextGrid(f"its TextGrid marks syllables after the sound's end, at {sound.audio.end:.2f} s")
    return replace(take, speech=sound.splice.joined(sound.audio))


def _rate(result: Measured, take: MeasureInput, rater: Rater) -> None:
    if result.readings.values:
        start, end = take.splice.in_joined(np.array([result.start, result.end]))
        rating = rater(take.speech.crop(start, end))
        result.readings.add({} if rating is None else {"intelligibility": rating})
        result.readings.lack(["intelligibility"], "it is unlike the recordings that the rater was trained on")


def _row(result: Measured, clip: Clip, number: int, source: Source) -> Measurement:
    is_trial = result.segments is not None and result.segments.name == "syllables"
    if result.is_corrected:
        source = "corrected"
    return Measurement(
        file=clip.recording.file,
        speaker=clip.recording.speaker,
        task=result.task,
        trial=number if is_trial else None,
        start=round(result.start, TIME_DIGITS),
        end=round(result.end, TIME_DIGITS),
        values={name: round(value, DIGITS) for name, value in result.readings.values.items()},
        missing=result.readings.missing,
        reason="; ".join(filter(None, [result.note, result.readings.reason()])),
        note=result.note,
        quality=clip.quality.problems,
        quality_note=clip.quality.note,
        f0_floor_hz=result.f0_floor_hz,
        segments=result.segments.spans if result.segments else (),
        segmenter=source if is_trial else None,
        method=METHOD,
    )


def _tiers(results: list[Measured]) -> tuple[Tier, ...]:
    segments = [each.segments for each in results if each.segments]
    if not segments or segments[0].name != "syllables":
        return tuple(segments)
    trials = Tier("trials", tuple(Span(each.start, each.end, each.task) for each in results))
    syllables = (Span(s.start, s.end, str(n)) for tier in segments for n, s in enumerate(tier.spans, start=1))
    return trials, Tier("syllables", tuple(syllables))
