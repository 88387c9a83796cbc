"""Hearing each try at a name on its own.

Heard as one, "bolcano, volcano" is mended to the target, and a word before a pause may be dropped.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

from rapidfuzz.distance import Levenshtein

from hearwhy.audio.voice_activity import Activity
from hearwhy.core.words import Word
from hearwhy.recognition.batches import recognise_all, words_in_order
from hearwhy.recognition.bits import doubtful_bits, speaking_level
from hearwhy.recognition.halting import halts_in, is_one_name, reopened
from hearwhy.recognition.recogniser import Heard, Piece, Recogniser
from hearwhy.recognition.sounds import Phones, find_sound, phones_of

WHOLE_FROM = 0.75  # likeness in sound. Half a word that was said haltingly stays under it
TRY_FROM = 0.4
CLEAR_FROM = 0.1  # the recogniser's confidence in a word on its own
MOST_PHRASES = 8  # more are talk, and no run of tries
TOGETHER = 16


def recognise_tries(
    recogniser: Recogniser, pieces: Iterable[tuple[int, Piece]], names: Sequence[Sequence[str]]
) -> Iterator[tuple[int, Heard]]:
    """`names` has each row's accepted answers, if it is of a naming task. One of its pieces may come in several."""
    waiting = []
    for row, heard in recognise_all(recogniser, pieces):
        if names[row] and recogniser.tidies and 0 < len(_silences(heard)) < MOST_PHRASES:
            waiting.append((row, heard))
        else:
            yield row, heard
        if len(waiting) == TOGETHER:
            yield from _heard_again(recogniser, waiting, names)
            waiting = []
    yield from _heard_again(recogniser, waiting, names)


def places_to_cut(
    whole: Sequence[Word],
    phrases: Sequence[Sequence[Word]],
    accepted: Sequence[str],
    language: str,
    unheard: Sequence[int] = (),
) -> list[int]:
    """The phrases after which an answer is to be parted. `whole` is how they were heard together.

    `unheard` are those that are speech and gave no word, as a mumbled "no" may.
    """
    places = set(_tries(phrases, accepted, language)[:-1])  # so a "not a" or an "I mean" stays with the next word
    for at in (*_dropped(whole, phrases, language), *unheard):
        places |= {at - 1, at}
    return sorted(places & set(range(len(phrases) - 1)))


def _heard_again(
    recogniser: Recogniser, answers: Sequence[tuple[int, Heard]], names: Sequence[Sequence[str]]
) -> Iterator[tuple[int, Heard]]:
    """The silences of an answer lie within one halting name, or else between its phrases."""
    halts = [halts_in(heard, names[row]) for row, heard in answers]
    joined = [
        (at, Piece(halts[at].joined(heard.audio), heard.language, literal=True))
        for at, (_, heard) in enumerate(answers)
        if halts[at]
    ]
    in_phrases = dict(enumerate(answers))
    for at, whole in recognise_all(recogniser, joined):
        row, broken = answers[at]
        if is_one_name(whole, broken, names[row]):
            del in_phrases[at]
            yield row, reopened(whole, halts[at], broken.audio)
    yield from _heard_apart(recogniser, list(in_phrases.values()), names)


def _heard_apart(
    recogniser: Recogniser, answers: Sequence[tuple[int, Heard]], names: Sequence[Sequence[str]]
) -> Iterator[tuple[int, Heard]]:
    phrases = [_parted(heard, _silences(heard)) for _, heard in answers]
    in_order = words_in_order(recogniser, [phrase for own in phrases for phrase in own])
    parts = []
    for (row, heard), own in zip(answers, phrases, strict=True):
        words = list(islice(in_order, len(own)))
        level = speaking_level([heard.audio])
        unheard = [
            at for at, each in enumerate(own) if not words[at] and doubtful_bits(each.audio, [], heard.language, level)
        ]
        places = places_to_cut(heard.words, words, names[row], heard.language, unheard)
        if places:
            parts += [(row, part) for part in _parted(heard, [own[at].audio.end for at in places])]
        else:
            yield row, heard
    yield from recognise_all(recogniser, parts)


def _tries(phrases: Sequence[Sequence[Word]], accepted: Sequence[str], language: str) -> list[int]:
    texts = [[word.text for word in words] for words in phrases]
    likeness = [max(find_sound(own, name, language).similarity for name in accepted) for own in texts]
    return [at for at, own in enumerate(likeness) if own >= TRY_FROM] if max(likeness) >= WHOLE_FROM else []


def _dropped(whole: Sequence[Word], phrases: Sequence[Sequence[Word]], language: str) -> Iterator[int]:
    """Those that are clear on their own, and whose every phone the whole reading can do without."""
    written = _phones([whole], language)
    with_all = Levenshtein.distance(written, _phones(phrases, language))
    for at, words in enumerate(phrases):
        without = Levenshtein.distance(written, _phones([*phrases[:at], *phrases[at + 1 :]], language))
        is_clear = any(each.confidence >= CLEAR_FROM for each in words)
        if is_clear and with_all - without >= max(1, len(_phones([words], language))):
            yield at


def _phones(phrases: Sequence[Sequence[Word]], language: str) -> Phones:
    return tuple(phone for words in phrases for word in words for phone in phones_of(word.text, language))


def _silences(heard: Heard) -> list[float]:
    return [each.middle for each in Activity.of(heard.audio).silences()]


def _parted(heard: Heard, cuts: Sequence[float]) -> list[Piece]:
    audio = heard.audio
    spans = pairwise([audio.offset, *cuts, audio.end])
    return [Piece(audio.crop(*span), heard.language, literal=True) for span in spans]
