"""Results appear whole or not at all, and replace nothing but hearwhy's own earlier files, as it wrote them."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import count
from pathlib import Path, PurePosixPath, PureWindowsPath

from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import InputError, listed
from hearwhy.results.receipt import Receipt, digest
from hearwhy.results.records import Record
from hearwhy.results.staging import remove_if_empty, staging

RECORD = ".hearwhy.json"
# What tells a reader that the results are there. These go first and come last.
SIGNS_OF_COMPLETION = ("results.json", "explanations.json", "findings.json", "transcripts.csv", "report.html")


@contextmanager
def output_folder(
    out: Path, command: str, names: Iterable[str], *, overwrite: bool, inputs: Iterable[Path] = ()
) -> Iterator[Path]:
    """A folder to write into, whose content moves to `out` once the block has succeeded.

    `names` are the files that the command is going to write, so that a clash stops it before the work is done. A name
    that ends in a slash is a folder. `inputs` are the files and folders that it reads.
    """
    earlier = _earlier_files(out, command, overwrite=overwrite, inputs=inputs)
    _require_free(out, names, earlier)
    with staging(out) as stage:
        yield stage
        written = sorted(path.relative_to(stage).as_posix() for path in stage.rglob("*") if path.is_file())
        earlier = _earlier_files(out, command, overwrite=overwrite)  # again: somebody may have edited them meanwhile
        _require_free(out, written, earlier)
        new_digests = {digest(stage / name) for name in written}
        old_digests = {digest(out / name) for name in earlier}
        # Noted before anything moves, so that whatever a crash leaves behind can be overwritten.
        both = Receipt(command=command, files=sorted({*earlier, *written}), sha256=old_digests | new_digests)
        both.save(out / RECORD, stage)
        for name in sorted(earlier, key=lambda name: name not in SIGNS_OF_COMPLETION):
            (out / name).unlink()
            remove_if_empty((out / name).parent, up_to=out)
        _move_into(stage, out)
        Receipt(command=command, files=written, sha256=new_digests).save(out / RECORD, stage)


def optional_folder(
    out: PathLike | None, command: str, names: Iterable[str], *, overwrite: bool, inputs: Iterable[Path] = ()
) -> AbstractContextManager[Path | None]:
    return output_folder(Path(out), command, names, overwrite=overwrite, inputs=inputs) if out else nullcontext()


@contextmanager
def optional_file(
    named: PathLike | None, command: str, *, overwrite: bool, inputs: Iterable[Path], looks_own: Callable[[Path], bool]
) -> Iterator[Path | None]:
    """A path to write to, which replaces the named file once the block has succeeded, if this command wrote that.

    A file without a receipt was moved here, or is of the first release. It is replaced only if it `looks_own`, and a
    copy is kept, since nothing tells whether it was edited.
    """
    if not named:
        yield None
        return
    out = Path(named)
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out a file name, such as {out / 'results.csv'}.")
    _require_no_input([out], inputs)
    _require_replaceable(out, command, overwrite=overwrite, looks_own=looks_own)
    with staging(out.parent) as stage:
        staged = stage / out.name
        yield staged
        _require_replaceable(out, command, overwrite=overwrite, looks_own=looks_own)  # it may have been edited since
        receipt = _receipt_beside(out)
        digests = {digest(staged)}
        if _has_content(out):
            if not Receipt.read(receipt) and digest(out) not in digests:
                _keep_copy(out)
            digests.add(digest(out))  # a crash may leave it under the new receipt
        Receipt(command=command, files=[out.name], sha256=digests).save(receipt, stage)
        staged.replace(out)


def is_own_file(file: Path) -> bool:
    """Whether a command wrote this single file, and nobody has changed it since."""
    receipt = Receipt.read(_receipt_beside(file))
    return receipt is not None and not receipt.is_changed(file, _receipt_beside(file))


def write_files(stage: Path, files: Mapping[str, str | Record]) -> None:
    """Pages as they are, and findings as JSON."""
    for name, content in files.items():
        text = content if isinstance(content, str) else content.model_dump_json(indent=1)
        (stage / name).write_text(text, encoding="utf-8", errors="backslashreplace")


def safe_stem(file: str) -> str:
    """Only a name's letters and digits get into a path."""
    return re.sub(r"\W+", "_", PureWindowsPath(file).stem)[:40]


