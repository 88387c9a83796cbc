"""A study's finding and verdict in plain words."""

from hearwhy.evaluation.audit import Audit
from hearwhy.evaluation.findings import AuditedScores, StudyFindings, TestScores
from hearwhy.narrative.contest import tell_contest
from hearwhy.narrative.explanation import tell_faithfulness
from hearwhy.narrative.measures import tell_corpus_measures
from hearwhy.narrative.methods import methods_paragraph
from hearwhy.narrative.phones import tell_corpus_units
from hearwhy.narrative.phrases import counted, joined, percent, sentences, speaker_noun
from hearwhy.narrative.reasons import tell_agreement, tell_reasons
from hearwhy.results.sentences import StudyWords

# Matching is not exact, so a model that hears only the confound still scores a little over 0.5.
HEARS_MORE_FROM = 0.55
MOST_NAMED = 4


def tell_study(findings: StudyFindings) -> StudyWords:
    maps = findings.relevance
    return StudyWords(
        finding=tell_finding(findings),
        repeats=_repeats(findings),
        on_dev=_on_dev(findings, findings.dev) if findings.dev else "",
        on_test=_on_test(findings, findings.test) if findings.test else "",
        verdict=tell_verdict(findings),
        subgroups=tell_subgroups(findings),
        peers=tell_peers(findings),
        reasons=tell_reasons(findings),
        agreement=tell_agreement(findings),
        balance=_balance(findings),
        faithfulness=tell_faithfulness(maps.faithfulness, f"the {maps.method} map") if maps else "",
        phones=tell_corpus_units(maps.units if maps else None),
        contest=tell_contest(findings.contest),
        measures=tell_corpus_measures(findings.measure_relevance),
        methods=methods_paragraph(findings),
    )


def tell_finding(findings: AuditedScores, *, is_unheard: bool = True) -> str:
    outcome = findings.outcome
    score = findings.headline
    speakers = counted(findings.speakers, speaker_noun(findings.simulated))
    who = f"In {speakers} it had not heard, the model" if is_unheard else f"In {speakers}, the model"
    if outcome.is_number:
        return (
            f"{who} estimated {outcome.column} with a mean error of {findings.metrics['mae'].value:.3g} and a rank "
            f"correlation of {score.value:.2f} (95% interval {score.low:.2f} to {score.high:.2f})."
        )
    if len(outcome.classes) == 2:
        positive, other = sorted(outcome.classes, key=lambda name: name != outcome.positive)
        task = f"told “{positive}” from “{other}”"
    else:
        task = f"picked the right one of {len(outcome.classes)} {'levels' if outcome.kind == 'ordered' else 'classes'}"
    return (
        f"{who} {task} {percent(score.value)} of the time (UAR; 95% interval {percent(score.low)} to "
        f"{percent(score.high)}), where guessing gets {percent(findings.chance.level)}."
    )


def _metric_before_value(findings: StudyFindings) -> str:
    return "a rank correlation of" if findings.outcome.is_number else "UAR"


def _repeats(findings: StudyFindings) -> str:
    if findings.repeats is None:
        return ""
    spread = findings.repeats.metrics["spearman" if findings.outcome.is_number else "uar"]
    averaged = "each recording's predictions" if findings.repeats.averages_decisions else "the scores"
    return (
        f"The folds were drawn {len(spread.values)} times, and {averaged} were averaged. One draw alone gives "
        f"{_metric_before_value(findings)} {min(spread.values):.2f} to {max(spread.values):.2f} (mean "
        f"{spread.mean:.2f}, SD {spread.sd:.2f}), and the interval includes that spread."
    )


def _on_dev(findings: StudyFindings, dev: TestScores) -> str:
    return (
        f"A model of the train rows alone reached {_metric_before_value(findings)} {dev.headline} on the dev rows of "
        f"{counted(dev.speakers, 'speaker')}."
    )


def _on_test(findings: StudyFindings, test: TestScores) -> str:
    speakers = counted(test.speakers, "further speaker")
    return sentences(
        f"On the test corpus of {speakers}, it reached {_metric_before_value(findings)} {test.headline}.",
        f"But {percent(test.reliability.unfamiliar)} of its recordings are unfamiliar." if test.notices else "",
    )


def tell_subgroups(findings: AuditedScores) -> str:
    results = findings.audit.results if findings.audit else []
    worst = next((each for each in results if each.wrong), None)
    if worst is None:
        return ""
    told = worst.told(findings.outcome)
    if worst.is_weak:
        return f"It fails in a subgroup: {told}."
    weakest = "least covered" if findings.outcome.is_number else "weakest"
    return f"In the {weakest} subgroup that the manifest names, {told}."


