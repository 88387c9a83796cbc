"""The slips that show only when a visit's takes are seen together."""

from collections.abc import Iterator, Sequence

from hearwhy.assessment.findings import Recorded, TaskResults
from hearwhy.results.records import Notice


def visit_notices(
    recorded: Sequence[Recorded], tasks: Sequence[TaskResults], sex: str, age: float | None
) -> Iterator[Notice]:
    sounds = [each.sound for each in recorded if each.sound]
    if copies := len(sounds) - len(set(sounds)):
        yield Notice(code="duplicate", message=f"{copies} recording(s) are copies of another, and are measured once.")
    if unasked := sum(each.conditions.task == "naming" and not each.target for each in recorded):
        message = f"{unasked} naming take(s) are not scored, since no `target` says what was to be named."
        yield Notice(code="no-target", message=message)
    for task in tasks:
        if task.is_mixed:
            takes = task.results["cpps_db"].takes
            message = (
                f"The takes of the task {task.task} differ widely, with CPPS from {min(takes):.1f} to {max(takes):.1f} "
                "dB, so their mean may mislead. Check that they are one person's."
            )
            yield Notice(code="unlike-takes", message=message)
    levels = {task.task: task.results["level_dbfs"].value for task in tasks if "level_dbfs" in task.results}
    if "soft" in levels and "loud" in levels and levels["loud"] <= levels["soft"]:
        message = "The loudest voice is no louder than the softest. Check the tasks, and that the gain stayed the same."
        yield Notice(code="soft-and-loud", message=message)
    if (not sex or age is None) and any(task.task in ("vowel", "speech") for task in tasks):
        yield Notice(code="no-sex-or-age", message="Most reference ranges need the person's sex and age.")
