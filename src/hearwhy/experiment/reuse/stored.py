"""A study's results.json, read again."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hearwhy.core.errors import InputError
from hearwhy.evaluation.findings import ComparisonFindings, ScoreFindings, StudyFindings
from hearwhy.evaluation.protocol.call import Call
from hearwhy.evaluation.segmentation import SegmenterFindings
from hearwhy.evaluation.word_errors import RecogniserFindings, WordComparisonFindings
from hearwhy.report.paper.files import Findings
from hearwhy.results.records import FORMAT

RESULTS = "results.json"
# By the first of these keys that it has.
KINDS: dict[str, type[Findings]] = {
    "provenance": StudyFindings,
    "is_unheard": ScoreFindings,
    "word_scores": WordComparisonFindings,
    "recipes": ComparisonFindings,
    "vocabulary": RecogniserFindings,
    "syllables": SegmenterFindings,
}


def results_file(run: Any) -> Path:
    """From a result, its folder, or the file itself."""
    path = Path(getattr(run, "folder", run))
    file = path / RESULTS if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{path} holds no {RESULTS}. Name the --out folder of `hearwhy study` or `hearwhy score`.")
    return file


@contextmanager
def reading_results(file: Path) -> Iterator[dict[str, Any]]:
    """What goes wrong in making records of its content is told as damage."""
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{file} was written by a later hearwhy (format {stored['format']}). Upgrade hearwhy.")
        yield stored
    except InputError:
        raise
    except ValueError, LookupError, TypeError, StopIteration:
        raise InputError(f"{file} is damaged, or is not the results of a study. Run the study again.") from None


def stored_call(file: Path) -> Call:
    with reading_results(file) as stored:
        if stored.get("call") is None:
            raise InputError(f"{file} does not record its call. Run `hearwhy study` with the same options instead.")
        return Call.model_validate(stored["call"])


def stored_findings(file: Path) -> tuple[Findings, dict[str, Findings]]:
    """With those of each recipe, if it is a comparison."""
    with reading_results(file) as stored:
        kind = next(kind for key, kind in KINDS.items() if key in stored)
        found = kind.model_validate(_migrated(stored) if kind is StudyFindings else stored)
    names = [each.name for each in found.recipes] if isinstance(found, ComparisonFindings) else []
    return found, {name: stored_findings(results_file(file.parent / name))[0] for name in names}


def _migrated(study: dict[str, Any]) -> dict[str, Any]:
    """The first release had no decision among peers. What it kept too little of to tell a group's size is dropped."""
    if "peer_metrics" in study:
        return study
    for scores in filter(None, (study, study["test"])):
        scores.update(peer_metrics={}, peer_recordings=0, shows_peers=False)
    study["stress"] = []
    if audit := study["audit"]:
        is_confounded = any(each["verdict"] == "confound" for each in audit["shortcuts"])
        audit.update(verdict="confound" if is_confounded else "inconclusive", matched_on=[], subgroups=[])
    return study
