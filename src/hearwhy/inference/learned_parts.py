"""Saved models that another command builds on, and the check that they have not heard its speakers."""

from collections.abc import Sequence

from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import InputError, listed
from hearwhy.core.text import number
from hearwhy.data.prepare import Clip
from hearwhy.inference.saved_model import SavedModel, open_model
from hearwhy.results.records import Notice


def open_rater(path: PathLike, device: str) -> SavedModel:
    saved = open_model(path, device)
    card = saved.model.card
    is_numeric = all(number(name) is not None for name in card.outcome.classes)
    if not is_numeric or "intelligibility" not in (card.recipe, card.outcome.column):
        raise InputError(
            f"The model {path} gives no numeric rating of intelligibility. Train one with --recipe "
            "intelligibility, on ratings from 1 to 5."
        )
    return saved


def require_unheard(saved: SavedModel, clips: Sequence[Clip], option: str, cure: str) -> list[Notice]:
    """What a model learned of a speaker would reach the folds that test on that speaker."""
    known = saved.training_set
    if known is None:
        message = (
            f"The {option} model has no private/ folder beside it, so it is not known whether it heard these speakers."
        )
        return [Notice(code="unchecked-overlap", message=message)] if clips else []
    shared = set()
    for clip, is_known_sound in zip(clips, known.has_sounds(clips), strict=True):
        if is_known_sound or known.has_speaker(clip.recording.speaker):
            shared.add(clip.recording.speaker)
    if shared:
        raise InputError(
            f"The {option} model was trained on speakers of this corpus, so its score would not be on unseen ones: "
            f"{listed(sorted(shared))}. {cure}, or rename them if they are different people who share a code."
        )
    return []
