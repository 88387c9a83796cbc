"""A manifest's own columns, kept beside a command's so that nobody has to join the two again."""

from collections.abc import Collection, Sequence

from hearwhy.core.outcome import class_key
from hearwhy.core.recording import Recording
from hearwhy.data.columns import plain_name
from hearwhy.results.tables import Row

CLASH = "manifest_"


def with_manifest_columns(rows: Sequence[Row], recordings: Sequence[Recording], but: Collection[str] = ()) -> list[Row]:
    """They come last. One that has the name of a result, and other cells, is marked as the manifest's."""
    own = {name for row in rows for name in row}
    columns = {"speaker": [each.speaker for each in recordings]}
    for name in dict.fromkeys(name for each in recordings for name in each.columns):
        if name == plain_name(name) and name not in but:  # no header gives any other name
            columns[name] = [each.columns.get(name, "") for each in recordings]
    kept = [dict(row) for row in rows]
    for name, cells in columns.items():
        is_told = all(_same(row.get(name), cell) for row, cell in zip(rows, cells, strict=True) if cell)
        if not is_told:
            for row, cell in zip(kept, cells, strict=True):
                row[CLASH + name if name in own else name] = cell or None
    return kept


def _same(result: object, cell: str) -> bool:
    return result is not None and class_key(str(result)) == class_key(cell)
