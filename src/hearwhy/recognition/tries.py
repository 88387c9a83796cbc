"""Parting a naming answer between its tries at the target. Heard as one, "bolcano, volcano" is mended to the target."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from hearwhy.audio.voice_activity import WITHIN_WORD_S, Activity
from hearwhy.recognition.recogniser import Heard, Piece
from hearwhy.recognition.sounds import find_sound

WHOLE_FROM = 0.75  # likeness in sound. Half a word that was said haltingly stays under it
TRY_FROM = 0.4
MOST_PHRASES = 8  # more are talk, and no run of tries


def phrases_of(piece: Piece) -> list[Piece]:
    """Its parts between silences, each of which may be a try. Empty if there is nothing to part."""
    neighbours = pairwise(Activity.of(piece.audio).stretches())
    cuts = [(one.end + other.start) / 2 for one, other in neighbours if other.start - one.end >= WITHIN_WORD_S]
    return _parted(piece, cuts) if 0 < len(cuts) < MOST_PHRASES else []


def likeness_to(accepted: Sequence[str], heard: Heard) -> float:
    words = [each.text for each in heard.words]
    return max(find_sound(words, each, heard.language).similarity for each in accepted)


def tries_apart(piece: Piece, phrases: Sequence[Piece], likeness: Sequence[float]) -> list[Piece]:
    """Cut right after each try but the last, so that a "not a" or an "I mean" stays with the word that follows it."""
    if max(likeness, default=0) < WHOLE_FROM:
        return [piece]
    ends = [phrase.audio.end for phrase, own in zip(phrases, likeness, strict=True) if own >= TRY_FROM]
    return _parted(piece, ends[:-1])


def _parted(piece: Piece, cuts: Sequence[float]) -> list[Piece]:
    audio = piece.audio
    return [replace(piece, audio=audio.crop(*span)) for span in pairwise([audio.offset, *cuts, audio.end])]
