"""The forms in which callers may give an argument."""

import os
import re
from collections.abc import Sequence
from typing import Any

PathLike = str | os.PathLike[str]


def several(given: Any, single: Any = str | os.PathLike) -> list[Any]:
    """One value of the `single` kind, or any number of them, as a list."""
    return [given] if isinstance(given, single) else list(given or ())


def names_in(given: str | Sequence[str]) -> list[str]:
    """From a list, or from text with commas, semicolons or spaces between the names."""
    return re.findall(r"[^,;\s]+", ",".join(several(given)))
