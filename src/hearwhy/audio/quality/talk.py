"""Talk before or after a held vowel, which nobody marked. The pieces of a broken vowel are alike, and talk is not."""

import numpy as np

from hearwhy.audio.endpoints import runs
from hearwhy.audio.quality.task_fit import MODULATED_FROM_DB, Pattern, band_frames, spectral_shapes
from hearwhy.audio.voice_activity import STEP_S, Activity
from hearwhy.core.audio import Array, Audio, decibels
from hearwhy.core.tier import Span

PAUSE_S = 0.2
SHORTEST_PIECE_S = 0.1
LOUD_WITHIN_DB = 12.0
UNLIKE_FROM_DB, UNLIKE_OVER_OWN = 4.5, 1.6
FEWEST_HUMPS = 2
SHORTEST_TALK_S = 0.3
VARIED_FROM_DB, VARIED_BY_S = 4.3, 1.5  # so much the sounds of talk differ, once it has lasted so long


def talk_around_vowel(audio: Audio) -> list[Span]:
    """Each reaches from one end of the sound to the middle of the pause that parts it from the vowel."""
    pieces = _pieces(audio)
    held = [each for each in pieces if Pattern.of(each).is_held] if len(pieces) > 1 else []
    if not held:
        return []
    own = _loud_shapes(max(held, key=lambda each: each.duration))
    vowel = own.mean(axis=0)
    bound = max(UNLIKE_FROM_DB, UNLIKE_OVER_OWN * _distance(own, vowel))
    first, last = np.flatnonzero([_distance(_loud_shapes(each), vowel) <= bound for each in pieces])[[0, -1]].tolist()
    talk = []
    if first and _is_talk(audio.crop(pieces[0].offset, pieces[first - 1].end)):
        talk.append(Span(audio.offset, (pieces[first - 1].end + pieces[first].offset) / 2))
    if last + 1 < len(pieces) and _is_talk(audio.crop(pieces[last + 1].offset, pieces[-1].end)):
        talk.append(Span((pieces[last].end + pieces[last + 1].offset) / 2, audio.end))
    return talk


def _pieces(audio: Audio) -> list[Audio]:
    sounds = audio.offset + (runs(Activity.of(audio).sounding) + 1) * STEP_S
    groups = np.split(sounds, np.flatnonzero(sounds[1:, 0] - sounds[:-1, 1] >= PAUSE_S) + 1)
    pieces = [audio.crop(group[0, 0], group[-1, 1]) for group in groups if len(group)]
    return [each for each in pieces if each.duration >= SHORTEST_PIECE_S]


def _loud_shapes(piece: Audio) -> Array:
    bands = band_frames(piece)
    levels = decibels(bands.sum(axis=1))
    return spectral_shapes(bands[levels > levels.max() - LOUD_WITHIN_DB])


def _distance(shapes: Array, vowel: Array) -> float:
    return float(np.median(np.sqrt(np.square(shapes - vowel).mean(axis=1))))


def _is_talk(audio: Audio) -> bool:
    """A breath has no syllables, and the sputters of a failing voice all have one sound."""
    pattern = Pattern.of(audio)
    if audio.duration < SHORTEST_TALK_S or pattern.modulation_db < MODULATED_FROM_DB or pattern.humps < FEWEST_HUMPS:
        return False
    shapes = np.vstack([_loud_shapes(each) for each in _pieces(audio) or [audio]])
    return audio.duration < VARIED_BY_S or _distance(shapes, shapes.mean(axis=0)) >= VARIED_FROM_DB
