"""Words compared by how they sound, so that "know" is "no" and "2" is "two"."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from hearwhy.align.espeak import UnknownLanguage, say
from hearwhy.core.words import plain_words

Phones = tuple[str, ...]
VOWELS = frozenset("aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻ")  # noqa: RUF001
ALIKE_FROM = 0.5  # the likeness of two hearings of the same words


@lru_cache(maxsize=65_536)
def phones_of(text: str, language: str) -> Phones:
    """eSpeak's standard pronunciation, or the letters in a language that it lacks."""
    try:
        return tuple(phone.label for word in plain_words(text) for phone in say(word, language).phones)
    except UnknownLanguage:
        return tuple("".join(plain_words(text)))


def syllables_of(text: str, language: str) -> int:
    return sum(phone[0] in VOWELS for phone in phones_of(text, language) if phone)


def likeness(one: str, other: str, language: str) -> float:
    """From 0 to 1, which is the same sound."""
    return Levenshtein.normalized_similarity(phones_of(one, language), phones_of(other, language))


class SoundMatch(NamedTuple):
    """The words from `first` up to `last`. A `similarity` of 1 is the same sound."""

    first: int
    last: int
    similarity: float


def find_sound(words: Sequence[str], wanted: str, language: str) -> SoundMatch:
    """The run of words that sounds most like the wanted text."""
    longest = len(plain_words(wanted)) + 1
    matches = []
    for first in range(len(words)):
        for last in range(first + 1, min(first + longest, len(words)) + 1):
            run = " ".join(words[first:last])
            matches.append(SoundMatch(first, last, likeness(run, wanted, language)))
    return max(matches, key=lambda match: match.similarity, default=SoundMatch(0, 0, 0.0))


def phone_changes(wanted: str, said: str, language: str) -> list[str]:
    """Such as `k→t`, with `∅` for a phone that was left out or put in."""
    wanted_phones = phones_of(wanted, language)
    said_phones = phones_of(said, language)
    changes = []
    for kind, old, new in Levenshtein.editops(wanted_phones, said_phones):
        before = "∅" if kind == "insert" else wanted_phones[old]
        after = "∅" if kind == "delete" else said_phones[new]
        changes.append(f"{before}→{after}")
    return changes
