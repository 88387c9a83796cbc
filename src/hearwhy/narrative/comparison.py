"""Several recipes in one sentence."""

from collections.abc import Sequence

from hearwhy.evaluation.comparison import Contender
from hearwhy.evaluation.findings import ComparisonFindings
from hearwhy.narrative.phrases import counted, speaker_noun


def comparison_finding(findings: ComparisonFindings) -> str:
    metric, title = ("spearman", "a Spearman correlation of") if findings.outcome.is_number else ("uar", "UAR")
    first, *others = findings.recipes
    speakers = counted(findings.speakers, f"unseen {speaker_noun(findings.simulated)}")
    verdict = tell_best(others, metric)
    return f"On {speakers}, “{first.name}” reaches {title} {first.metrics[metric].value:.3f}; {verdict}."


def tell_best(others: Sequence[Contender], metric: str) -> str:
    """As a clause: how the best of them differs from the first contender."""
    best = max(others, key=lambda each: each.difference[metric].value)
    gain = best.difference[metric]
    if gain.low > 0:
        relation = "better"
    elif gain.high < 0:
        relation = "worse"
    else:
        relation = "not clearly different"
    aside = ", the best of the others," if len(others) > 1 else ""
    return f"“{best.name}”{aside} is {relation}: the difference is {gain:+.3f}"


def tell_case(letter: str, first: str, second: str, label: str) -> str:
    who = {"O": "both models are", "X": "neither model is", "A": f"only “{first}” is", "B": f"only “{second}” is"}
    return f"Case {letter}: {who[letter]} right. The label is “{label}”."
