"""`ratings`: clinicians' filled sheets, summed up as CLINIC-GENIE's table 4."""

from collections.abc import Sequence

from hearwhy.core.arguments import PathLike, several, takes_paths
from hearwhy.data.files_read import files_read
from hearwhy.narrative.rating_sheet import RATING_TABLE, rating_row, read_ratings
from hearwhy.report.notebook import Table
from hearwhy.results.tables import Row, optional_table, write_table


@takes_paths("sheets", "key", "out")
def ratings(
    sheets: PathLike | Sequence[PathLike],
    key: PathLike,
    out: PathLike | None = None,
    *,
    sheet: str | None = None,
    overwrite: bool = False,
) -> Table[Row]:
    """Sum up the blinded sheets of `evaluate`, once clinicians have filled them in.

    Args:
        sheets: One sheet for each rater. It may have blanks.
        key: The `key.csv` that was written with them.
        out: A file for the table. Without it, none is written.
        sheet: The sheet to read, where a workbook has several.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        A table of each configuration's mean rating, with its SD and count.

    Example:
        >>> hearwhy.ratings(["first.csv", "second.csv"], "judged/key.csv")
    """
    given = read_ratings(several(sheets), key, sheet)
    rows = [rating_row(name, given[name]) for name in sorted(given)]
    with optional_table(out, RATING_TABLE, overwrite=overwrite, inputs=files_read([sheets, key])) as path:
        if path:
            write_table(path, rows)
    return Table(rows, rows)
