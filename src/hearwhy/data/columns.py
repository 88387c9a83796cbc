"""The column names that hearwhy understands, and the other ways people write them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from hearwhy.audio.decode import SUFFIXES
from hearwhy.core.errors import InputError, unknown
from hearwhy.core.text import spelling_key

ALIASES = {
    "file": "filename file_name path filepath file_path audio audio_file audio_path wav wav_file wav_path files",
    "speaker": "speaker_id speakerid spk spk_id speaker_code subject subject_id participant participant_id patient_id "
    "client_id",
    "label": "class labels",
    "sex": "gender",
    "age": "age_years age_in_years age_y",
    "transcript": "transcription",
    "start": "start_s start_sec start_time start_seconds",
    "end": "end_s end_sec end_time end_seconds",
}
CANONICAL = {alias: name for name, aliases in ALIASES.items() for alias in (name, *aliases.split())}
HEADER_WITHIN = 50
NOT_METADATA = frozenset({"textgrid", "chat", "prompt_time", "simulated", "trials", "clinician_spans", "put_back"})


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]


def header_score(cells: Iterable[str]) -> tuple[bool, int]:
    """Whether the cells name a `file` column, and how many understood columns they name."""
    understood = {CANONICAL.get(plain_name(cell)) for cell in cells} - {None}
    return "file" in understood, len(understood)


def find_header(rows: Sequence[Row]) -> Row | None:
    """The row near the top that names `file`, and the most other columns."""
    best = max(rows[:HEADER_WITHIN], key=lambda row: header_score(row.cells), default=None)
    return best if best and header_score(best.cells)[0] else None


def names_audio(cell: str) -> bool:
    return PurePath(cell.strip().strip('"')).suffix.lower() in SUFFIXES


def plain_name(header: str) -> str:
    """`Speaker ID` as `speaker_id`."""
    return re.sub(r"[\W_]+", "_", spelling_key(header)).strip("_")


def column_names(headers: Sequence[str]) -> list[str]:
    """A name for each header. An alias takes the understood name only if no other column has it."""
    names = [plain_name(header) for header in headers]
    for canonical, aliases in ALIASES.items():
        alias = next((alias for alias in aliases.split() if alias in names), None)
        if alias and canonical not in names:
            names[names.index(alias)] = canonical
    repeated = next((name for name in names if name and names.count(name) > 1), None)
    if repeated:
        raise InputError(f"The manifest has two columns named '{repeated}'. Rename or remove one.")
    return names


def find_column(name: str, known: Sequence[str]) -> str:
    """The column that the user means by this name."""
    plain = plain_name(name)
    for candidate in (plain, CANONICAL.get(plain, plain)):
        if candidate in known:
            return candidate
    raise unknown("column", name, known)
