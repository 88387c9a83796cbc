"""Naming and reading: what was said, against what was asked for."""

import re
from collections.abc import Sequence
from copy import replace
from statistics import fmean
from typing import TYPE_CHECKING

from rapidfuzz.distance import Levenshtein

from hearwhy.core.recording import Recording
from hearwhy.core.text import tidy
from hearwhy.core.tier import Span
from hearwhy.core.words import FILLERS, UNINTELLIGIBLE, Word, plain, plain_words
from hearwhy.data.languages import language_code
from hearwhy.inference.naming_errors import sounds_alike, word_error
from hearwhy.inference.transcript import ErrorType, Naming, NotCounted, cue_of, is_text_to_read
from hearwhy.recognition.naming_rules import REJECTION, Answer, Response, plurals, read_response, tokens_of
from hearwhy.recognition.sounds import find_sound, likeness, phone_changes, phones_of
from hearwhy.results.records import rounded

if TYPE_CHECKING:
    from hearwhy.recognition.naming import Attempt

LISTEN_FROM, SURE_FROM = 0.02, 0.65  # the chance that the target was said
NEAR_FROM = 0.6  # how alike in sound a word may be that a recogniser writes for the target
CLEAR_FROM = 0.3  # the recogniser's confidence in a wrong word
APPROACH_FROM = 0.4
MOST_PARTS = 4  # words that one name may be heard as
MOST_UNREAD = 2  # words, such as an article and its noun, in a language whose phrases are not known


def accepted_answers(recording: Recording) -> list[str]:
    """The target first. A name's alternatives follow it after `|`, `;` or `/`, or stand in `alternatives`."""
    target = recording.columns.get("target", "")
    names = re.split(r"[|;/]", target)
    if any(map(is_text_to_read, names)):
        names = target.split("|")  # in a text, the other two are punctuation
    others = re.split(r"[|;/,]", recording.columns.get("alternatives", "")) if plain(target) else []
    return [tidy(each) for each in (*names, *others) if plain(each)]


def is_reading(recording: Recording) -> bool:
    return is_text_to_read(accepted_answers(recording)[0])


def score_naming(
    recording: Recording,
    words: Sequence[Word],
    attempts: Sequence[Attempt],
    language: str,
    limit_s: float,
    turns: Sequence[Span] = (),
) -> Naming:
    """The final answer within the time limit counts, unless it is one of a list of guesses.

    `turns` are the clinician's.
    """
    accepted = accepted_answers(recording)
    target = accepted[0]
    asked_at = recording.prompt_time or recording.start or 0
    in_time = [each for each in words if each.start <= asked_at + limit_s]
    attempts = [each for each in attempts if each.start <= asked_at + limit_s]
    is_english = language_code(language) == "en"
    sure, guessed = _target_runs(in_time, accepted, attempts, language)
    response = read_response(tokens_of(in_time, [*sure, *guessed], turns), is_english=is_english)
    final = response.final
    answered = Naming(
        target=target,
        correct=False,
        latency_s=_since_prompt(recording, [each.start for each in _content(words)]),
        first_attempt=response.answers[0].text if response.answers else "",
        final_answer=final.text if final else "",
        cue=cue_of(recording),
    )
    not_counted = _not_counted(
        response, is_in_time=bool(sure), is_said=bool(_target_runs(words, accepted, [], language)[0])
    )
    if not response.answers:
        # A sound that gave no word, a lone one such as "oh", or "they rack it" for "a racket", may be the target.
        is_split = any(_is_split(in_time[first:last], accepted, language) for first, last in sure)
        chance = max((each.chance for each in attempts), default=0.0) if len(in_time) <= 1 or is_split else 0.0
        if chance >= LISTEN_FROM or (not sure and _may_be_in_parts(target, in_time, language)):
            return replace(_with_chance(answered, chance), listen=True)
        confidence = rounded(fmean(each.confidence for each in in_time)) if in_time else None
        error: ErrorType = "description" if response.describes else "no-response"
        unanswered = replace(answered, error_type=error, confidence=confidence, p_correct=chance if attempts else None)
        return replace(unanswered, not_counted=not_counted)

    chance = _chance_at((final or response.answers[-1]).start, attempts)
    if final and final.is_target and not _is_guessing(response, target, language):
        is_heard = any(in_time[first].start == final.start for first, _ in sure)
        is_unread = not is_english and len(response.answers) > MOST_UNREAD
        right = _as_right(answered, chance, response, attempts, recording)
        return replace(right, listen=right.listen or not is_heard or is_unread)
    was_said = any(each.is_target for each in response.answers)  # and does not count
    # Where it was only likely, the other words may be the recogniser's pieces of the same one.
    if response.is_unclear or (was_said and not sure):
        return replace(_with_chance(answered, chance), listen=True)
    if not sure:  # a comment after the last answer may be the target, misheard
        chance = max([chance, *(each.chance for each in attempts if each.start > response.answers[-1].start)])
    wrong = _with_chance(replace(answered, not_counted=not_counted), 0.0 if was_said else chance)
    return _as_wrong(wrong, response, in_time, language)


