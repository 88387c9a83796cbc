"""A checkpoint's files, from a folder or the Hugging Face hub. What is on this machine is never asked for again."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hearwhy.core.errors import InputError
from hearwhy.core.pretrained import REVISIONS

CONFIG = "config.json"
BY_HAND = "copy the checkpoint to this machine and name its folder"


class Unavailable(InputError):
    """A checkpoint is neither on this machine nor to be had."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause, cure)
        self.cause = cause
        self.cure = cure

    def __str__(self) -> str:
        return f"{self.cause}. {self.cure}"


def local_file(checkpoint: str, name: str) -> Path | None:
    """From the folder or the hub's cache. The hub's download function would go online even for a cached file."""
    if Path(checkpoint).is_dir():
        return Path(checkpoint, name) if Path(checkpoint, name).is_file() else None
    found = _cached(checkpoint, name, revision_of(checkpoint))
    return Path(found) if isinstance(found, str) else None


def optional_file(checkpoint: str, name: str) -> Path | None:
    """None only if the checkpoint is known to lack it: a failed download is an error."""
    if Path(checkpoint).is_dir():
        return local_file(checkpoint, name)
    revision = revision_of(checkpoint)
    found = _cached(checkpoint, name, revision)
    if found is None:
        return _download(checkpoint, name, revision)
    return Path(found) if isinstance(found, str) else None


def required_file(checkpoint: str, name: str) -> Path:
    if path := optional_file(checkpoint, name):
        return path
    if name == CONFIG and not Path(checkpoint).is_dir():
        raise _not_found(checkpoint)
    raise InputError(f"The checkpoint '{checkpoint}' has no {name}. Name a whole one, as transformers saves it.")


def first_file(checkpoint: str, names: Sequence[str]) -> Path | None:
    """Of files that do the same job, the first on this machine, or else the first that can be downloaded."""
    for find in (local_file, optional_file):
        for name in names:
            if path := find(checkpoint, name):
                return path
    return None


def revision_of(checkpoint: str) -> str | None:
    """Ours are pinned. Any other stays at the commit of its cached config, so that its files belong together."""
    if checkpoint in REVISIONS:
        return REVISIONS[checkpoint]
    config = _cached(checkpoint, CONFIG, None)
    return Path(config).parent.name if isinstance(config, str) else None


def _cached(checkpoint: str, name: str, revision: str | None) -> object:
    """A path, or the hub's mark for a file that does not exist, or None if the hub was never asked."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    with suppress(HFValidationError):
        return try_to_load_from_cache(checkpoint, name, revision=revision)
    raise _not_found(checkpoint)


def _download(checkpoint: str, name: str, revision: str | None) -> Path | None:
    from huggingface_hub import errors, hf_hub_download

    try:
        with _without_telemetry():
            return Path(hf_hub_download(checkpoint, name, revision=revision))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        # It wraps whatever stopped it in "not in the cache".
        is_wrapped = isinstance(error, errors.LocalEntryNotFoundError)
        fault = (error.__cause__ or error) if is_wrapped else error
        lacks_more = isinstance(fault, errors.RepositoryNotFoundError | errors.RevisionNotFoundError)
        if _status(fault) == 404 and not lacks_more:
            return None
        raise _unavailable(checkpoint, fault) from None


def _unavailable(checkpoint: str, fault: BaseException) -> Unavailable:
    from huggingface_hub import constants, errors

    if isinstance(fault, errors.GatedRepoError):
        cause = "it is gated"
        cure = "Accept its terms on its page at the hub, and log in with `hf auth login`."
    elif isinstance(fault, errors.RepositoryNotFoundError) or _status(fault) == 401:
        return _not_found(checkpoint)
    elif isinstance(fault, errors.RevisionNotFoundError):
        cause = f"the hub lacks its revision {revision_of(checkpoint)}"
        cure = f"Use another mirror, or {BY_HAND}."
    elif isinstance(fault, errors.OfflineModeIsEnabled):
        cause = "HF_HUB_OFFLINE forbids it"
        cure = f"Unset that, or {BY_HAND}."
    elif _status(fault):
        cause = f"the hub answered with status {_status(fault)}"
        cure = f"Try again later, or {BY_HAND}."
    elif _is_disk_full(fault):
        cause = f"the disk of {constants.HF_HUB_CACHE} is full"
        cure = "Make room, or set HF_HUB_CACHE to a folder on another disk."
    elif isinstance(fault, OSError) and fault.filename:
        cause = f"{fault.filename} cannot be written ({fault.strerror})"
        cure = "Set HF_HUB_CACHE to a folder that you can write to."
    else:
        cause = f"the hub cannot be reached ({str(fault).strip() or type(fault).__name__})"
        cure = f"Check the connection, or {BY_HAND}."
    return Unavailable(f"The checkpoint '{checkpoint}' cannot be downloaded: {cause}", cure)


def _not_found(checkpoint: str) -> Unavailable:
    return Unavailable(
        f"The checkpoint '{checkpoint}' cannot be downloaded: it is no folder here, and no public model on the hub",
        "Check the name. For a private model, log in with `hf auth login`.",
    )


def _status(fault: BaseException) -> int | None:
    return getattr(getattr(fault, "response", None), "status_code", None)


def _is_disk_full(fault: BaseException) -> bool:
    """The hub's Xet downloader gives the system's error as text alone."""
    return getattr(fault, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(fault)


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """The client reads its variable once, on import, which the user's program may have done already."""
    from huggingface_hub import constants

    before = constants.HF_HUB_DISABLE_TELEMETRY
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = before
