"""Putting back what a recogniser tidied away. Where its words are too few for the sound, that is heard again in bits.

The first reading has the context, so it keeps its words. The bits add only fillers, repeats of those words, and what is
heard clearly on its own. Other speech that no word accounts for is marked as unintelligible.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import geometric_mean

import numpy as np

from hearwhy.core.words import CLOSING_MARKS, FILLERS, UNINTELLIGIBLE, Word, plain
from hearwhy.recognition.bits import SHORTEST_S, Bit
from hearwhy.recognition.sounds import ALIKE_FROM, likeness, phones_of

FASTEST_PHONE_S, USUAL_PHONE_S = 0.04, 0.1
BRIEFEST_WORD_S = 0.01
PART_FROM = 0.4  # a bit that sounds this much like the word beside it may be part of it
HEARD_FROM, SURE_FROM = 0.12, 0.6
QUICKER_AGAIN = 0.75  # a word that is repeated at once takes this share of its time
EXTRA_COST = 0.6
FRAGMENT_PHONES = 2  # at least so many are said, and so many are missing


def restored(words: Sequence[Word], bits: Sequence[Bit], heard: Sequence[Sequence[Word]], language: str) -> list[Word]:
    """`heard` has the words of each bit of one run."""
    before = [each for each in words if each.start < bits[0].audio.offset]
    if before and bits[0].stands_alone and bits[0].is_under(before[-1]):  # it was timed too early
        before.pop()
    after = [each for each in words if each.start >= bits[-1].audio.end]
    inside = words[len(before) : len(words) - len(after)]
    heard = [own if _fits(own, bit, language) else [] for bit, own in zip(bits, heard, strict=True)]
    texts = [plain(" ".join(each.text for each in own)) for own in heard]
    # What sounds just like another bit is a word of its own, however closely it follows.
    bits = [
        replace(bit, stands_alone=True) if bit.is_loud and text and texts.count(text) > 1 else bit
        for bit, text in zip(bits, texts, strict=True)
    ]
    isolated = [own[0] for bit, own in zip(bits, heard, strict=True) if bit.stands_alone and len(own) == 1]
    missed = [bit for bit, own in zip(bits, heard, strict=True) if bit.is_loud and not own]
    unheard = [word for word in inside if any(bit.is_under(word) for bit in missed)]
    again = [word for own in heard for word in own]
    first = _without_echoes(inside, bits) if len(inside) > len(again) else inside
    merged = _merged(first, again, isolated, unheard, language)
    for bit, own, text in zip(bits, heard, texts, strict=True):
        if not bit.stands_alone or any(map(bit.holds, merged)):
            continue
        place = sum(each.start < bit.span.start for each in merged)
        neighbours = [each for each in merged[max(0, place - 1) : place + 1] if bit.adjoins(each)]
        is_part = any(PART_FROM <= _likeness(one, other, language) < 1 for one in own for other in neighbours)
        if is_part:
            continue
        if own and (text in FILLERS or _is_clear(own, times=texts.count(text))):
            merged[place:place] = own
        else:
            merged.insert(place, Word(UNINTELLIGIBLE, bit.span.start, bit.span.end, 0.0))
    return _in_order([*before, *merged, *after])


def _without_echoes(words: Sequence[Word], bits: Sequence[Bit]) -> list[Word]:
    """Once it has begun to repeat a word, a recogniser may write it once more, where there is no sound."""
    kept = list(words[:1])
    for before, word in pairwise(words):
        if plain(word.text) != plain(before.text) or any(bit.is_under(word) for bit in bits):
            kept.append(word)
    return kept


def _merged(
    first: Sequence[Word], again: Sequence[Word], isolated: Sequence[Word], unheard: Sequence[Word], language: str
) -> list[Word]:
    """The first reading's words at the second's times.

    Those of the second that are `isolated` needed no context. Of the sound of the first's `unheard`, it made nothing.
    """
    pairs = list(_aligned(first, again, language))
    matches = {new: first[old] for old, new in pairs if old is not None and new is not None}
    # Only a word that the second reading has too can be said to stand there twice.
    confirmed = {new: word for new, word in matches.items() if _likeness(word, again[new], language) >= ALIKE_FROM}
    merged = []
    for old, new in pairs:
        if new is None:
            assert old is not None
            twins = [again[at] for at, each in confirmed.items() if plain(each.text) == plain(first[old].text)]
            if not twins or first[old] in unheard or _has_room_twice(twins, language):
                merged.append(first[old])
        elif old is None:
            if text := _said_again(again[new], new, confirmed, language):
                merged.append(replace(again[new], text=text))
        else:
            word = first[old]
            # A recogniser is sure of a word that it has just written, so only its first confidence tells.
            confidence = min(each.confidence for each in first if plain(each.text) == plain(word.text))
            is_better = new in confirmed and again[new] in isolated and again[new].confidence > confidence
            if is_better and plain(word.text) != plain(again[new].text):
                word = again[new]
            merged.append(replace(word, start=again[new].start, end=again[new].end))
    return merged


def _has_room_twice(twins: Sequence[Word], language: str) -> bool:
    """Whether one of these, which are all one word, is long enough to be two."""
    lengths = [each.end - each.start for each in twins]
    usual = USUAL_PHONE_S * len(phones_of(twins[0].text, language))
    once = max(usual, min(lengths) * QUICKER_AGAIN) if len(twins) > 1 else usual
    return max(lengths) >= 2 * once


def _fits(words: Sequence[Word], bit: Bit, language: str) -> bool:
    """A recogniser hears a word in a stop's burst, and may go round and round on a short sound."""
    phones = sum(len(phones_of(each.text, language)) for each in words)
    return bit.span.end - bit.span.start >= max(SHORTEST_S, phones * FASTEST_PHONE_S)


