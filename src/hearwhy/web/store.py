"""The clinic's data as plain files: people/<person>/<visit>/<take>, and pictures/."""

import datetime
import json
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hearwhy.assessment.change import Occasion
from hearwhy.core.busy_files import when_free
from hearwhy.core.errors import InputError
from hearwhy.core.text import spelling_key
from hearwhy.web.migrations import set_aside_syllable_files, upgraded
from hearwhy.web.records import FORMAT, Person, Picture, Stored, Take, Visit

ID = re.compile("[0-9a-f]{16}")
UNFINISHED = ".unfinished"
ADDRESS = "address"  # of the running app
FOLDERS = ("people", "pictures", "models", UNFINISHED)
RESTORE = "Restore it from a backup."
LITTER = ("lock", ADDRESS, ".DS_Store", "desktop.ini")


class NotThere(InputError):
    """No such person, visit, take or picture."""


def parsed[Kept: Stored](kind: type[Kept], content: bytes, name: str) -> Kept:
    """A record of this or an earlier format. `name` is what an error calls its file."""
    try:
        stored = json.loads(content)
        if stored["format"] > FORMAT:
            raise InputError(f"{name} was saved by a later hearwhy. Upgrade hearwhy.")
        return kind.model_validate(upgraded(kind, stored))
    except InputError:
        raise
    except ValueError, KeyError, TypeError:
        raise InputError(f"{name} is damaged. {RESTORE}") from None


def _holds_anything(path: Path) -> bool:
    return path.is_file() or any(path.glob("*"))


@dataclass(frozen=True)
class Shelf[Kept: Stored]:
    """Records of one kind, as `<id>.json`. All else that belongs to one has a name that starts with its id."""

    folder: Path
    kind: type[Kept]
    spare: Path

    def path(self, name: str, suffix: str = "") -> Path:
        if not ID.fullmatch(name):
            raise NotThere("There is no such page.")
        return self.folder / f"{name}{suffix}"

    def get(self, name: str) -> Kept:
        path = self.path(name, ".json")
        try:
            return parsed(self.kind, when_free(path.read_bytes), str(path))
        except FileNotFoundError:
            raise NotThere(f"This {self.kind.__name__.lower()} does not exist, or was deleted.") from None

    def read(self, expected: Collection[str] = ()) -> tuple[list[Kept], dict[str, str]]:
        """Oldest first, and what is wrong with those that cannot be read, by id.

        A record is missed if it is `expected`, or if something that belongs to it is left.
        """
        records = []
        faults = {}
        present = {path.name[:16] for path in self.folder.glob("*")}
        for name in sorted(filter(ID.fullmatch, present.union(expected))):
            try:
                records.append(self.get(name))
            except NotThere:
                if name in expected or any(map(_holds_anything, self.files_of(name))):
                    faults[name] = f"{self.path(name, '.json')} is missing. {RESTORE}"
            except InputError as error:
                faults[name] = str(error)
        return sorted(records, key=lambda each: each.made), faults

    def all(self) -> list[Kept]:
        return self.read()[0]

    def put(self, record: Kept) -> Kept:
        self.write(self.path(record.id, ".json"), record.model_dump_json(indent=1).encode())
        return record

    def write(self, path: Path, content: bytes) -> None:
        with self.writing(path) as file:
            file.write(content)

    @contextmanager
    def writing(self, path: Path) -> Iterator[IO[bytes]]:
        """The file appears whole and on the disk, or not at all."""
        with tempfile.NamedTemporaryFile(dir=self.spare, delete=False) as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                file.close()
                when_free(Path(file.name).replace, path)
            except FileNotFoundError:
                raise NotThere("The person or the visit was deleted meanwhile.") from None
            finally:
                file.close()
                Path(file.name).unlink(missing_ok=True)

    def files_of(self, name: str) -> list[Path]:
        return sorted(self.folder.glob(f"{self.path(name).name}*"), key=lambda path: path.suffix != ".json")

    def delete(self, name: str) -> None:
        """All of it is moved away first, so that what a crash leaves is removed at the next start."""
        bin_ = Path(tempfile.mkdtemp(dir=self.spare))
        self.move(name, bin_)
        shutil.rmtree(bin_)

    def move(self, name: str, folder: Path) -> None:
        """The record goes last."""
        for path in reversed(self.files_of(name)):
            when_free(path.rename, folder / path.name)


@dataclass(frozen=True)
class Store:
    root: Path

    def prepare(self) -> None:
        """A folder that holds other things is refused, since it is going to be closed to other users."""
        cure = "Give --data an empty folder, or one that the app made."
        if self.root.is_file():
            raise InputError(f"{self.root} is a file. {cure}")
        if self.root.is_dir() and not (self._is_the_apps() or self._is_empty()):
            raise InputError(f"{self.root} holds other files. {cure}")
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root.chmod(0o700)
        for name in FOLDERS:
            (self.root / name).mkdir(mode=0o700, exist_ok=True)

    def _is_the_apps(self) -> bool:
        """It has all that the app makes at its start, or else its records: a backup may drop empty folders."""
        return all((self.root / name).is_dir() for name in FOLDERS) or bool(self.people.all() or self.pictures.all())

    def _is_empty(self) -> bool:
        """But for what a start that was cut short, or a file manager, leaves."""
        for each in self.root.iterdir():
            is_unused = each.name in FOLDERS and each.is_dir() and not any(each.iterdir())
            if not is_unused and each.name not in LITTER:
                return False
        return True

    def clear_unfinished(self) -> None:
        shutil.rmtree(self.spare)
        self.spare.mkdir(mode=0o700)

    @property
    def spare(self) -> Path:
        return self.root / UNFINISHED

    @property
    def people(self) -> Shelf[Person]:
        return Shelf(self.root / "people", Person, self.spare)

    @property
    def pictures(self) -> Shelf[Picture]:
        return Shelf(self.root / "pictures", Picture, self.spare)

    def visits(self, person: str) -> Shelf[Visit]:
        return _within(self.people, person, Visit)

    def takes(self, person: str, visit: str) -> Shelf[Take]:
        shelf = _within(self.visits(person), visit, Take)
        set_aside_syllable_files(shelf.folder)
        return shelf

    def occasions(self, person: str) -> dict[Occasion, Visit]:
        """By date, and those of one day as they were made."""
        occasions = {}
        counts: Counter[datetime.date] = Counter()
        for visit in sorted(self.visits(person).all(), key=lambda each: each.date):
            counts[visit.date] += 1
            occasions[Occasion(visit.date, counts[visit.date])] = visit
        return occasions

    def occasion_of(self, person: str, visit: str) -> Occasion:
        found = (occasion for occasion, each in self.occasions(person).items() if each.id == visit)
        return next(found, Occasion(self.visits(person).get(visit).date))

    def require_own_code(self, person: Person) -> None:
        others = [each for each in self.people.all() if each.id != person.id]
        if any(spelling_key(each.code) == spelling_key(person.code) for each in others):
            raise InputError(f"There is a person with the code {person.code} already. Open them, or change one code.")


def _within[Kept: Stored](shelf: Shelf, name: str, kind: type[Kept]) -> Shelf[Kept]:
    shelf.get(name)
    shelf.path(name).mkdir(mode=0o700, exist_ok=True)
    return Shelf(shelf.path(name), kind, shelf.spare)
