"""All the measures of one take, for its task."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hearwhy.audio.pauses import find_pauses
from hearwhy.audio.splice import Splice
from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import listed
from hearwhy.core.tasks import DDK_TRIALS, TASKS, known_task
from hearwhy.core.tier import Correction, Span, Tier
from hearwhy.measures import cry, ddk, voice
from hearwhy.measures.avqi import add_avqi
from hearwhy.measures.catalogue import MEASURES, METHOD, measures_of
from hearwhy.measures.intrusions import find_intrusions, without_intrusions
from hearwhy.measures.parts import joined, parts_of
from hearwhy.measures.pitch import GLIDING, HELD, SPOKEN, own_pitch, praat_pitch
from hearwhy.measures.praat import Sound
from hearwhy.measures.readings import Readings
from hearwhy.measures.syllables import find_syllables
from hearwhy.measures.timing import add_timing
from hearwhy.measures.tremor import add_tremor

Segmenter = Callable[[Audio], Tier]
DDK_PITCH_RANGE_ST = 9
REACHES = {"vowel": HELD, "soft": HELD, "loud": HELD, "glide": GLIDING}


@dataclass(frozen=True, eq=False)
class MeasureInput:
    """Speech without the silence around it or the file's `excluded` spans, and what is known beside.

    `marked` are a TextGrid's tiers: its `syllables` and `trials` stand in for those that would be found. `trials`
    names a DDK take's trials in order, and `corrections` change its syllables.
    `vowel` is the same person's /a/ for the AVQI, or else why theirs cannot be used. The AVQI finds the speech in its
    own way, in the `untrimmed` sound. `method` is an earlier one only for a model that was trained with that.
    `calibration_db` is the sound pressure level of full scale.
    """

    speech: Audio
    task: str
    excluded: tuple[Span, ...] = ()
    trials: Sequence[str] = ()
    marked: Mapping[str, Tier] = field(default_factory=dict)
    corrections: Sequence[Correction] = ()
    vowel: Audio | str | None = None
    untrimmed: Audio | None = None
    method: int = METHOD
    calibration_db: float | None = None
    intelligibility: float | None = None
    thresholds: ddk.Thresholds = field(default_factory=ddk.Thresholds)

    @property
    def splice(self) -> Splice:
        """Between the speech's clock and the file's, which agree at its start."""
        return Splice(self.excluded).within(self.speech.offset, math.inf)


@dataclass(frozen=True, eq=False)
class Measured:
    """A recording, or a DDK trial. `segments` are its syllables or expirations, and `note` a doubt about it all.

    `contour` is its pitch: a row of the file's seconds, and one of hertz that is 0 where there is no voice.
    """

    task: str
    start: float
    end: float
    readings: Readings
    segments: Tier | None = None
    f0_floor_hz: float | None = None
    note: str = ""
    contour: Array | None = None
    is_corrected: bool = False


def measure_take(take: MeasureInput, *, segmenter: Segmenter = find_syllables) -> list[Measured]:
    """Times are the file's."""
    family = TASKS[take.task]
    names = _from_sound_alone(take.task)
    if take.speech.duration < voice.SHORTEST_S:
        too_short = Measured(take.task, take.speech.offset, take.speech.end, Readings())
        too_short.readings.lack(names, voice.TOO_SHORT)
        return [_in_file(too_short, take.splice)]
    if family == "ddk":
        results = _trials(take, segmenter)
    elif family == "cry":
        results = [_in_file(_cry(take), take.splice)]
    else:
        results = [_in_file(_voice(take), take.splice)]
    for readings in (result.readings for result in results):
        if take.intelligibility is not None:
            readings.add({"intelligibility": take.intelligibility})
        readings.values = {name: readings.values[name] for name in measures_of(take.task) if name in readings.values}
        readings.missing = {name: why for name, why in readings.missing.items() if name in measures_of(take.task)}
        readings.lack(names, voice.UNVOICED)
    return results


def _from_sound_alone(task: str) -> list[str]:
    """The task's measures that need no column of a manifest."""
    return [name for name in measures_of(task) if not MEASURES[name].needs]


