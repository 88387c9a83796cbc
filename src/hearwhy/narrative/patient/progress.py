"""A person's progress, in words that they can read."""

from hearwhy.assessment.trends import ProgressFindings, Series
from hearwhy.narrative.language import Language


def tell_progress(findings: ProgressFindings, language: Language) -> list[str]:
    """The summary, and then a line for each real change."""
    judged = [each for each in findings.series if each.change and each.change.real is not None]
    changed = [each for each in judged if each.change and each.change.real]
    summary = "no_change" if judged else "not_judged"
    if any(each.change and each.change.is_possible for each in judged):
        summary = "possible_change"
    if changed:
        summary = "some_change"
    return [language.progress[summary], *(_tell_change(each, language) for each in changed), language.say("ask")]


def _tell_change(series: Series, language: Language) -> str:
    assert series.change
    first, *_, last = (each for each in series.points if not each.is_unfit)
    way = "rose" if series.change.size > 0 else "fell"
    if series.kind == "model":
        told = language.progress[f"rating_{way}"].format(since=first.date, until=last.date)
    else:
        where = language.tasks[series.group][0]
        measure = language.names_of(series.name)[0]
        told = language.progress[way].format(where=where, measure=measure, since=first.date, until=last.date)
    return f"{told} {language.progress[series.change.direction or 'neither']}"
