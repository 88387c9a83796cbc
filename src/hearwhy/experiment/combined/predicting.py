"""A saved model of combined tasks on new people."""

from collections import defaultdict
from collections.abc import Sequence

from hearwhy.core.errors import InputError, UnusableAudio, listed
from hearwhy.core.recording import Recording
from hearwhy.data.prepare import Clip, prepare_all
from hearwhy.experiment.combined.inputs import combined_embeddings
from hearwhy.experiment.combined.people import Takes, as_one, by_task, described_as_one, lacked
from hearwhy.inference.prediction import Prediction, predictions, refusal
from hearwhy.inference.saved_model import SavedModel, as_heard
from hearwhy.model.peers import People


def predict_people(saved: SavedModel, recordings: Sequence[Recording]) -> tuple[list[Recording], list[Prediction]]:
    """Each person on each occasion, described as one recording, and the decision for them."""
    card = saved.model.card
    if not all(each.speaker for each in recordings):
        raise InputError(
            f"This model decides for a person from their tasks {listed(card.tasks)}. Give it a manifest with the "
            "columns file, speaker and task."
        )
    members = defaultdict(list)
    for recording, result in zip(recordings, as_heard(card.front_end, prepare_all(recordings)), strict=True):
        members[recording.visit].append((recording, result))
    takes = [by_task([each for _, each in own if isinstance(each, Clip)], card.tasks) for own in members.values()]
    decided = iter(_decided(saved, [each for each in takes if not lacked(each, card.tasks)]))
    people = []
    said = []
    for own, person in zip(members.values(), takes, strict=True):
        people.append(described_as_one([recording for recording, _ in own]))
        if lacking := lacked(person, card.tasks):
            faults = [f"{each.file}: {result}" for each, result in own if not isinstance(result, Clip)]
            reason = "; ".join([f"there is no usable recording of the task {listed(lacking)}", *faults])
            said.append(refusal(people[-1], UnusableAudio(reason)))
        else:
            said.append(next(decided))
    return people, said


def _decided(saved: SavedModel, people: Sequence[Takes]) -> list[Prediction]:
    if not people:
        return []
    sounds = [[clip for task in takes for clip in task] for takes in people]
    clips = list(map(as_one, sounds))
    model = saved.model
    decisions = model.decide(combined_embeddings(model, people), People.of(clip.recording for clip in clips))
    known = saved.training_set
    trained_on = [any(known.has_sounds(own)) for own in sounds] if known else None
    return list(predictions(model.card, clips, decisions, trained_on))
