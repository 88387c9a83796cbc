"""An assessment that was written earlier, read back."""

import json
from pathlib import Path

from hearwhy.assessment.findings import AssessmentFindings, Decision
from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import InputError
from hearwhy.core.text import number
from hearwhy.measures.catalogue import MEASURES, TASKS
from hearwhy.results.records import FORMAT
from hearwhy.results.stored import is_caution, require_valid
from hearwhy.traits.terms import TRAIT_TERMS


def findings_file(source: PathLike) -> Path:
    return Path(source, "findings.json") if Path(source).is_dir() else Path(source)


def read_assessment(source: PathLike | AssessmentFindings) -> AssessmentFindings:
    """From a folder that `assess` wrote, or its `findings.json`."""
    if isinstance(source, AssessmentFindings):
        return source
    path = findings_file(source)
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{path} was written by a later hearwhy (format {stored['format']}). Upgrade hearwhy.")
        findings = AssessmentFindings.model_validate(stored)
        _check(findings)
        return findings
    except InputError:
        raise
    except OSError, ValueError, LookupError, TypeError:
        raise InputError(
            f"{source} is no assessment, or is damaged. Name a folder that `hearwhy assess` wrote."
        ) from None


def _check(findings: AssessmentFindings) -> None:
    for task in findings.tasks:
        members = [findings.recordings[row].measurements[at] for row, at in task.members]
        measured = {name for each in members for name in each.values}
        require_valid(
            {
                "task": task.task in TASKS,
                "band": task.band is not None,
                "results": measured <= task.results.keys() <= MEASURES.keys(),
            }
        )
    require_valid({"reasons": all(each.trait in TRAIT_TERMS for each in (*findings.reasons, *findings.voice.reasons))})
    if findings.decision:
        _check_decision(findings.decision)
        _check_decision(findings.decision.leading)


def _check_decision(decision: Decision) -> None:
    classes = set(decision.classes)
    names_a_class = isinstance(decision.prediction, str)
    require_valid(
        {
            "prediction": decision.prediction in (None, *classes) if classes else not names_a_class,
            "probabilities": not names_a_class or decision.probabilities.keys() == classes,
            "votes": not names_a_class or not decision.votes or decision.prediction in decision.votes,
            "plausible": classes.issuperset(decision.plausible),
            "ordered": not decision.ordered or None not in map(number, classes),
            "reasons": all(each.measure in (None, *MEASURES) for each in decision.reasons),
            "cautions": all(map(is_caution, decision.cautions)),
        }
    )
