"""Text files in whatever encoding they were saved."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import chardet

from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import InputError
from hearwhy.core.text import tidy
from hearwhy.core.words import plain


def read_text(path: Path) -> str:
    content = path.read_bytes()
    # Lines of plain ASCII say nothing of the code page, and would drown the few that do.
    telling = b"".join(line for line in content.splitlines(keepends=True) if not line.isascii()) or content
    telling = telling.replace(b"\x15", b" ")  # CHAT's time mark, which would pass for a binary file's
    guess = chardet.detect(telling, prefer_superset=True, encoding_era=chardet.EncodingEra.MODERN_WEB)
    return content.decode(guess["encoding"] or "utf-8")


def read_word_list(given: PathLike | Sequence[str]) -> list[str]:
    """In a file, entries are parted by lines, commas, semicolons or tabs."""
    if not isinstance(given, str | os.PathLike):
        return _word_list(list(given))
    path = Path(given)
    try:
        return _word_list(re.split(r"[\n\r,;\t]", read_text(path)))
    except OSError as error:
        raise InputError(f"The word list {path} cannot be read ({error.strerror}).") from None
    except UnicodeError:
        raise InputError(
            f"The word list {path} is not text. Save it as plain text, with a word on each line."
        ) from None


def _word_list(entries: list[str]) -> list[str]:
    # Of entries that are spelt alike, the first gives the spelling and the last the place.
    spellings = {plain(each): tidy(each).strip('"') for each in reversed(entries) if plain(each)}
    words = list(reversed(spellings.values()))
    if not words:
        raise InputError("The word list is empty. Put a word or a phrase on each line.")
    return words
