"""What a study's model listens to, and what is typical of its groups, which its models then carry."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from hearwhy.experiment.context import StudyContext
from hearwhy.model.model import Decisions, Model
from hearwhy.model.typicals import Typicals
from hearwhy.reasons.sample import TraitSample
from hearwhy.reasons.scoring import hears_sound
from hearwhy.reasons.shares import StudyReasons, find_shares
from hearwhy.results.records import Notice

SURROUNDINGS = {"background": "the background noise", "room": "the room's echo"}
WARNED_FROM = 0.2
Measuring = Callable[[], TraitSample | None]


def begin_measuring(context: StudyContext, model: Model) -> Measuring:
    """The audit leaves cores idle, so the traits are measured meanwhile."""
    if not context.reasons or context.is_quick or not model.card.is_explainable or not hears_sound(model):
        return lambda: None
    return TraitSample.begun(context.splits, context.cohort.clips)


def study_reasons(
    context: StudyContext, measuring: Measuring, models: Sequence[Model], decisions: Decisions, *, beats_chance: bool
) -> tuple[StudyReasons, Typicals | None]:
    """Neither if they are turned off, or the model hears no sound, or a class has too few speakers to describe."""
    clips = context.cohort.clips
    sample = measuring()
    if sample is None:
        return StudyReasons(), None
    return find_shares(sample, context.splits, clips, models, decisions, beats_chance=beats_chance), sample.typicals()


def with_typicals(model: Model, typicals: Typicals | None) -> Model:
    return replace(model, card=model.card.model_copy(update={"typicals": typicals}))


def surroundings_notices(found: StudyReasons) -> list[Notice]:
    notices = []
    for each in found.named_reasons:
        if each.trait in SURROUNDINGS and each.share.value >= WARNED_FROM:
            message = (
                f"The model listens to {SURROUNDINGS[each.trait]}, which makes up {each.share.value:.0%} of the "
                "difference in score. That belongs to the recordings, and not to the voices."
            )
            notices.append(Notice(code=f"surroundings:{each.trait}", message=message))
    return notices
