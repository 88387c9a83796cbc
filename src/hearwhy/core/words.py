"""Words as a recogniser gives them, and as they are compared."""

import re
import unicodedata
from dataclasses import dataclass

FILLERS = frozenset("uh uhh um umm uhm er erm ah eh hm hmm mm mhm äh ähm euh 음 어".split())
UNINTELLIGIBLE = "xxx"  # as in CHAT
CLOSING_MARKS = ".,!?"
APOSTROPHES = re.compile(r"(?<!\w)'|'(?!\w)")


@dataclass(frozen=True)
class Word:
    """In the source file's seconds. `confidence` is the recogniser's own probability."""

    text: str
    start: float
    end: float
    confidence: float


def plain_words(text: str) -> list[str]:
    """In lower case and without punctuation. Marks stay, since some scripts write vowels with them."""
    lower = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    letters = "".join(each if each == "'" or unicodedata.category(each)[0] in "LMN" else " " for each in lower)
    return APOSTROPHES.sub(" ", letters).split()


def plain(text: str) -> str:
    return " ".join(plain_words(text))
