"""What a naming response comes to: its complete attempts, without carrier phrases, comments, denials and fragments.

The phrases are English. In another language each word counts as an attempt.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from hearwhy.core.tier import Span
from hearwhy.core.words import FILLERS, Word, plain

TARGET = "§"  # stands for the target, so that a target such as "no" is never read as a comment
CLAUSE_PAUSE_S = 0.6
CARRIER = re.compile(
    r"((oh|well|so|okay|ok|alright|all right|yes|yeah|and|but|now|wait|sorry|actually"
    r"|maybe|probably|perhaps|of course|just"
    r"|i (mean|think|guess|believe|see|would say)|i'd say|let me (see|think)|let's see|(you|we) call it|called"
    r"|(it|that|this|this one|there)('s| is| would be| looks like)|its|is (it|that)|(these|those|they)('re| are)"
    r"|(looks|something) like|a|an|the|some|my|pair of|(kind|sort) of)( |$))*"
)
TAG = re.compile(r"( (i think|i guess|right|isn't it|maybe|of course|yes|yeah))*$")
NEW_CLAUSE = re.compile(r"(no|or|it's|that's|it is|i (mean|don't|can't))\b")
REJECTION = re.compile(r"(no|nope|wrong|not (that|it|right))( |$)")
COMMENT = re.compile(
    r"(i (do not|don't|can't|cannot|can not) |i (know|forget|forgot)|i'm not sure|idea|dunno|pass$|what('s| is| do))"
)
HEDGE = re.compile(r"or (something|whatever|so)( like (that|this))?$")
CONFIRMATIONS = frozenset({"right", "all right", "alright", "correct", "it", "sure", "got it", "there"})
NEGATIONS = frozenset("not isn't ain't wasn't aren't".split())
DISBELIEF = re.compile(r"\b((do not|don't|wouldn't) (think|believe|suppose|call)|doesn't look|(can't|couldn't) be)\b")
# A negation that stops short of its object. Before a pause, a recogniser may take the article for another short word.
UNFINISHED = re.compile(r"\b(not|isn't|ain't|wasn't)( (?P<article>a|an|the)| (her|here|are|or|of|to|up|on|and|i))?$")
MAYBE_NOT = re.compile(r"\b(it's|that's) n\w+$")  # as "it's not a" is misheard
MAYBE_OR = re.compile(r"\b(\w*ore|[fn]or|four|war|awe|all|alright|all right)$")  # or run into the word before
MAYBE_NO = frozenset({"now", "know"})
LINKS = frozenset("for with that which to in on of from".split())
FUNCTION_WORDS = LINKS | frozenset("i you your we they he she it it's is are has have use used when like thing".split())
MODIFIERS = frozenset(
    "big little small large old new nice red blue green yellow black white brown wooden metal plastic a an the".split()
)
IRREGULAR_PLURALS = dict(
    pair.split(":")
    for pair in (
        "cactus:cacti calf:calves child:children elf:elves fireman:firemen foot:feet goose:geese half:halves "
        "hoof:hooves knife:knives leaf:leaves loaf:loaves man:men mouse:mice ox:oxen scarf:scarves shelf:shelves "
        "snowman:snowmen thief:thieves tooth:teeth wife:wives wolf:wolves woman:women"
    ).split()
)


@dataclass(frozen=True)
class Token:
    """A word, or all the words of the target. `ends_clause` if a mark or a pause follows.

    One that `is_reply` is the first after the clinician spoke.
    """

    text: str
    start: float
    is_target: bool
    ends_clause: bool
    is_reply: bool

    @property
    def symbol(self) -> str:
        return TARGET if self.is_target else self.text


@dataclass
class Answer:
    """A complete attempt. One that `is_rejected` was taken back."""

    text: str
    start: float
    is_target: bool
    is_rejected: bool = False


@dataclass
class Response:
    """`offers_choice` if attempts were joined by "or". It `is_unclear` if an answer may be denied, or one of two."""

    answers: list[Answer] = field(default_factory=list)
    describes: bool = False
    offers_choice: bool = False
    is_unclear: bool = False

    @property
    def final(self) -> Answer | None:
        return next((each for each in reversed(self.answers) if not each.is_rejected), None)


def plurals(names: Sequence[str]) -> list[str]:
    """The tests do not count a change of number as an error."""
    return [_plural(each) for each in names]


def _plural(name: str) -> str:
    *before, noun = name.lower().split() or [""]
    if noun in IRREGULAR_PLURALS:
        return " ".join([*before, IRREGULAR_PLURALS[noun]])
    if re.search("[^aeiou]y$", noun):
        return f"{name[:-1]}ies"
    return f"{name}es" if noun.endswith(("s", "x", "z", "ch", "sh")) else f"{name}s"


def with_article(name: str) -> str:
    return f"an {name}" if name[0].lower() in "aeiou" else f"a {name}"


def tokens_of(words: Sequence[Word], targets: Sequence[tuple[int, int]], turns: Sequence[Span]) -> list[Token]:
    """`targets` are the runs of words, each from its first up to its last, that are an accepted answer.

    `turns` are the clinician's.
    """
    ends = dict(targets)
    tokens: list[Token] = []
    at = 0
    while at < len(words):
        last = ends.get(at, at + 1)
        text = plain(" ".join(each.text for each in words[at:last]))
        is_paused = last == len(words) or words[last].start - words[last - 1].end >= CLAUSE_PAUSE_S
        is_fragment = words[at].text.endswith("-")
        if at in ends or not (text in FILLERS or is_fragment):
            start = words[at].start
            is_reply = bool(tokens) and any(tokens[-1].start < turn.start < start for turn in turns)
            tokens.append(Token(text, start, at in ends, is_paused or words[last - 1].text[-1] in ".,!?;", is_reply))
        at = last
    return tokens


def read_response(tokens: Sequence[Token], *, is_english: bool) -> Response:
    response = Response()
    if not is_english:
        response.answers = [Answer(each.text, each.start, each.is_target) for each in tokens]
        return response
    before: Sequence[Token] = ()
    for clause in _clauses(tokens):
        _read_clause(clause, response)
        response.is_unclear |= _is_unclear(clause, before, response)
        before = clause
    response.is_unclear |= _may_be_choice(tokens, response)
    return response


def _is_unclear(clause: Sequence[Token], before: Sequence[Token], response: Response) -> bool:
    """As "It's not... camel" is, or a "no" that may answer the clinician, or may have been heard as "now"."""
    if not any(each.is_target for each in response.answers):
        return False
    if clause[0].is_target and any(each.search(_symbols(before)) for each in (UNFINISHED, MAYBE_NOT)):
        return True
    is_bare_no = clause[0].is_reply and _symbols(clause) in ("no", "nope")
    closing = [*before, *clause][-2:]
    return is_bare_no or (closing[0].is_target and closing[-1].symbol in MAYBE_NO)


def _may_be_choice(tokens: Sequence[Token], response: Response) -> bool:
    """Another answer stands, and what leads up to the target may be a misheard "or"."""
    others = [each for each in response.answers if not each.is_target and not each.is_rejected]
    if not others or response.offers_choice:
        return False
    unmodified = [each for each in tokens if each.symbol not in MODIFIERS]
    leads = [_symbols(unmodified[:at]) for at, each in enumerate(unmodified) if each.is_target]
    return any(map(MAYBE_OR.search, leads))


def _clauses(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    starts = [at for at in range(1, len(tokens)) if _starts_clause(tokens[max(0, at - 3) : at], tokens[at : at + 2])]
    return (tokens[first:last] for first, last in pairwise([0, *starts, len(tokens)]) if last > first)


def _starts_clause(before: Sequence[Token], ahead: Sequence[Token]) -> bool:
    """A denial runs on to its object, over a hesitation too."""
    is_opening = NEW_CLAUSE.match(_symbols(ahead))
    disbelief = DISBELIEF.search(_symbols(before))
    if disbelief and disbelief.end() == len(_symbols(before)) and not REJECTION.match(_symbols(ahead)):
        return False
    unfinished = UNFINISHED.search(_symbols(before))
    if unfinished and unfinished["article"] and not is_opening and ahead[0].symbol not in MODIFIERS:
        return False
    return bool(before[-1].ends_clause or is_opening)


def _read_clause(clause: Sequence[Token], response: Response) -> None:
    if HEDGE.match(_symbols(clause)):
        return
    if clause[0].symbol == "or":
        response.offers_choice = bool(response.answers)
        clause = clause[1:]
    clause = _without_carrier(clause)
    if _symbols(clause) != "no idea" and (rejection := REJECTION.match(_symbols(clause))):
        _reject([each for each in response.answers if each.text == response.answers[-1].text])
        clause = _without_carrier(clause[len(rejection[1].split()) :])
    symbols = [each.symbol for each in clause]
    if response.final and _symbols(clause) in CONFIRMATIONS:
        return
    is_disbelief = DISBELIEF.search(_symbols(clause)) and TARGET in symbols
    if not clause or (COMMENT.match(_symbols(clause).removeprefix("no ")) and not is_disbelief):
        return
    if is_disbelief or NEGATIONS.intersection(symbols):
        _reject([each for each in response.answers if (TARGET if each.is_target else each.text) in symbols])
        response.describes = True
        return
    named = [each for each in clause if each.symbol not in MODIFIERS] or clause
    if named[0].is_target and named[1:] and named[1].symbol in LINKS:  # "a fork for eating"
        named = named[:1]
    if any(each.symbol in FUNCTION_WORDS for each in named):
        response.describes = True
    elif TARGET in symbols or len(named) > 2:
        response.answers += [Answer(each.text, each.start, each.is_target) for each in named]
    else:
        response.answers.append(Answer(_symbols(named), named[0].start, is_target=False))


def _without_carrier(clause: Sequence[Token]) -> Sequence[Token]:
    text = _symbols(clause)
    carrier = CARRIER.match(text)
    tag = TAG.search(text)
    assert carrier and tag  # both may be empty
    first = len(carrier[0].split())
    return clause[first : max(first + 1, len(clause) - len(tag[0].split()))]


def _reject(answers: Sequence[Answer]) -> None:
    for each in answers:
        each.is_rejected = True


def _symbols(tokens: Sequence[Token]) -> str:
    return " ".join(each.symbol for each in tokens)
