"""A transcript as a clinician types it: plain lines, perhaps with speakers' labels, remarks or CHAT's codes."""

import re
from collections.abc import Iterator

from hearwhy.core.disfluency import main_tier, utterances_of
from hearwhy.core.errors import InputError
from hearwhy.core.words import Word, plain
from hearwhy.data.clinician import NAMES as CLINICIAN

CODED = re.compile(r"\[[/x:*+]|&[-+=]|\(\.+\)")
BARE_TIMES = re.compile(r"\W?\b\d+_\d+\b\W?")  # an editor may lose the marks around them
BARE_FILLER = re.compile(r"(?<![^\s<])([Uu][hm]|[Ee]rm)(?![\w@'-])")
REMARK = re.compile(r"(?<!\S)(\[(?![/x:*+=<>?!])[^\]]*\]|\([^\W\d][^()]*\))(?![\w'])")  # such as [laughs]
LABEL = re.compile(r"\s*(?P<star>\*?)(?P<name>[^\W\d]\w{0,14})\s*:(\s+|$|(?=[^\W\d]{2}))")
PERSON = frozenset({"par", "pat", "pt", "pwa", "chi", "participant", "patient", "client"})
OTHERS = CLINICIAN | {"slt", "cln", "exa", "interviewer"}
NOT_SAID = ("@", "%")  # CHAT's headers and dependent tiers


def read_typed(text: str) -> tuple[list[str], bool]:
    """The person's utterances in CHAT, and whether somebody else speaks too."""
    turns = list(_turns(text))
    own = [tier for line, is_own in turns if is_own for tier in utterances_in(line)]
    return own, not all(is_own for _, is_own in turns)


def utterances_in(line: str, *, is_one: bool = False) -> list[str]:
    """A line with CHAT's codes is taken as it is."""
    said = REMARK.sub(" ", BARE_TIMES.sub(" ", line))
    if CODED.search(said):
        return [tidy_tier(said)]
    words = [Word(each, 0, 0, 1) for each in said.split() if plain(each)]
    return [main_tier(each) for each in ([words] if is_one else utterances_of(words)) if each]


def tidy_tier(tier: str) -> str:
    return BARE_FILLER.sub(r"&-\1", BARE_TIMES.sub(" ", tier)).strip()


def _turns(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is the person's. Where theirs have labels, a line without one goes on the last."""
    lines = [each for each in text.splitlines() if each.strip() and not each.startswith(NOT_SAID)]
    labels = [LABEL.match(each) for each in lines]
    names = {each["name"].lower() for each in labels if each}
    is_own = True
    for line, label in zip(lines, labels, strict=True):
        name = label["name"] if label else ""
        if label and name.lower() in PERSON | OTHERS:
            is_own = name.lower() in PERSON
            yield line[label.end() :], is_own
        elif label and (label["star"] or name.isupper() or len(names) > 1):
            raise InputError(f"its transcript does not say who '{name}' is. Write PAR: for the person, INV: for others")
        else:
            yield line, is_own or names.isdisjoint(PERSON)
