"""What went wrong with a request, in the clinician's words."""

import errno
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from hearwhy.core.errors import InputError
from hearwhy.web.store import NotThere

KINDS = (InputError, OSError, RequestValidationError, HTTPException, ClientDisconnect)
# By pydantic's type of error, with its limits.
SENTENCES = {
    "missing": "Give the {name}.",
    "too_short": "Give the {name}.",
    "string_too_short": "Give the {name}.",
    "too_long": "The {name} is too long: {max_length} characters at most.",
    "string_too_long": "The {name} is too long: {max_length} characters at most.",
    "greater_than_equal": "The {name} must be {ge:g} or more.",
    "less_than_equal": "The {name} must be {le:g} or less.",
    "value_error": "{error}",
}
OTHERWISE = "The {name} is not understood. Check it, or load the page again."


def refusal(error: Exception) -> tuple[str, int]:
    """With its HTTP status."""
    if isinstance(error, RequestValidationError):
        return " ".join(dict.fromkeys(map(_sentence, error.errors()))), 422
    if isinstance(error, HTTPException):
        return "There is no such page.", error.status_code
    if isinstance(error, FileNotFoundError):
        return "That was deleted meanwhile. Load the page again.", 404
    if isinstance(error, OSError):
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cure = "Make room on the disk." if is_full else "Check that the data folder can be read and written."
        return f"That could not be done: {error.strerror}. {cure}", 500
    return str(error), 404 if isinstance(error, NotThere) else 422


def _sentence(fault: Mapping[str, Any]) -> str:
    names = [part for part in fault["loc"][1:] if isinstance(part, str)]
    name = names[-1].replace("_", " ") if names else "request"
    return SENTENCES.get(fault["type"], OTHERWISE).format(name=name, **fault.get("ctx", {}))
