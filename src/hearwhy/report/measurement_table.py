"""Measurements as the rows of a table."""

from collections.abc import Sequence

from hearwhy.inference.measurement import Measurement
from hearwhy.measures.catalogue import MEASURES, measures_of
from hearwhy.results.tables import Row, TableKind

MEASUREMENT_TABLE = TableKind(
    "measure",
    always=("file", "task", "reason", "quality", "level_sd_db"),
    others=(*Measurement.model_fields, *MEASURES),
)


def measurement_rows(measurements: Sequence[Measurement]) -> list[Row]:
    offered = {name for task in {each.task for each in measurements} for name in measures_of(task)}
    found = {name for each in measurements for name in (*each.values, *each.missing)}
    names = [name for name, about in MEASURES.items() if name in offered and (name in found or not about.needs)]
    filled = [name for name in Measurement.model_fields if any(getattr(each, name) for each in measurements)]
    before = ["file", "speaker", "task", "trial", "start", "end"]
    for name in ("speaker", "trial"):
        if name not in filled:
            before.remove(name)
    after = [name for name in ("f0_floor_hz", "segmenter", "textgrid", "transcript_from") if name in filled]
    rows = []
    for each in measurements:
        row: Row = {name: getattr(each, name) for name in before}
        for name in names:
            row[name] = _plain(name, each.values.get(name))
        row["reason"] = each.reason
        row["quality"] = "; ".join(each.quality)
        for name in after:
            row[name] = getattr(each, name)
        row["quality_note"] = each.quality_note
        rows.append(row)
    return rows


def _plain(name: str, value: float | None) -> float | None:
    return int(value) if value is not None and MEASURES[name].unit == "count" else value