def _is_split(words: Sequence[Word], accepted: Sequence[str], language: str) -> bool:
    """They sound like a name, and are more words than it is."""
    text = " ".join(each.text for each in words)
    name = max(accepted, key=lambda each: likeness(text, each, language))
    return len(words) > len(plain_words(name))


def _not_counted(response: Response, *, is_in_time: bool, is_said: bool) -> NotCounted | None:
    """Why a wrong answer is so, where the target is among its words."""
    targets = [each for each in response.answers if each.is_target]
    if targets:
        return "taken back" if targets[-1].is_rejected else "among guesses"
    if is_in_time:
        return "not as an answer"
    return "late" if is_said else None


def _with_chance(naming: Naming, chance: float) -> Naming:
    return replace(naming, confidence=rounded(max(chance, 1 - chance)), p_correct=float(f"{chance:.4g}"))


def _as_right(
    naming: Naming, chance: float, response: Response, attempts: Sequence[Attempt], recording: Recording
) -> Naming:
    """The final answer is written as the target. `chance` is that of its sound, which may say otherwise."""
    standing = [each for each in response.answers if not each.is_rejected]
    opening = response.answers[0]
    first_chance = _chance_at(opening.start, attempts) if opening.is_target else 0.0
    is_first_in_doubt = first_chance < SURE_FROM if opening.is_target else opening.text == UNINTELLIGIBLE
    # The other of two may be the target once more, misheard.
    may_be_choice = response.offers_choice and not all(each.is_target for each in standing)
    right_at = [each.start for each in standing if each.is_target and _chance_at(each.start, attempts) >= 0.5]
    correct = chance >= 0.5 and not may_be_choice
    return replace(
        _with_chance(naming, chance),
        correct=correct,
        listen=chance < SURE_FROM or is_first_in_doubt or may_be_choice or response.is_unclear,
        first_try=correct and first_chance >= 0.5,
        target_latency_s=_since_prompt(recording, right_at) if correct else None,
        understood=float(correct),
    )


def _as_wrong(naming: Naming, response: Response, words: Sequence[Word], language: str) -> Naming:
    """The error is that of the first wrong attempt."""
    target = naming.target
    wrong = next((each for each in response.answers if not each.is_target), None)
    if wrong is None:  # only the target was said, and `not_counted` tells why that is not enough
        return naming
    share, _ = _compared(target, words, language)
    naming = replace(naming, understood=min(share, 1 - 1 / len(plain_words(target))))
    if sounds_alike(wrong.text, target, language):
        naming = replace(naming, phones=tuple(phone_changes(target, wrong.text, language)))
    final = response.final
    is_misheard = final is not None and _may_be_misheard(final, target, words, language)
    if (naming.p_correct or 0) >= LISTEN_FROM or is_misheard or _may_be_in_parts(target, words, language):
        return replace(naming, listen=True)
    return replace(naming, error_type=word_error(wrong.text, target, language))


def _may_be_misheard(answer: Answer, target: str, words: Sequence[Word], language: str) -> bool:
    if answer.is_target:
        return False
    is_clear = all(each.confidence >= CLEAR_FROM for each in words if each.start == answer.start)
    is_near = find_sound(answer.text.split(), target, language).similarity >= NEAR_FROM
    return UNINTELLIGIBLE in answer.text.split() or (is_near and not is_clear)