def _in_file(result: Measured, splice: Splice) -> Measured:
    """From the clock of the joined speech."""
    if not splice:
        return result
    whole = splice.span_in_file(Span(result.start, result.end))
    segments = result.segments and Tier(result.segments.name, tuple(map(splice.span_in_file, result.segments.spans)))
    contour = None if result.contour is None else _contour_in_file(result.contour, splice)
    return replace(result, start=whole.start, end=whole.end, segments=segments, contour=contour)


def _contour_in_file(contour: Array, splice: Splice) -> Array:
    return np.stack([splice.in_file(contour[0]), contour[1]])


def _voice(take: MeasureInput) -> Measured:
    speech = take.speech
    parts = [_phonation(each, take) for each in parts_of(speech)]
    readings, floors, contours = zip(*parts, strict=True)
    whole = readings[0]
    if len(parts) > 1:
        whole = joined([(own, contour[1]) for own, _, contour in parts])
    if TASKS[take.task] == "speech":
        add_timing(whole, speech, take.method)
        if "f0_mean_hz" not in whole.values:  # syllables are found by their voice
            whole.withhold(("speech_rate_per_s", "articulation_rate_per_s"), voice.UNVOICED)
        add_avqi(whole, take.untrimmed or speech, take.vowel)
    return Measured(take.task, speech.offset, speech.end, whole, f0_floor_hz=min(floors), contour=np.hstack(contours))


def _phonation(speech: Audio, take: MeasureInput) -> tuple[Readings, float, Array]:
    """With the pitch's floor and its contour."""
    sound = Sound(speech)
    readings = Readings()
    prominence = voice.prominence_of(sound)
    pitch = praat_pitch(sound, prominence)
    pauses = Splice()
    if take.method > 1:
        pitch = own_pitch(sound, pitch, REACHES.get(take.task, SPOKEN))
        pauses = find_pauses(speech, is_held=TASKS[take.task] == "vowel")
    readings.add({"duration_s": speech.duration})
    voice.add_cpps(readings, prominence, pauses)
    voice.add_spectrum(readings, sound)
    if voice.is_voiced(pitch, voice.add_levels(readings, sound, take.calibration_db)):
        unpitched = set(readings.values)
        regular = pitch.regular[pitch.regular > 0]
        voice.add_pitch(readings, regular)
        voice.add_range(readings, regular)
        voice.add_quality(readings, sound, pitch)
        voice.add_periodicity(readings, pitch)
        if TASKS[take.task] == "vowel":
            add_tremor(readings, pitch)
        if voice.is_aphonic(readings):
            readings.withhold(tuple(name for name in readings.values if name not in unpitched), voice.UNVOICED)
    return readings, pitch.floor, pitch.contour(speech)


def _cry(take: MeasureInput) -> Measured:
    speech = take.speech
    readings = Readings()
    pitch = cry.cry_pitch(speech)
    expirations = cry.find_expirations(speech, pitch)
    readings.add({"duration_s": speech.duration})
    voice.add_levels(readings, Sound(speech), take.calibration_db)
    if expirations.spans:
        voice.add_pitch(readings, cry.add_cry(readings, speech, pitch, expirations))
    readings.lack(_from_sound_alone("cry"), "no voiced cry was found")
    return Measured(
        take.task, speech.offset, speech.end, readings, expirations, pitch.floor, contour=pitch.contour(speech)
    )


