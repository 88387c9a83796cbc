"""A sheet with a row for each speaker, whose columns are given to all their recordings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from hearwhy.core.errors import InputError, listed
from hearwhy.core.recording import Corpus, Recording
from hearwhy.core.text import readable_name, spelling_key
from hearwhy.data.columns import column_names
from hearwhy.data.known_columns import Parsers, with_cells
from hearwhy.data.manifest import STRUCTURE, parsers_for, tidy_cells
from hearwhy.data.speakers import speaker_key
from hearwhy.data.table import TableSource, read_plain_table
from hearwhy.results.records import Notice

OF_ONE_RECORDING = (*STRUCTURE, "textgrid", "clinician_spans", "prompt_time")


class SpeakerIndex:
    """Finds a speaker among a table's codes. A spreadsheet makes 7 of `007`, which counts if no other code is alike."""

    def __init__(self, codes: Sequence[str]) -> None:
        self._exact = {spelling_key(code): at for at, code in enumerate(codes) if code}
        self._alike = defaultdict(list)
        for code, at in self._exact.items():
            self._alike[speaker_key(code)].append(at)

    def find(self, speaker: str) -> int | None:
        alike = self._alike.get(speaker_key(speaker), [])
        return self._exact.get(spelling_key(speaker), alike[0] if len(alike) == 1 else None)


@dataclass(frozen=True, eq=False)
class SpeakerSheet:
    """`rows` has each row's place, such as `Row 3 of speakers.csv`, and its cells."""

    names: list[str]
    rows: list[tuple[str, dict[str, str]]]
    index: SpeakerIndex
    parsers: Parsers

    @classmethod
    def read(cls, source: TableSource, speakers: Sequence[str]) -> Self:
        """Without a `speaker` column, the one that holds most of the corpus's `speakers` stands for it."""
        table = read_plain_table(source)
        renamed = dict(zip(table.names, column_names(table.names), strict=True))
        rows = [{renamed[name]: cell for name, cell in cells.items()} for _, cells in table.rows]
        names = [name for name in renamed.values() if name]
        tidy_cells(rows, names)

        def found_in(column: str) -> int:
            index = SpeakerIndex([cells.get(column, "") for cells in rows])
            return sum(index.find(speaker) is not None for speaker in set(speakers))

        key = "speaker" if "speaker" in names else max(names, key=found_in, default="")
        if not found_in(key):
            raise InputError(
                f"No column of {source} names a speaker of the corpus, such as {listed(dict.fromkeys(speakers))}. "
                "Give it a `speaker` column with their codes, or change --speaker-pattern."
            )
        _require_one_row_each(rows, key, source)
        kept = [name for name in names if name != key and name not in OF_ONE_RECORDING]
        described = [
            (f"Row {line} of {readable_name(source.name)}", {name: cells[name] for name in kept if name in cells})
            for (line, _), cells in zip(table.rows, rows, strict=True)
        ]
        return cls(kept, described, SpeakerIndex([cells.get(key, "") for cells in rows]), parsers_for(rows))

    def joined(self, corpus: Corpus) -> tuple[Corpus, list[Notice]]:
        """The sheet fills only the cells that a recording's own row leaves empty."""
        recordings = []
        missing = set()
        differing = defaultdict(set)
        for recording in corpus:
            at = self.index.find(recording.speaker)
            if at is None:
                missing.add(recording.speaker)
                recordings.append(recording)
                continue
            place, cells = self.rows[at]
            as_in_sheet = self._with(replace(recording, columns={}), cells, place).columns
            for name in cells.keys() & recording.columns.keys():
                if spelling_key(as_in_sheet[name]) != spelling_key(recording.columns[name]):
                    differing[name].add(recording.speaker)
            new = {name: cell for name, cell in cells.items() if name not in recording.columns}
            recordings.append(self._with(recording, new, place))
        names = tuple(dict.fromkeys([*corpus.column_names, *self.names]))
        return replace(corpus, recordings=tuple(recordings), column_names=names), _notices(missing, differing)

    def _with(self, recording: Recording, cells: Mapping[str, str], place: str) -> Recording:
        return with_cells(replace(recording, columns={**recording.columns, **cells}), cells, place, self.parsers)


def _require_one_row_each(rows: Sequence[dict[str, str]], key: str, source: TableSource) -> None:
    first: dict[str, dict[str, str]] = {}
    named = [cells for cells in rows if key in cells]
    repeated = [cells[key] for cells in named if first.setdefault(spelling_key(cells[key]), cells) != cells]
    if repeated:
        raise InputError(
            f"The sheet of speakers, {source}, has several rows that differ for {listed(dict.fromkeys(repeated))}. "
            "Keep one for each speaker, and put what changes between visits in a manifest."
        )


def _notices(missing: set[str], differing: Mapping[str, set[str]]) -> list[Notice]:
    notices = []
    if missing:
        message = f"{len(missing)} speaker(s) are not in the sheet of speakers, so its columns are empty for them."
        notices.append(Notice(code="not-in-sheet", message=message, files=tuple(sorted(missing))))
    for name, speakers in sorted(differing.items()):
        message = (
            f"For {len(speakers)} speaker(s), the sheet of speakers gives another '{name}' than the corpus does. The "
            "corpus's own was kept."
        )
        notices.append(Notice(code="sheet-differs", message=message, files=tuple(sorted(speakers))))
    return notices