def _may_be_in_parts(target: str, words: Sequence[Word], language: str) -> bool:
    """A name's syllables may be heard as words, as in "I'm Breller". Together they are as like it as any alone."""
    wanted = phones_of(target, language)
    sounds = [own for each in words if (own := phones_of(each.text, language)) != wanted]

    def likeness(size: int) -> float:
        runs = (sum(sounds[at : at + size], ()) for at in range(len(sounds) - size + 1))
        return max((Levenshtein.normalized_similarity(run, wanted) for run in runs), default=0.0)

    together = max(map(likeness, range(2, MOST_PARTS + 1)))
    return together >= NEAR_FROM and together >= likeness(1)


def _target_runs(
    words: Sequence[Word], accepted: Sequence[str], attempts: Sequence[Attempt], language: str
) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The runs of words that sound like an accepted answer or its plural, and others that were likely one."""
    sounds = {phones_of(form, language) for form in (*accepted, *plurals(accepted))}
    longest = 1 + max(len(plain_words(each)) for each in accepted)
    runs = [(first, last) for first in range(len(words)) for last in range(first + 1, first + longest + 1)]
    texts = {run: " ".join(each.text for each in words[slice(*run)]) for run in runs if run[1] <= len(words)}
    sure = [run for run, text in texts.items() if phones_of(text, language) in sounds]
    guessed = []
    for each in attempts:
        is_found = any(each.span[0] <= words[first].start <= each.span[1] for first, _ in sure)
        first = next((at for at, word in enumerate(words) if abs(word.start - each.start) < 0.005), None)
        is_denial = REJECTION.match(plain(each.said))  # the target may have been said before it, and taken back
        if each.chance >= 0.5 and each.said and not is_found and not is_denial and first is not None:
            guessed.append((first, min(len(words), first + len(each.said.split()))))
    return sure, guessed


def _chance_at(second: float, attempts: Sequence[Attempt]) -> float:
    """That the target was said in the piece around this time."""
    return next((each.chance for each in attempts if each.span[0] - 0.005 <= second <= each.span[1]), 0.0)


def _is_guessing(response: Response, target: str, language: str) -> bool:
    """Tries that were taken back, or that close in on the target's sound, are no guesses."""
    standing = {each.text for each in response.answers if not each.is_target and not each.is_rejected}
    guesses = [each for each in standing if find_sound(each.split(), target, language).similarity < APPROACH_FROM]
    is_english = language_code(language) == "en"
    return is_english and len(guesses) >= (1 if response.offers_choice else 2)


def score_reading(recording: Recording, words: Sequence[Word], language: str) -> Naming:
    """Right if every word was understood, in order. Words that were put in cost nothing."""
    target = accepted_answers(recording)[0]
    if not words:
        return Naming(target=target, correct=False)
    understood, phones = max(_compared(each, words, language) for each in accepted_answers(recording))
    return Naming(
        target=target,
        correct=understood == 1,
        confidence=rounded(sum(each.confidence for each in words) / len(words)),
        first_try=understood == 1 and len(_content(words)) <= len(target.split()),
        latency_s=_since_prompt(recording, [each.start for each in _content(words)]),
        phones=phones,
        understood=rounded(understood),
    )


def _compared(target: str, words: Sequence[Word], language: str) -> tuple[float, tuple[str, ...]]:
    """The share of the target's words that were understood, and the phones that were changed."""
    wanted = plain_words(target)
    said = [part for each in _content(words) for part in plain_words(each.text)]
    wanted_sounds = [phones_of(word, language) for word in wanted]
    said_sounds = [phones_of(word, language) for word in said]
    missed = 0
    phones: list[str] = []
    for kind, start, end, first, last in Levenshtein.opcodes(wanted_sounds, said_sounds):
        if kind not in ("replace", "delete"):
            continue
        changes = phone_changes(" ".join(wanted[start:end]), " ".join(said[first:last]), language)
        if changes:
            missed += end - start
        if kind == "replace":
            phones += changes
    return 1 - missed / len(wanted), tuple(phones)


def _content(words: Sequence[Word]) -> list[Word]:
    return [each for each in words if plain(each.text) not in FILLERS]


def _since_prompt(recording: Recording, times: Sequence[float]) -> float | None:
    prompt = recording.prompt_time
    return None if prompt is None or not times else round(max(0.0, times[0] - prompt), 3)
