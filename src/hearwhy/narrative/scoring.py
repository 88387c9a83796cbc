"""A saved model's score on a corpus, in plain words."""

from hearwhy.evaluation.findings import ScoreFindings
from hearwhy.narrative.methods import tell_choices, tell_intervals, tell_software
from hearwhy.narrative.phrases import counted, percent, sentences
from hearwhy.narrative.study import tell_finding, tell_peers, tell_subgroups, tell_verdict
from hearwhy.results.sentences import ScoreWords


def tell_score(findings: ScoreFindings) -> ScoreWords:
    finding = _one_class(findings) if findings.has_one_class else tell_finding(findings, is_unheard=findings.is_unheard)
    return ScoreWords(
        finding=finding,
        in_study=_in_study(findings),
        verdict=_verdict(findings),
        subgroups=tell_subgroups(findings),
        peers=tell_peers(findings),
        methods=_methods(findings),
    )


def _one_class(findings: ScoreFindings) -> str:
    name = next(name for name, row in zip(findings.outcome.classes, findings.confusion, strict=True) if any(row))
    right = findings.metrics["accuracy"]
    return (
        f"In {counted(findings.speakers, 'speaker')}, who are all “{name}”, the model said so for "
        f"{percent(right.value)} of the recordings (95% interval {percent(right.low)} to {percent(right.high)})."
    )


def _in_study(findings: ScoreFindings) -> str:
    name, title = ("spearman", "a rank correlation of") if findings.outcome.is_number else ("uar", "UAR")
    return f"In its own study it reached {title} {findings.in_study[name]}." if name in findings.in_study else ""


def _verdict(findings: ScoreFindings) -> str:
    if findings.has_one_class:
        return "With one class only, that cannot tell a good model from one that always gives this answer."
    return tell_verdict(findings)


def _methods(findings: ScoreFindings) -> str:
    model = f"A saved model of the recipe “{findings.recipe}”" if findings.recipe else "A saved model"
    recordings = counted(findings.recordings, "recording")
    return sentences(
        f"{model} was applied, unchanged, to {recordings} of {counted(findings.speakers, 'speaker')}.",
        tell_choices(findings.call),
        "None of these speakers or recordings was in its training set." if findings.is_unheard else "",
        "Each shortcut was fitted to this corpus itself, in folds grouped by speaker." if findings.audit else "",
        tell_intervals(findings),
        f"Software: {tell_software(findings.versions)}.",
    )
