"""The forms in which callers may give an argument."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any, Protocol

PathLike = str | os.PathLike[str]
Names = str | float | Iterable[str | float]


class Frame(Protocol):
    """A pandas DataFrame. pandas itself is no dependency."""

    @property
    def columns(self) -> Any: ...


def several(given: Any, single: Any = str | os.PathLike) -> list[Any]:
    """One value of the `single` kind, or any number of them, as a list."""
    if given is None:
        return []
    return [given] if isinstance(given, single) else list(given)


def names_in(given: str | Sequence[str]) -> list[str]:
    """From a list, or from text with commas, semicolons or spaces between the names."""
    return re.findall(r"[^,;\s]+", ",".join(several(given)))


def takes_paths[**Parameters, Result](
    *names: str,
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Decorates a public function, so that `~` in these arguments is the home folder, as it is in a shell."""

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        parameters = signature(function)

        @wraps(function)
        def with_home_expanded(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
            call = parameters.bind(*args, **kwargs)
            for name in call.arguments.keys() & names:
                call.arguments[name] = home_expanded(call.arguments[name])
            return function(*call.args, **call.kwargs)

        return with_home_expanded

    return decorate


def home_expanded(given: Any) -> Any:
    """A path, or each of several, in the form in which it came. Anything else, such as samples, stays as it is."""
    if isinstance(given, str):
        return os.path.expanduser(given)  # noqa: PTH111  # pathlib's fails on a name such as `~take.wav`
    if isinstance(given, os.PathLike):
        return Path(home_expanded(os.fspath(given)))
    if isinstance(given, tuple):
        return tuple(map(home_expanded, given))
    if isinstance(given, list | Iterator):
        return list(map(home_expanded, given))
    return given
