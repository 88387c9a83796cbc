"""How a segmenter or a recogniser was trained, beside its own kind of scores."""

from typing import Any

from hearwhy.core.recording import Skipped
from hearwhy.evaluation.findings import Learning
from hearwhy.evaluation.protocol.call import Call
from hearwhy.evaluation.protocol.folds import FoldScheme
from hearwhy.results.records import FORMAT, Notice, Record


class NetworkRun(Record, frozen=True):
    format: int = FORMAT
    recipe: str
    settings: dict[str, Any]
    simulated: bool
    folds: int
    seed: int
    protocol: FoldScheme = FoldScheme()
    learning: list[Learning]
    warnings: list[Notice]
    skipped: list[Skipped]
    versions: dict[str, str]
    call: Call | None = None
