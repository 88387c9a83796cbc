"""Which of a closed list of words was said, if any."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from hearwhy.core.audio import Array
from hearwhy.core.words import CLOSING_MARKS, Word, plain
from hearwhy.recognition.adaptation import SpeakerAdaptation
from hearwhy.recognition.recogniser import EXPECTATION_WEIGHT, Heard
from hearwhy.recognition.sounds import phones_of

LISTED_ODDS = 4.5  # in log-odds: how much likelier the list is than the recogniser would think


def listed_words(
    heard: Heard, entries: Sequence[str], adaptation: SpeakerAdaptation | None
) -> tuple[list[Word], float]:
    """The entries that were said, and the chance that it was none of them."""
    several = _among_others(heard, entries) if len(heard.words) > 1 else []
    if several:
        return several, 0.0
    chances = _chances(heard, entries, adaptation)
    if adaptation:
        chances = adaptation.blended(heard, [[each] for each in entries], chances)
    none_of_them = float(1 - chances.sum())
    if chances.sum() < 0.5:
        return [], none_of_them
    if heard.words:
        start, end = heard.words[0].start, heard.words[-1].end
    else:
        start, end = heard.audio.offset, heard.audio.end
    likeliest = Word(entries[int(chances.argmax())], start, end, float(chances.max()))
    return [likeliest], none_of_them


def _among_others(heard: Heard, entries: Sequence[str]) -> list[Word]:
    """In a longer answer, the entries that the recogniser heard by itself. The longest fit comes first."""
    by_sound = {phones_of(each, heard.language): each for each in entries}
    longest = max(len(each.split()) for each in entries)
    found = []
    first = 0
    while first < len(heard.words):
        for size in range(longest, 0, -1):
            run = heard.words[first : first + size]
            sound = phones_of(" ".join(each.text for each in run), heard.language)
            if entry := by_sound.get(sound):
                found.append(Word(entry, run[0].start, run[-1].end, min(each.confidence for each in run)))
                break
        first += size
    return found


def _chances(heard: Heard, entries: Sequence[str], adaptation: SpeakerAdaptation | None) -> Array:
    if not heard.words:
        return np.zeros(len(entries))
    own = " ".join(each.text for each in heard.words).rstrip(CLOSING_MARKS)
    forms = []
    owners = []
    form_chances = []
    for at, entry in enumerate(entries):
        standard = plain(entry)
        pronounced = adaptation.pronunciations.forms(standard) if adaptation else {standard: 1.0}
        for form, chance in pronounced.items():
            forms.append(entry if form == standard else form)
            owners.append(at)
            form_chances.append(chance)
    *scores, free = heard.score([*forms, own])
    totals = np.full(len(entries), -np.inf)
    np.logaddexp.at(totals, owners, np.add(scores, np.log(form_chances)))
    same = [phones_of(each, heard.language) == phones_of(own, heard.language) for each in entries]
    totals = np.where(same, np.maximum(totals, free), totals)
    is_listed = 1.0 if any(same) else special.expit(special.logsumexp(totals) - free + LISTED_ODDS)
    likely = np.argsort(-totals)[:8]
    adjusted = np.full(len(entries), -np.inf)
    adjusted[likely] = totals[likely] - EXPECTATION_WEIGHT * heard.expectation([entries[at] for at in likely])
    return np.asarray(is_listed * special.softmax(adjusted))