def tell_peers(findings: AuditedScores) -> str:
    if not findings.shows_peers:
        return ""
    recordings = f"{findings.peer_recordings:,} of {counted(findings.recordings, 'recording')}"
    alike = f" of the same {joined(findings.peers_by)}" if findings.peers_by else ""
    told = f"The decision among peers{alike} reaches UAR {findings.peer_metrics['uar']}"
    told += "." if findings.peer_recordings == findings.recordings else f" on the {recordings} that have one."
    weak = findings.audit.weak if findings.audit else []
    if weak and weak[0].peer_right:
        told += f" In that subgroup it is right for {percent(weak[0].peer_right.value)}."
    return told


def tell_verdict(findings: AuditedScores) -> str:
    audit = findings.audit
    if not findings.chance.beaten:
        return (
            "That is not clearly better than guessing, so neither the model nor its explanations should be relied on."
        )
    if audit is None:
        return "That is better than guessing. No shortcut audit was run, so it may not come from the voice."
    metric = "rank correlation" if findings.outcome.is_number else "UAR"
    if audit.verdict == "inconclusive":
        undecided = audit.judged("inconclusive")
        first = undecided[0]
        return (
            f"That is better than guessing, but the audit is inconclusive: there are too few speakers to rule out "
            f"{_named([each.title for each in undecided])} as a shortcut. {first.title.capitalize()} alone reaches "
            f"{metric} {first.score}, against the model's {findings.headline.value:.2f}."
        )
    if audit.verdict == "clear":
        tried = [each.title for each in audit.judged("clear")]
        found = f"no shortcut was found among {joined(tried)}" if tried else "there was no shortcut to try"
        return f"That is better than guessing, and {found}."
    first, *others = audit.confounds
    also = ""
    if others:
        names = joined(f"{each.title} ({each.score.value:.2f})" for each in others)
        also = f"{names} is a shortcut too." if len(others) == 1 else f"{names} are shortcuts too."
    return sentences(
        f"Take care: {first.title} alone reaches {metric} {first.score.value:.2f}, against the model's "
        f"{findings.headline.value:.2f}.",
        also,
        _held_fixed(audit, "concordance" if findings.outcome.kind != "classes" else "AUC"),
    )


def _named(titles: list[str]) -> str:
    if len(titles) > MOST_NAMED + 1:
        titles = [*titles[:MOST_NAMED], f"{len(titles) - MOST_NAMED} others"]
    return joined(titles, "or")


def _held_fixed(audit: Audit, metric: str) -> str:
    """Any confound that leaves nothing of the score is told first."""
    inseparable = [each.title for each in audit.confounds if each.held_fixed is None]
    if inseparable:
        return (
            f"Too few speakers differ in label but not in {joined(inseparable, 'or')}, so nothing can be compared: "
            "whether the model hears more than that is inconclusive."
        )
    held = [each.held_fixed for each in audit.confounds if each.held_fixed]
    if audit.matched and {each.name for each in audit.confounds} & set(audit.matched.on):
        held.insert(0, audit.matched)
    told = next((each for each in held if each.auc.low <= HEARS_MORE_FROM), held[0])
    alike = f"Between recordings alike in {joined(told.on)}"
    if told.auc.low <= HEARS_MORE_FROM:
        return f"{alike}, {metric} is {told.auc}, which is inconclusive: the model may hear only that."
    change = f"falls from {told.unmatched:.2f} to" if told.auc.value < told.unmatched - 0.01 else "is still"
    return f"{alike}, {metric} {change} {told.auc}, so the model hears more than that."


def _balance(findings: StudyFindings) -> str:
    if findings.balance is None:
        return ""
    metric, title = ("spearman", "the rank correlation") if findings.outcome.is_number else ("uar", "UAR")
    change = findings.balance.contenders[1].difference
    unbalanced = findings.balance.unbalanced
    balanced = [name for name in findings.balance.columns if name not in unbalanced]
    parts = []
    if balanced:
        parts.append(f"The model was trained with {joined(balanced)} weighted away.")
    if unbalanced:
        parts.append(f"No weights can even out {joined(unbalanced)}: too few recordings share it and differ in label.")
    matched = f", and the matched AUC by {change['matched_auc']:+.3f}" if "matched_auc" in change else ""
    return sentences(*parts, f"The weights change {title} by {change[metric]:+.3f}{matched}.")