def _is_clear(words: Sequence[Word], *, times: int) -> bool:
    """So many `times` the same was heard, each in a bit of its own."""
    confidence = geometric_mean(max(each.confidence, 1e-6) for each in words)
    return 1 - (1 - confidence) ** times >= SURE_FROM


def _said_again(word: Word, place: int, confirmed: Mapping[int, Word], language: str) -> str | None:
    """A word that only the second reading has, if it is a filler, or a repeat or the start of one of the first's."""
    if plain(word.text) in FILLERS:
        return plain(word.text) if word.confidence >= SURE_FROM else None
    own = phones_of(word.text, language)
    if not confirmed or word.confidence < HEARD_FROM or word.end - word.start < SHORTEST_S / 2:
        return None
    following = phones_of(confirmed[place + 1].text, language) if place + 1 in confirmed else ()
    if FRAGMENT_PHONES <= len(own) <= len(following) - FRAGMENT_PHONES and following[: len(own)] == own:
        return f"{plain(word.text)}-"
    twin = max(confirmed.values(), key=lambda each: _likeness(each, word, language))
    whole = phones_of(twin.text, language)
    is_its_end = len(own) < len(whole) and whole[-len(own) :] == own  # as "go" is of "ago", after the stop
    return twin.text.rstrip(CLOSING_MARKS) if _likeness(twin, word, language) >= ALIKE_FROM and not is_its_end else None


def _likeness(one: Word, other: Word, language: str) -> float:
    return likeness(one.text, other.text, language)


def _aligned(old: Sequence[Word], new: Sequence[Word], language: str) -> Iterator[tuple[int | None, int | None]]:
    """The places of the two readings, by the least cost. Of repeats, the last is taken for the word that was kept."""
    costs = EXTRA_COST * np.add.outer(np.arange(len(old) + 1), np.arange(len(new) + 1))
    unlike = [[1 - _likeness(one, other, language) for other in new] for one in old]
    for row, column in np.ndindex(len(old), len(new)):
        skipped = min(costs[row, column + 1], costs[row + 1, column]) + EXTRA_COST
        costs[row + 1, column + 1] = min(skipped, costs[row, column] + unlike[row][column])
    pairs: list[tuple[int | None, int | None]] = []
    row, column = len(old), len(new)
    while row or column:
        here = costs[row, column]
        if row and column and np.isclose(here, costs[row - 1, column - 1] + unlike[row - 1][column - 1]):
            row -= 1
            column -= 1
            pairs.append((row, column))
        elif column and np.isclose(here, costs[row, column - 1] + EXTRA_COST):
            column -= 1
            pairs.append((None, column))
        else:
            row -= 1
            pairs.append((row, None))
    return reversed(pairs)


def _in_order(words: Sequence[Word]) -> list[Word]:
    """The two readings' times may cross. Each word gets some time of its own, after the one before it."""
    starts = [each.start for each in words[:1]]
    for before, word in pairwise(words):
        earliest = starts[-1] + BRIEFEST_WORD_S
        if word.start >= earliest:
            starts.append(word.start)
        else:
            handover = min(before.end, word.end - SHORTEST_S)
            starts.append(max(earliest, handover))
    limits = [*starts[1:], float("inf")]
    return [
        replace(word, start=start, end=min(max(word.end, start + BRIEFEST_WORD_S), limit))
        for word, start, limit in zip(words, starts, limits, strict=False)
    ]
