"""Which of a visit's takes the built-in ratings hold for. Nothing here needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hearwhy.assessment.examination import MeasuredTake, conditions_of
from hearwhy.assessment.findings import TaskResults
from hearwhy.core import cape_v
from hearwhy.core.audio import Audio
from hearwhy.core.recording import Recording
from hearwhy.data.prepare import Clip

YOUNGEST = 16
SHORTEST_S = {"vowel": 0.5, "speech": cape_v.SHORTEST_S}
GAP_S = 0.25  # as between the training recordings' sentences
UNFIT = "no take of it is fit"
NARROW = "it has only the telephone's band"
UNNAMED = "its text and language are not given. If it is the CAPE-V sentences, give the text as CAPE-V"
OTHER_TEXT = "the models know only the English CAPE-V sentences, and read other speech far too low"


@dataclass
class RatedTakes:
    """`sounds` and `unrated` are by task. The sentences are one sound, in however many takes they were read."""

    sounds: dict[str, list[Audio]] = field(default_factory=dict)
    clips: dict[str, Clip] = field(default_factory=dict)
    unrated: dict[str, str] = field(default_factory=dict)
    is_assumed: bool = False


def may_be_rated(recordings: Sequence[Recording], age: float | None) -> bool:
    """By what is known before any sound is read."""
    is_adult = age is None or age >= YOUNGEST
    tasks = {each.task for each in recordings}
    languages = {conditions_of(each, each.task, None).language for each in recordings if each.task == "speech"}
    return is_adult and ("vowel" in tasks or "en" in languages)


def rated_takes(tasks: Sequence[TaskResults], examined: Sequence[MeasuredTake], age: float | None) -> RatedTakes:
    found = RatedTakes()
    for name in SHORTEST_S:
        own = [each for each in tasks if each.task == name]
        if not own:
            continue
        fit = [each for each in own if not each.is_unfit and each.band != "narrow"]
        fitting = _sentences(fit) if name == "speech" else fit
        clips = [clip for each in fitting for row, _ in each.members if (clip := examined[row].clip)]
        sounds = [clip.speech() for clip in clips]
        if name == "speech" and sounds:
            sounds = [_joined(sounds)]
        sounds = [each for each in sounds if each.duration >= SHORTEST_S[name]]
        if age is not None and age < YOUNGEST:
            found.unrated[name] = "the models know only adults"
        elif not fit:
            found.unrated[name] = UNFIT if all(each.is_unfit for each in own) else NARROW
        elif not fitting:
            found.unrated[name] = OTHER_TEXT if any(each.text or each.language for each in fit) else UNNAMED
        elif not sounds:
            found.unrated[name] = f"it lasts less than {SHORTEST_S[name]:g} s"
        else:
            found.sounds[name] = sounds
            found.clips[name] = clips[0]
            found.is_assumed = name == "speech" and not fitting[0].text
    return found


def _sentences(speech: Sequence[TaskResults]) -> list[TaskResults]:
    """Those that are named as the CAPE-V's, or else English speech whose text is not given."""
    named = [each for each in speech if cape_v.sentences_in(each.text)]
    if cape_v.are_cape_v(each.text for each in named):
        return named
    return [each for each in speech if not each.text and each.language == "en"]


def _joined(sounds: Sequence[Audio]) -> Audio:
    gap = np.zeros(round(GAP_S * sounds[0].rate), dtype=np.float32)
    pieces = [piece for each in sounds for piece in (gap, each.samples)]
    return sounds[0].with_samples(np.concatenate(pieces[1:]))