def _trials(take: MeasureInput, segmenter: Segmenter) -> list[Measured]:
    """On the file's clock, since a train keeps its beat through a span that is left out."""
    audio = take.splice.reopened(take.speech)
    intrusions: list[Span] = []
    if "syllables" in take.marked:
        marked_spans = take.marked["syllables"].between(audio.offset, audio.end).spans
        syllables = [each for each in marked_spans if not take.splice.holds(np.array(each.middle))]
    else:
        syllables, intrusions = _found_syllables(take, audio, segmenter)
    one_task = take.task != "ddk" and not take.trials
    trials = ddk.split_trials(syllables, take.splice, one_task=one_task, expected=len(take.trials))
    names: Sequence[str] = ["ddk" if take.trials else take.task] * len(trials)
    if "syllables" in take.marked and (marked := take.marked.get("trials")) and marked.spans:
        trials = ddk.marked_trials(syllables, marked.spans)
        names = [task if (task := known_task(s.label)) in DDK_TRIALS else names[0] for s in marked.spans]
    uncorrected = trials
    if take.corrections:
        # A syllable may have been added in the silence around the speech.
        take = replace(take, speech=take.untrimmed or take.speech)
        audio = take.splice.reopened(take.speech)
        trials = _corrected(take, audio, trials)
    notes = []
    if len(take.trials) == len(trials):
        names = take.trials
    elif take.trials:
        notes.append(f"{len(take.trials)} trials were named but {len(trials)} found, so the names were not used")
    results = []
    for at, (name, trial) in enumerate(zip(names, trials, strict=True)):
        own = [each for each in intrusions if ddk.nearest_trial(each, trials) == at]
        result = _trial(take, audio, name, trial, "; ".join([*notes, *_uncounted(own)]))
        results.append(replace(result, is_corrected=trial != uncorrected[at]))
    return results


def _corrected(take: MeasureInput, audio: Audio, trials: list[list[Span]]) -> list[list[Span]]:
    """The trials stay those that were found, whatever gap a correction makes."""
    syllables = [each for trial in trials for each in trial]
    for correction in take.corrections:
        syllables = correction.applied(syllables)
    within = Tier("syllables", tuple(syllables)).between(audio.offset, audio.end).spans
    own = [each for each in within if not take.splice.holds(np.array(each.middle))]
    extents = [Span(trial[0].start, trial[-1].end) if trial else Span(0, 0) for trial in trials]
    return ddk.marked_trials(own, extents)


def _found_syllables(take: MeasureInput, audio: Audio, segmenter: Segmenter) -> tuple[list[Span], list[Span]]:
    """With the intrusions. Within a trial, those remain the person's own pauses."""

    def whole_syllables(sound: Audio) -> list[Span]:
        shortest = take.thresholds.shortest_syllable_s
        return ddk.clear_of(
            [each for each in segmenter(sound).spans if each.end - each.start >= shortest], take.excluded
        )

    syllables = whole_syllables(audio)
    intrusions = find_intrusions(audio, syllables)
    if not intrusions:
        return syllables, []
    # Syllables are judged by each other, so they are found again without the talk.
    return whole_syllables(without_intrusions(audio, syllables, intrusions)), intrusions


def _uncounted(intrusions: Sequence[Span]) -> list[str]:
    if not intrusions:
        return []
    places = listed(f"{each.start:.1f} to {each.end:.1f} s" for each in intrusions)
    return [f"the sound at {places} is unlike the syllables, as talk or a breath is, and was not counted"]


def _trial(take: MeasureInput, whole: Audio, name: str, syllables: list[Span], note: str) -> Measured:
    readings = Readings()
    tier = Tier("syllables", tuple(syllables))
    audio = whole.crop(syllables[0].start, syllables[-1].end) if syllables else whole
    splice = take.splice.within(audio.offset, audio.end)
    if not ddk.can_be_timed(syllables, splice) or audio.duration < voice.SHORTEST_S:
        readings.lack(_from_sound_alone("ddk"), f"fewer than {ddk.FEWEST_SYLLABLES} syllables were found")
        return Measured(name, audio.offset, audio.end, readings, tier, note=note)
    ddk.add_ddk(readings, audio, syllables, splice, take.thresholds)
    own = splice.joined(audio)
    sound = Sound(own)
    pitch = praat_pitch(sound, voice.prominence_of(sound))
    if voice.is_voiced(pitch, voice.add_levels(readings, sound, take.calibration_db)):
        # Praat finds a pitch in some bursts, far from any that a train of like syllables has.
        semitones = 12 * np.log2(pitch.voiced / np.quantile(pitch.voiced, 0.5, method="lower"))
        voice.add_pitch(readings, pitch.voiced[np.abs(semitones) <= DDK_PITCH_RANGE_ST])
    contour = _contour_in_file(pitch.contour(own), splice)
    return Measured(name, syllables[0].start, syllables[-1].end, readings, tier, pitch.floor, note, contour)
