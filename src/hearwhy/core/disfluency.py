"""Utterances, and the fillers, fragments and repeats in them, as CHAT codes them."""

from collections.abc import Sequence

from hearwhy.core.words import FILLERS, UNINTELLIGIBLE, Word, plain, plain_words

LONGEST_REPEAT = 10  # words
PAUSE_MARKS = {2.0: "(...)", 1.0: "(..)", 0.3: "(.)"}  # from so many seconds
CLAUSE_PAUSE_S, UTTERANCE_PAUSE_S = 0.4, 2.0


def utterances_of(words: Sequence[Word]) -> list[list[Word]]:
    """One ends with its sentence, with a clause that a pause follows, or at a long pause. A restart begins none."""
    parts: list[list[Word]] = []
    for word in words:
        if not parts or _ends(parts[-1][-1], word):
            parts.append([])
        parts[-1].append(word)
    utterances: list[list[Word]] = []
    for part in parts:
        if utterances and _leads_into(utterances[-1], part):
            utterances[-1] += part
        else:
            utterances.append(part)
    return utterances


def main_tier(words: Sequence[Word]) -> str:
    """One utterance in CHAT, without its speaker and its time."""
    tokens = []
    pauses = []
    for before, word in zip([None, *words], words, strict=False):
        own = _tokens(word.text)
        gap = word.start - before.end if before else 0
        pause = next((mark for least, mark in PAUSE_MARKS.items() if gap >= least), "")
        for at, token in enumerate(own):
            tokens.append(token)
            pauses.append(pause if at == 0 else "")
    for first, last in _repeats(tokens):
        if first < last:
            tokens[first] = f"<{tokens[first]}"
            tokens[last] += ">"
        tokens[last] += " [/]"
    said = (each for pair in zip(pauses, tokens, strict=True) for each in pair if each)
    return f"{' '.join(said)} {'?' if words[-1].text.endswith('?') else '.'}"


def _ends(word: Word, following: Word) -> bool:
    gap = following.start - word.end
    if word.text.endswith(("...", "-")):
        return gap >= UTTERANCE_PAUSE_S
    if word.text.endswith((".", "?", "!")):
        return True
    return gap >= (CLAUSE_PAUSE_S if word.text.endswith(",") else UTTERANCE_PAUSE_S)


def _leads_into(earlier: Sequence[Word], later: Sequence[Word]) -> bool:
    """Fillers alone, or words whose end is said again."""
    said, next_said = (
        [word for each in part for word in _tokens(each.text) if word[0] != "&"] for part in (earlier, later)
    )
    return not said or any(said[-size:] == next_said[:size] for size in range(1, min(len(said), LONGEST_REPEAT) + 1))


def _tokens(text: str) -> list[str]:
    if text.endswith("-") and plain(text):
        return [f"&+{plain(text).replace(' ', '')}"]
    return [f"&-{word}" if word in FILLERS else word for word in plain_words(text)]


def _repeats(tokens: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last place of each run of words that is said again at once, fillers aside."""
    places = [at for at, token in enumerate(tokens) if token[0] != "&"]
    words = [tokens[at] for at in places]
    repeats = []
    at = 0
    while at < len(words):
        sizes = (
            size for size in range(1, LONGEST_REPEAT + 1) if words[at : at + size] == words[at + size : at + 2 * size]
        )
        size = next(sizes, 0) if words[at] != UNINTELLIGIBLE else 0
        if size:
            repeats.append((places[at], places[at + size - 1]))
        at += size or 1
    return repeats
