"""Several recipes in one sentence."""

from hearwhy.findings.study import ComparisonFindings
from hearwhy.narrative.phrases import counted, joined


def comparison_finding(findings: ComparisonFindings) -> str:
    metric, title = ("spearman", "a Spearman correlation of") if findings.outcome.is_number else ("uar", "UAR")
    first, *others = findings.recipes
    verdicts = []
    for other in others:
        gain = other.difference[metric]
        relation = "better" if gain.low > 0 else "worse" if gain.high < 0 else "not clearly different"
        verdicts.append(f"“{other.name}” is {relation}, by {gain:+.3f}")
    return (
        f"On {counted(findings.speakers, 'unseen ' + 'simulated ' * findings.simulated + 'speaker')}, “{first.name}” "
        f"reaches {title} {first.metrics[metric].value:.3f}; {joined(verdicts)}."
    )
