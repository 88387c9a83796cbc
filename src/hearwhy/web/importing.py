"""A person from an archive. Only its records and sounds are read, and none of its names becomes a path."""

import shutil
import zlib
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from hearwhy.audio.decode import SUFFIXES
from hearwhy.core.errors import InputError
from hearwhy.web.analysis import FINDINGS
from hearwhy.web.fields import new_id
from hearwhy.web.guard import LARGEST_UPLOAD
from hearwhy.web.records import Person, Stored, Take, Visit
from hearwhy.web.store import Store, parsed

NO_ARCHIVE = "That is no archive of one person, or it is damaged. Choose a ZIP file that “Export everything” made."


def unpack(file: IO[bytes], stage: Store) -> Person:
    """Into an empty store, from which the person can be moved once all of them is there."""
    try:
        with ZipFile(file) as archive:
            _require_room(archive, stage.root)
            return _unpack_person(archive, stage)
    except BadZipFile, zlib.error, EOFError, RuntimeError:  # the last is for a password or an unknown compression
        raise InputError(NO_ARCHIVE) from None


def _require_room(archive: ZipFile, folder: Path) -> None:
    sizes = [each.file_size for each in archive.infolist()]
    if max(sizes, default=0) > LARGEST_UPLOAD:
        raise InputError(NO_ARCHIVE)
    if sum(sizes) > shutil.disk_usage(folder).free:
        raise InputError("The disk has no room for that archive. Make room, and import it again.")


def _unpack_person(archive: ZipFile, stage: Store) -> Person:
    people = _records(archive, "", Person)
    if len(people) != 1:
        raise InputError(NO_ARCHIVE)
    ((top, stored),) = people.items()
    person = stage.people.put(stored.model_copy(update={"id": new_id()}))
    names = set(archive.namelist())
    for folder, visit in _records(archive, top, Visit).items():
        stage.visits(person.id).put(visit)
        shelf = stage.takes(person.id, visit.id)
        for stem, take in _records(archive, folder, Take).items():
            if take.suffix not in SUFFIXES:
                raise InputError(NO_ARCHIVE)
            shelf.put(take)
            if stem + take.suffix in names:  # a sound that was lost is missed here too
                with archive.open(stem + take.suffix) as sound, shelf.writing(shelf.path(take.id, take.suffix)) as copy:
                    shutil.copyfileobj(sound, copy)
    return person


def _records[Kept: Stored](archive: ZipFile, folder: str, kind: type[Kept]) -> dict[str, Kept]:
    """By their names without the suffix."""
    records = {}
    for name in archive.namelist():
        path = PurePosixPath(name)
        is_record = path.suffix == ".json" and (kind is not Take or path.name != FINDINGS)
        if is_record and path.parent == PurePosixPath(folder):
            records[name.removesuffix(".json")] = parsed(kind, archive.read(name), f"The archive's {name}")
    return records
