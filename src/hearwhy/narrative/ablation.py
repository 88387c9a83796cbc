"""Narratives written from each part of the evidence, and their scores, as in CLINIC-GENIE's table 3."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hearwhy.assessment.findings import AssessmentFindings, Narrative
from hearwhy.narrative.chats import Chat, NoAnswer
from hearwhy.narrative.checker import check
from hearwhy.narrative.facts import facts_of
from hearwhy.narrative.judging import CRITERIA
from hearwhy.narrative.language import load_language
from hearwhy.narrative.prompt import Inputs, writing_prompt
from hearwhy.narrative.writing import drafted, write_narrative
from hearwhy.results.tables import Row

CONFIGURATIONS = {
    "measures": Inputs(prediction=False, shapley=False, cases=0),
    "measures, prediction": Inputs(shapley=False, cases=0),
    "measures, prediction, 3 cases": Inputs(shapley=False, cases=3),
    "measures, prediction, 1 case, Shapley": Inputs(cases=1),
    "measures, prediction, 3 cases, Shapley": Inputs(cases=3),
    "measures, prediction, 5 cases, Shapley": Inputs(cases=5),
    "measures, prediction, 7 cases, Shapley": Inputs(cases=7),
    "measures, prediction, Shapley": Inputs(cases=0),
}


@dataclass(frozen=True, eq=False)
class JudgedNarrative:
    """`narrative` is None where the writer gave none. It is scored as written, even if it fails the checker."""

    file: str
    configuration: str
    narrative: Narrative | None
    passes: bool
    scores: Sequence[Mapping[str, float]]


def ablated_narratives(
    visit: AssessmentFindings, writer: Chat | None, share_cases: bool
) -> Iterator[tuple[str, Narrative | None, bool]]:
    """Each configuration that the visit has the evidence for, its narrative, and whether that passes the checker."""
    facts = facts_of(visit)
    language = load_language(visit.language)
    built_in, _ = write_narrative(visit, language)
    yield "built-in", built_in, True
    if writer is None:
        return
    visible_cases = len(visit.cases) if share_cases or not writer.is_remote else 0
    for name, inputs in CONFIGURATIONS.items():
        if inputs.cases > visible_cases or (inputs.prediction and not visit.decision):
            continue
        try:
            draft = drafted(writer, writing_prompt(facts, visit.cases, language, inputs))
        except NoAnswer as error:
            logging.getLogger(__name__).warning("%s wrote no text: %s.", writer.name, error)
            yield name, None, False
        else:
            yield name, facts.revealed(draft), not check(draft, facts, language)


def with_model(visit: AssessmentFindings, visits: Sequence[AssessmentFindings]) -> str:
    """What a configuration's name ends in, where the assessments were made with models of several recipes."""
    recipes = {each.decision.recipe for each in visits if each.decision}
    return f"; by {visit.decision.recipe or 'another model'}" if visit.decision and len(recipes) > 1 else ""


def score_rows(written: Sequence[JudgedNarrative]) -> list[Row]:
    """A row for each configuration."""
    by_configuration = defaultdict(list)
    for each in written:
        by_configuration[each.configuration].append(each)
    return [_summary(own) for own in by_configuration.values()]


def narrative_rows(written: Sequence[JudgedNarrative]) -> list[Row]:
    """A row for each narrative, with its scores and its text."""
    rows = []
    for each in written:
        row: Row = {"file": each.file}
        row.update(_summary([each]))
        if each.narrative:
            row.update(each.narrative.model_dump())
        rows.append(row)
    return rows


def _summary(written: Sequence[JudgedNarrative]) -> Row:
    """Each criterion is the mean over assessments of its mean over the repeats."""
    scored = [each.scores for each in written if each.scores]
    row: Row = {
        "configuration": written[0].configuration,
        "assessments": len(written),
        "written": sum(each.narrative is not None for each in written),
        "pass_checker": sum(each.passes for each in written),
        "judgements": sum(len(repeats) for repeats in scored),
    }
    for name in CRITERIA:
        means = [np.mean([scores[name] for scores in repeats]) for repeats in scored]
        row[name] = round(float(np.mean(means)), 2) if means else None
    return row
