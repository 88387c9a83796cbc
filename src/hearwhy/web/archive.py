"""All that is held on one person, as a ZIP file that people can read and the app can import.

It is laid out as the data folder is, with names in the place of ids: `P1.json`, `P1/2026-01-05.json` and
`P1/2026-01-05/01-vowel.json`, beside its sound.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from hearwhy.assessment.change import Occasion
from hearwhy.results.tables import Row
from hearwhy.web.exports import csv_bytes, file_name
from hearwhy.web.pages import page
from hearwhy.web.store import Store
from hearwhy.web.visit_takes import NumberedTake, VisitTakes

UNREADABLE = "unreadable"
Files = Mapping[str, bytes]


def write_archive(file: IO[bytes], store: Store, person: str, reports: Mapping[str, Files], progress: Files) -> None:
    """`reports` are each visit's files by its id, where it could be analysed."""
    stored = store.people.get(person)
    top = file_name(stored.code)
    visits = store.visits(person)
    unread = [path for name in visits.read()[1] for path in visits.files_of(name)]
    listed = []
    manifest = []
    with ZipFile(file, "w", strict_timestamps=False) as archive:
        archive.writestr(f"{top}.json", stored.model_dump_json(indent=1))
        for name, content in progress.items():
            archive.writestr(f"{top}/{name}", content)
        for occasion, visit in store.occasions(person).items():
            own = VisitTakes.read(store, person, visit.id)
            folder = f"{top}/{file_name(occasion)}"
            files = reports.get(visit.id, {})
            _write_visit(archive, folder, own, files)
            unread += [path for name in own.unread for path in store.takes(person, visit.id).files_of(name)]
            listed.append((occasion, folder, own, files))
            manifest += [_manifest_row(folder, occasion, own, each) for each in own.counted]
        kept = _write_unread(archive, unread, store.people.folder)
        if manifest:
            archive.writestr("manifest.csv", csv_bytes(manifest, store.spare))
        index = page("archive.html", person=stored, top=top, visits=listed, progress=progress, unread=kept)
        archive.writestr("index.html", index)


def _write_visit(archive: ZipFile, folder: str, own: VisitTakes, files: Files) -> None:
    archive.writestr(f"{folder}.json", own.visit.model_dump_json(indent=1))
    for name, content in files.items():
        archive.writestr(f"{folder}/{name}", content)
    for each in own.takes:
        archive.writestr(f"{folder}/{each.stem}.json", each.take.model_dump_json(indent=1))
        if each.path.is_file():
            archive.write(each.path, f"{folder}/{each.stem}{each.take.suffix}")


def _write_unread(archive: ZipFile, paths: list[Path], root: Path) -> list[str]:
    """As they lie in the data folder. Gives their names."""
    names = []
    for path in (each for own in paths for each in (own, *own.rglob("*")) if each.is_file()):
        names.append(f"{UNREADABLE}/{path.relative_to(root).as_posix()}")
        archive.write(path, names[-1])
    return names


def _manifest_row(folder: str, occasion: Occasion, own: VisitTakes, each: NumberedTake) -> Row:
    """The spans that are left out and the syllables are in the TextGrid beside the sound."""
    recording = each.recording()
    return {
        "file": f"{folder}/{each.stem}{each.take.suffix}",
        "speaker": own.person.code,
        "date": str(occasion.date),
        "visit": occasion.visit,
        "task": recording.task,
        "trials": ", ".join(recording.trials),
        "sex": own.person.sex,
        "age": own.person.age_at(occasion.date),
        "language": own.person.language,
        "channel": recording.channel,
        "prompt_time": recording.prompt_time,
        "put_back": recording.put_back,
        "correct": recording.correct,
        **{name: recording.columns.get(name) for name in ("transcript", "target", "cue")},
    }