def _earlier_files(out: Path, command: str, *, overwrite: bool, inputs: Iterable[Path] = ()) -> set[str]:
    """The files of an earlier run, if all of them may be replaced."""
    receipt = Receipt.read(out / RECORD)
    if receipt is None:
        return set()
    inside = out.resolve()
    present = [name for name in receipt.files if (out / name).is_file()]
    names = {name for name in present if (out / name).parent.resolve().is_relative_to(inside)}
    if not names:
        return names
    if receipt.command != command:
        raise InputError(f"{out} holds the results of `hearwhy {receipt.command}`. Choose another --out.")
    files = [out / name for name in sorted(names)]
    subfolders = {file.parent for file in files} - {out}
    _require_no_input([*files, *subfolders], inputs)
    _require_unchanged(file for file in files if receipt.is_changed(file, out / RECORD))
    _require_permission(out, overwrite=overwrite)
    return names


def _require_replaceable(out: Path, command: str, *, overwrite: bool, looks_own: Callable[[Path], bool]) -> None:
    if not out.exists() or (out.is_file() and not _has_content(out)):
        return
    receipt = Receipt.read(_receipt_beside(out))
    is_own = receipt.command == command if receipt else looks_own(out)
    if not (is_own and out.is_file()):
        raise InputError(f"{out} exists, and this command did not write it as it is. Choose another --out.")
    if receipt and receipt.is_changed(out, _receipt_beside(out)):
        _require_unchanged([out])
    _require_permission(out, overwrite=overwrite)


def _require_no_input(files: Iterable[Path], inputs: Iterable[Path]) -> None:
    replaced = {_identity(file): file for file in files if file.exists()}
    if not replaced:
        return
    for path in filter(os.path.exists, inputs):
        if _identity(path) in replaced:
            raise InputError(
                f"{replaced[_identity(path)]} is an input of this run and will not be replaced, even with "
                "--overwrite. Choose another --out."
            )


def _require_unchanged(changed: Iterable[Path]) -> None:
    if names := listed(changed):
        raise InputError(
            f"{names} changed after hearwhy wrote it and will not be replaced, even with --overwrite. Move that away, "
            "or choose another --out."
        )


def _require_permission(out: Path, *, overwrite: bool) -> None:
    if not overwrite:
        raise InputError(f"{out} holds earlier results. Add --overwrite to replace them, or choose another --out.")


def _require_free(out: Path, names: Iterable[str], own: Collection[str]) -> None:
    """No name is taken, and neither a file nor a link stands where a folder is needed."""
    taken = []
    for name in names:
        folders = [str(each) for each in PurePosixPath(name).parents[:-1]]
        if name.endswith("/"):
            folders.append(name.removesuffix("/"))
        elif os.path.lexists(out / name):
            taken.append(name)
        taken += [each for each in folders if (out / each).is_symlink() or (out / each).is_file()]
    foreign = [name for name in dict.fromkeys(taken) if name not in own]
    if foreign:
        raise InputError(
            f"{out} holds {listed(foreign)}, which hearwhy has no record of writing and will not replace, even with "
            "--overwrite. Move that away, or choose another --out."
        )


def _identity(path: Path) -> tuple[int, int]:
    """Equal for all names of one file."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _has_content(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _receipt_beside(file: Path) -> Path:
    """One for each file, so that runs which write into one folder at once do not lose each other's."""
    return file.with_name(f".{file.name}{RECORD}")


def _keep_copy(file: Path) -> None:
    copies = (file.with_name(f"{file.name}.{number}.bak") for number in count(1))
    copy = next(each for each in copies if not os.path.lexists(each))
    shutil.copy2(file, copy)
    print(f"hearwhy cannot tell whether {file} was edited, and has kept it as {copy.name}.", file=sys.stderr)


def _move_into(source: Path, target: Path) -> None:
    for entry in sorted(source.iterdir(), key=lambda entry: entry.name in SIGNS_OF_COMPLETION):
        if entry.is_dir() and (target / entry.name).is_dir():
            _move_into(entry, target / entry.name)
        else:
            entry.rename(target / entry.name)
