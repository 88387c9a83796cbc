"""The sentences of a page: `narrative` writes them, and `report` sets them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StudyWords:
    """A sentence is empty where the study has nothing of its kind."""

    finding: str
    repeats: str
    on_dev: str
    on_test: str
    verdict: str
    subgroups: str
    peers: str
    reasons: str
    agreement: str
    balance: str
    faithfulness: str
    phones: str
    contest: str
    measures: str
    methods: str


@dataclass(frozen=True)
class ScoreWords:
    finding: str
    in_study: str
    verdict: str
    subgroups: str
    peers: str
    methods: str


@dataclass(frozen=True)
class ExplanationWords:
    """`model` and `case` are given where two models stand side by side."""

    decision: str
    evidence: str
    faithfulness: str
    for_target: str
    against_target: str
    model: str = ""
    case: str = ""
