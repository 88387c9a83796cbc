"""A word or two between silences have no context, and are often misheard. They may be what is said beside them.

Such a group is heard again, and takes its surer neighbour's words only if they are like its own, and fit its sound as
well as those do.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hearwhy.core.audio import Audio
from hearwhy.core.words import CLOSING_MARKS, FILLERS, UNINTELLIGIBLE, Word, plain
from hearwhy.recognition.recogniser import EXPECTATION_WEIGHT, Heard
from hearwhy.recognition.sounds import ALIKE_FROM, likeness

APART_S, FURTHEST_S, MARGIN_S = 0.07, 3.0, 0.15
SHORTEST_S = 0.15
MOST_WORDS = 4
NEIGHBOURS = 2  # groups on each side
DOUBTED_BELOW = 0.7


@dataclass(frozen=True, eq=False)
class Restart:
    """`words` may be one of `beside` said again."""

    words: Sequence[Word]
    audio: Audio
    beside: Sequence[str]

    def reread(self, heard: Heard) -> list[Word]:
        own = [_text(self.words), _text(heard.words)]
        readings = [text for text in own if text and UNINTELLIGIBLE not in text.split()]
        # Where nothing fits, as in a sound that was cut in the wrong place, the shortest text would win.
        beside = [text for text in self.beside if not readings or _is_like_any(text, readings, heard.language)]
        if not beside:
            return list(self.words)
        texts = [*beside, *(readings or heard.rivals())]
        scores = heard.score(texts) - EXPECTATION_WEIGHT * heard.expectation(texts)
        best = int(scores.round(3).argmax())  # a tie goes to the neighbour
        return self._as(texts[best]) if best < len(beside) else list(self.words)

    def _as(self, text: str) -> list[Word]:
        """They keep their closing mark, and the doubt that they were heard with."""
        last = self.words[-1].text
        texts = (text + last.removeprefix(last.rstrip(CLOSING_MARKS))).split()
        if len(texts) == len(self.words):
            return [replace(word, text=new) for word, new in zip(self.words, texts, strict=True)]
        edges = np.linspace(self.words[0].start, self.words[-1].end, len(texts) + 1).tolist()
        return [Word(new, edges[at], edges[at + 1], _confidence(self.words)) for at, new in enumerate(texts)]


def possible_restarts(pieces: Sequence[Sequence[Word]], audio_of: Callable[[Word], Audio]) -> Iterator[Restart]:
    """Among the words of all a recording's pieces, since a long pause ends one. `audio_of` gives a word's piece."""
    groups = [group for words in pieces for group in _groups(words)]
    for at, group in enumerate(groups):
        if not _is_doubtful(group):
            continue
        earlier = groups[max(0, at - NEIGHBOURS) : at]
        later = groups[at + 1 : at + 1 + NEIGHBOURS]
        sizes = range(max(1, len(group) - 1), len(group) + 2)
        near = [each[-size:] for each in _within_reach(group, earlier[::-1]) for size in sizes]
        near += [each[:size] for each in _within_reach(group, later) for size in sizes]
        whole = [each for each in near if len(each) in sizes and all(map(_is_whole, each))]
        surer = [each for each in whole if _confidence(each) > _confidence(group)]
        beside = list(dict.fromkeys(map(_text, surer)))
        surest = max((each for each in surer if len(each) == len(group)), key=_confidence, default=[])
        if beside and plain(_text(surest)) != plain(_text(group)):
            audio = audio_of(group[0])
            start = max(group[0].start - MARGIN_S, earlier[-1][-1].end + APART_S / 2 if earlier else 0)
            end = min(group[-1].end + MARGIN_S, later[0][0].start - APART_S / 2 if later else audio.end)
            yield Restart(group, audio.crop(start, end), beside)


def _groups(words: Sequence[Word]) -> list[list[Word]]:
    groups: list[list[Word]] = []
    for word in words:
        if not groups or word.start - groups[-1][-1].end >= APART_S:
            groups.append([])
        groups[-1].append(word)
    return groups


def _within_reach(group: Sequence[Word], outwards: Sequence[Sequence[Word]]) -> Iterator[Sequence[Word]]:
    for each in outwards:
        if max(each[0].start - group[-1].end, group[0].start - each[-1].end) > FURTHEST_S:
            return
        group = each
        yield each


def _is_doubtful(group: Sequence[Word]) -> bool:
    is_long_enough = group[-1].end - group[0].start >= SHORTEST_S
    return is_long_enough and len(group) <= MOST_WORDS and _confidence(group) < DOUBTED_BELOW


def _is_like_any(text: str, readings: Sequence[str], language: str) -> bool:
    return any(likeness(text, each, language) >= ALIKE_FROM for each in readings)


def _is_whole(word: Word) -> bool:
    return plain(word.text) not in (*FILLERS, UNINTELLIGIBLE) and not word.text.endswith("-")


def _confidence(words: Sequence[Word]) -> float:
    return min(each.confidence for each in words)


def _text(words: Sequence[Word]) -> str:
    return " ".join(each.text.rstrip(CLOSING_MARKS) for each in words)
