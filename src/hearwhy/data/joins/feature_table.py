"""A table of features from another program, with a row for each recording or for each speaker."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Self

from hearwhy.audio.decode import SUFFIXES
from hearwhy.core.errors import InputError, listed
from hearwhy.core.recording import Recording
from hearwhy.core.text import NOT_AVAILABLE, number, spelling_key
from hearwhy.data.cells import NotUnderstood, parse_seconds
from hearwhy.data.columns import column_names
from hearwhy.data.joins.speaker_sheet import SpeakerIndex
from hearwhy.data.manifest import STRUCTURE
from hearwhy.data.speakers import file_of
from hearwhy.data.table import TableSource, read_plain_table
from hearwhy.results.records import Notice

# Row numbers would give away the label of a table that is sorted by it.
NO_FEATURES = frozenset({*STRUCTURE, "label", "name", "id", "index", "unnamed_0", "fold", "frameindex", "frametime"})
SAME_START_S = 0.01
NOT_IN_TABLE = "the table of features has no row for it"


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """`key` is the column that says whose a row is, and `names` are the features."""

    source: TableSource
    key: str
    names: tuple[str, ...]
    rows: list[dict[str, str]]
    notices: list[Notice]

    @classmethod
    def read(cls, source: TableSource, *, but: Collection[str] = (), names: Sequence[str] | None = None) -> Self:
        """Without `names`, every column of numbers is a feature, `but` those of the corpus itself."""
        table = read_plain_table(source)
        renamed = dict(zip(table.names, column_names(table.names), strict=True))
        rows = [{renamed[name]: cell for name, cell in cells.items()} for _, cells in table.rows]
        columns = [name for name in renamed.values() if name]
        key = next((name for name in ("file", "name", "speaker") if name in columns), None)
        if key is None:
            raise InputError(f"{source} needs a column `file` or `speaker`, which says whose features a row holds.")
        notices: list[Notice] = []
        if names is None:
            names, notices = _features_among(columns, rows, but)
        if not names:
            raise InputError(
                f"{source} has no column of numbers, but for those that the corpus has too, which are left out. To "
                "use one of those as a feature, give it another name in this table."
            )
        lacking = sorted(set(names) - set(columns))
        if lacking:
            raise InputError(f"{source} lacks features that the model reads: {listed(lacking)}. Add them.")
        return cls(source, key, tuple(names), rows, notices)

    def joined(self, recordings: Sequence[Recording]) -> list[Recording]:
        """One that the table lacks stays without features."""
        places = self._by_speaker(recordings) if self.key == "speaker" else self._by_file(recordings)
        if all(at is None for at in places):
            raise InputError(
                f"No row of {self.source} is of these recordings. Its `{self.key}` must name them as the corpus does, "
                f"such as {recordings[0].speaker if self.key == 'speaker' else recordings[0].file}."
            )
        return [
            each if at is None else replace(each, features=tuple(_value(self.rows[at].get(n, "")) for n in self.names))
            for each, at in zip(recordings, places, strict=True)
        ]

    def _by_speaker(self, recordings: Sequence[Recording]) -> list[int | None]:
        codes = [cells.get("speaker", "") for cells in self.rows]
        filled = [spelling_key(code) for code in codes if code]
        if len(set(filled)) < len(filled):
            raise InputError(f"{self.source} has several rows for one speaker. Add a `file` column, or keep one each.")
        index = SpeakerIndex(codes)
        return [index.find(each.speaker) for each in recordings]

    def _by_file(self, recordings: Sequence[Recording]) -> list[int | None]:
        by_stem = defaultdict(list)
        for at, cells in enumerate(self.rows):
            if parts := _parts(cells.get(self.key, "")):
                by_stem[parts[-1]].append((at, parts))
        places = []
        owners: dict[int, Hashable] = {}
        for recording in recordings:
            own = _parts(recording.file)
            found = self._fitting(recording, by_stem[own[-1]] if own else [])
            span = (file_of(recording), recording.start)
            if len(found) > 1 or (found and owners.setdefault(found[0], span) != span):
                raise InputError(
                    f"{self.source} does not tell which row is that of {recording.file}. Give each recording one row, "
                    "with its folder in `file`, and with its `start` if it is a span."
                )
            places.append(found[0] if found else None)
        return places

    def _fitting(self, recording: Recording, named: Sequence[tuple[int, tuple[str, ...]]]) -> list[int]:
        """The rows of its file and span. A path may be longer or shorter than the corpus's, if their ends agree."""
        own = _parts(recording.file)
        whole = _parts(recording.source.absolute().as_posix()) if isinstance(recording.source, Path) else own
        spans = [(at, parts) for at, parts in named if _same_start(self.rows[at], recording)]
        exact = [at for at, parts in spans if parts in (own, whole)]
        return exact or [at for at, parts in spans if parts[-len(own) :] == own or whole[-len(parts) :] == parts]


def _features_among(
    columns: Sequence[str], rows: Sequence[dict[str, str]], of_corpus: Collection[str]
) -> tuple[list[str], list[Notice]]:
    """With a warning for the columns that have numbers, and are left out."""
    names = []
    left_out = defaultdict(list)
    for name in columns:
        cells = [each.get(name, "") for each in rows]
        own_name = name.removeprefix("manifest_")
        if own_name in NO_FEATURES or all(math.isnan(_value(cell)) for cell in cells):
            continue
        if own_name in of_corpus:
            left_out["the corpus has them too. To use one as a feature, give it another name there"].append(name)
        elif _holds_numbers(cells):
            names.append(name)
        else:
            left_out["they hold much text. Leave a cell empty where its number is missing"].append(name)
    messages = [f"Of the table of features, {listed(own)} were left out, since {why}." for why, own in left_out.items()]
    return names, [Notice(code="features-left-out", message=each) for each in messages]


def _parts(file: str) -> tuple[str, ...]:
    """Without the suffix, since the features may be of a converted copy. openSMILE puts a name in quotes."""
    path = PurePosixPath(file.strip("'").replace("\\", "/"))
    return (path.with_suffix("") if path.suffix.lower() in SUFFIXES else path).parts


def _same_start(cells: dict[str, str], recording: Recording) -> bool:
    try:
        return recording.start is None or abs(parse_seconds(cells["start"]) - recording.start) < SAME_START_S
    except KeyError, NotUnderstood:
        return True


def _value(cell: str) -> float:
    if "_" in cell:  # `float` would read the code 001_2 as 12
        return math.nan
    try:
        value = float(cell)  # quicker than `number`, which also reads a decimal comma
    except ValueError:
        value = math.nan if (found := number(cell)) is None else found
    return value if math.isfinite(value) else math.nan


def _holds_numbers(cells: Sequence[str]) -> bool:
    others = [cell for cell in cells if math.isnan(_value(cell))]
    words = sum(spelling_key(cell).strip("-") not in {*NOT_AVAILABLE, "inf", "undefined"} for cell in others)
    return len(cells) - len(others) > 4 * words
