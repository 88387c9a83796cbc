"""How many decisions change when the same recording is made a little differently."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import cycle

import numpy as np

from hearwhy.audio import augment
from hearwhy.audio.endpoints import speech_only
from hearwhy.audio.rooms import image_room, in_room
from hearwhy.core.audio import Array, Audio
from hearwhy.core.recording import Utterance
from hearwhy.data.prepare import Clip
from hearwhy.evaluation.intervals import Resampled
from hearwhy.model.model import Model
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.records import Estimate, Notice, Record, rounded
from hearwhy.training.metrics import resample_speakers
from hearwhy.training.splits import Splits

LONGEST_S = 10.0
FRAGILE_FROM = 0.2
TOGETHER = 2
ROOMS = 8


def _in_clinic_room(audio: Audio, random: np.random.Generator) -> Audio:
    return in_room(audio, _clinic_room(audio.rate, int(random.integers(ROOMS))))


@cache
def _clinic_room(rate: int, number: int) -> Array:
    return image_room(rate, np.random.default_rng(number), rt60_s=0.5, distance_m=0.6)


# None is made as the conditions that a model is taught to ignore are.
STRESSES: dict[str, tuple[str, augment.Augmentation]] = {
    "silence": ("a second of near-silence at each end", augment.add_silence),
    "gain": ("a gain of −20 dB", lambda audio, _: augment.change_gain(audio, gain_db=-20)),
    "noise": ("a rattling noise at 20 dB SNR", lambda audio, random: augment.add_rattle(audio, random, snr_db=20)),
    "reverberation": ("a room with 0.5 s of echo, at 0.6 m", _in_clinic_room),
    "telephone": ("the telephone band", lambda audio, _: augment.telephone_band(audio)),
    "coding": ("Opus at 16 kbit/s", lambda audio, _: augment.lossy_coding(audio, kbit_per_s=16, codec="opus")),
}


class Stress(Record, frozen=True):
    """`unnoticed` is the share that flipped without being called unfamiliar, and `while_ok` without any doubt."""

    name: str
    title: str
    recordings: int
    speakers: int
    flipped: Estimate
    unnoticed: float
    while_ok: float


def stress_parts(splits: Splits, rows: Array) -> list[Array]:
    """A few recordings at a time, all of one fold."""
    by_fold = (rows[splits.folds[rows] == fold] for fold in np.unique(splits.folds[rows]))
    return [part for own in by_fold for part in np.array_split(own, math.ceil(len(own) / TOGETHER))]


def stressed(model: Model, clips: Sequence[Clip], random: np.random.Generator) -> Array:
    """(flipped, unfamiliar, uncertain) by stress and recording, from a model that never heard these speakers."""
    originals = [_opening(clip) for clip in clips]
    changed = [augmentation(audio, random) for _, augmentation in STRESSES.values() for audio in originals]
    recordings = cycle(clip.recording for clip in clips)
    utterances = map(Utterance, map(speech_only, originals + changed), recordings, strict=False)
    decisions = model.predict(utterances)
    shape = (len(STRESSES) + 1, len(originals))  # the originals come first
    predicted = decisions.predicted.reshape(shape)
    unfamiliar = decisions.unfamiliar.reshape(shape)
    # A number has flipped when it moves by more than half the margin of its interval.
    flipped = np.abs(predicted[1:] - predicted[0]) > (model.card.limits.margin or 0) / 2
    return np.stack([flipped, unfamiliar[1:], decisions.uncertain.reshape(shape)[1:]])


def summarise_stress(splits: Splits, rows: Array, by_part: Sequence[Array]) -> list[Stress]:
    speakers = splits.groups[rows]
    counts = resample_speakers(speakers, splits.seed)
    by_stress = np.concatenate(by_part, axis=2).swapaxes(0, 1)
    return [
        Stress(
            name=name,
            title=title,
            recordings=len(rows),
            speakers=splits.speakers_in(rows),
            flipped=Resampled.mean(counts, flipped, speakers).estimate,
            unnoticed=rounded(np.mean(flipped & ~unfamiliar)),
            while_ok=rounded(np.mean(flipped & ~unfamiliar & ~uncertain)),
        )
        for (name, (title, _)), (flipped, unfamiliar, uncertain) in zip(STRESSES.items(), by_stress, strict=True)
    ]


def stress_notices(stresses: Sequence[Stress]) -> list[Notice]:
    of_groups = [each for each in stresses if each.speakers >= SMALLEST_GROUP]
    fragile = [f"{each.title} ({each.flipped.value:.0%})" for each in of_groups if each.flipped.value >= FRAGILE_FROM]
    message = f"Many decisions flip under {', '.join(fragile)}. Use the model only on recordings made like the study's."
    return [Notice(code="fragile", message=message)] if fragile else []


def _opening(clip: Clip) -> Audio:
    return clip.audio().crop(clip.start - 1, clip.start + LONGEST_S)
