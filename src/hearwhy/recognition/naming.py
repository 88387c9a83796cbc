"""Whether a target was said. The sound is recognised freely first, and the target must hold its own against that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from hearwhy.core.words import CLOSING_MARKS, Word, plain
from hearwhy.data.languages import language_code
from hearwhy.recognition.adaptation import SpeakerAdaptation
from hearwhy.recognition.naming_rules import plurals, with_article
from hearwhy.recognition.recogniser import EXPECTATION_WEIGHT, Heard
from hearwhy.recognition.sounds import find_sound

TARGET_ODDS = 2.0  # in log-odds: how much likelier the target is than the recogniser would think


@dataclass(frozen=True)
class Attempt:
    """The words of one piece that come nearest to an accepted answer, and the chance that they were one.

    The piece's words lie within `span`.
    """

    chance: float
    said: str
    start: float
    span: tuple[float, float]


def with_article_parted(heard: Heard, accepted: Sequence[str]) -> Sequence[Word]:
    """An article runs into its noun, so "a lion" is written "Allian". Two words take its place if they are likelier."""
    texts = [each.text.rstrip(CLOSING_MARKS) for each in heard.words]
    name = max(accepted, key=lambda each: find_sound(texts, each, heard.language).similarity)
    at, last, similarity = find_sound(texts, name, heard.language)
    if language_code(heard.language) != "en" or last != at + 1 or similarity == 1 or texts[at][:1].lower() != "a":
        return heard.words
    phrase = with_article(name)
    fused, parted = heard.score([" ".join([*texts[:at], each, *texts[last:]]) for each in (texts[at], phrase)])
    if parted <= fused:
        return heard.words
    word = heard.words[at]
    article, noun = phrase.split(" ", 1)
    edge = word.start + (word.end - word.start) * len(article) / len(phrase)
    mark = word.text.removeprefix(texts[at])
    two = [replace(word, text=word.text[0] + article[1:], end=edge), replace(word, text=noun + mark, start=edge)]
    return [*heard.words[:at], *two, *heard.words[last:]]


def attempt(heard: Heard, accepted: Sequence[str], adaptation: SpeakerAdaptation | None) -> Attempt:
    """A piece in which no word was made out may still be the target."""
    words = [each.text.rstrip(CLOSING_MARKS) for each in heard.words]
    language = heard.language
    accepted = [*accepted, *(each for each in plurals(accepted) if find_sound(words, each, language).similarity == 1)]
    matches = {each: find_sound(words, each, language) for each in accepted}
    answer = max(matches, key=lambda each: matches[each].similarity)
    first, last, _ = matches[answer]
    in_place = [" ".join([*words[:first], each, *words[last:]]) for each in accepted]
    candidates = [*heard.rivals(), " ".join(words) or "...", *in_place, *accepted]
    if language_code(language) == "en":  # an article runs into its noun, and the two are heard as one word
        candidates.append(" ".join([*words[:first], with_article(answer), *words[last:]]))
    texts = list({each.lower(): each for each in candidates}.values())

    def holds_answer(text: str) -> bool:
        is_fused = with_article(answer).lower().replace(" ", "") in plain(text).split()
        return is_fused or any(find_sound(text.split(), each, language).similarity == 1 for each in accepted)

    holds = np.array([holds_answer(text) for text in texts])
    scores = heard.score(texts) - EXPECTATION_WEIGHT * heard.expectation(texts)
    scores = scores + np.where(holds, TARGET_ODDS, 0.0)
    chance = special.softmax(scores) @ holds
    if adaptation:
        chance = adaptation.blended(heard, [accepted], np.array([chance]))[0]
    span = (heard.audio.offset, heard.audio.end)
    return Attempt(float(chance), " ".join(words[first:last]), heard.words[first].start if words else span[0], span)
