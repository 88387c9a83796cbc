"""A visit's findings as files for other programs, and their names."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from hearwhy.assessment.findings import AssessmentFindings, Recorded
from hearwhy.core.tier import Span, Tier
from hearwhy.data.textgrid import write_textgrid
from hearwhy.report.measurement_table import measurement_rows
from hearwhy.results.tables import Row, Rows, write_csv

NAMING_COLUMNS = {"target", "correct", "overruled", "error_type", "cue", "latency_s"}


def file_name(*parts: object) -> str:
    """All of a code stays in it, so that `P.001` and `2026/014` are still told from their neighbours."""
    return re.sub(r"[^\w.-]+", "-", "-".join(map(str, parts))).strip(".-") or "person"


def measure_rows(findings: AssessmentFindings) -> list[Row]:
    measured = [
        (each, one.model_copy(update={"file": each.file, "speaker": ""}))
        for each in findings.recordings
        for one in each.measurements
    ]
    rows = measurement_rows([one for _, one in measured])
    for row, (each, _) in zip(rows, measured, strict=True):
        if each.transcript and each.transcript.naming:
            row["text"] = each.transcript.text
            row["verdict"] = each.transcript.naming.verdict
            row.update(each.transcript.naming.model_dump(include=NAMING_COLUMNS))
    return rows


def csv_bytes(rows: Rows, spare: Path) -> bytes:
    return _written(lambda path: write_csv(path, rows), spare)


def textgrid_bytes(recorded: Recorded, spare: Path) -> bytes:
    """Beside the sound, it gives `measure` the same syllables and the same spans to leave out."""
    left_out = tuple(Span(each.start, each.end, "clinician") for each in recorded.excluded)
    tiers = [*_tiers(recorded), Tier("clinician", left_out)]
    return _written(lambda path: write_textgrid(path, tiers, end=recorded.seconds or 1), spare)


def _tiers(recorded: Recorded) -> list[Tier]:
    trials = [each for each in recorded.measurements if each.trial and each.segments]
    if trials:
        whole = tuple(Span(each.segments[0].start, each.segments[-1].end, each.task) for each in trials)
        numbered = (pair for each in trials for pair in enumerate(each.segments, start=1))
        syllables = tuple(Span(span.start, span.end, str(number)) for number, span in numbered)
        return [Tier("trials", whole), Tier("syllables", syllables)]
    speech = tuple(Span(each.start or 0, each.end or 0, each.task) for each in recorded.measurements)
    expirations = tuple(span for each in recorded.measurements for span in each.segments)
    utterances = recorded.transcript.utterances if recorded.transcript else []
    words = tuple(Span(word.start, word.end, word.text) for utterance in utterances for word in utterance)
    # An empty tier of words would be read back as a transcript in which nothing is said.
    tiers = (Tier("speech", speech), Tier("expirations", expirations), Tier("words", words))
    return [each for each in tiers if each.spans]


def _written(write: Callable[[Path], None], spare: Path) -> bytes:
    """By way of the data folder, which nobody else can read."""
    with tempfile.TemporaryDirectory(dir=spare) as folder:
        path = Path(folder, "export")
        write(path)
        return path.read_bytes()
