"""Estimates of the CAPE-V ratings, from the built-in models on a held vowel, the sentences or both."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np
from pydantic import BaseModel

from hearwhy.assessment.findings import NO_ENCODER, Rating, VoiceRatings
from hearwhy.assessment.rated_takes import RatedTakes
from hearwhy.assessment.task_results import judged
from hearwhy.measures.norms import Conditions, Norm, find_norm
from hearwhy.model.batching import pick_device
from hearwhy.model.built_in import BUILT_IN, FOLDER, RATINGS
from hearwhy.model.card import Limits
from hearwhy.model.model import Model
from hearwhy.model.storage import load_model
from hearwhy.networks.hub import Unavailable
from hearwhy.reasons.person import find_reasons
from hearwhy.reasons.records import Evidenced
from hearwhy.reasons.scoring import decide_edited
from hearwhy.results.records import rounded

PANEL = FOLDER / "voice_panel.json"


class Blend(BaseModel, frozen=True, extra="forbid"):
    """From each task's estimate to one, with its interval."""

    offset: float
    weights: dict[str, float]
    limits: Limits

    def rating(self, by_task: Mapping[str, float]) -> Rating:
        blended = self.offset + sum(self.weights[task] * each for task, each in by_task.items())
        value = self.limits.on_scale(np.array([blended]))
        low, high = map(rounded, self.limits.interval(value))
        return Rating(value=rounded(value[0]), takes=list(map(rounded, by_task.values())), low=low, high=high)


class Panel(BaseModel, frozen=True, extra="forbid"):
    """`blends` are by rating, and then by the tasks, as `vowel+speech`. So is the task of each norm of the severity."""

    blends: dict[str, dict[str, Blend]]
    norms: list[Norm]


def rate_voice(takes: RatedTakes, sex: str, age: float | None, device: str) -> tuple[VoiceRatings, Evidenced | None]:
    models = built_in_models(device)
    if not models:
        return VoiceRatings(unrated=takes.unrated | dict.fromkeys(takes.sounds, NO_ENCODER)), None
    unrated = dict(takes.unrated)
    estimates = {}
    typical = {}
    for task, sounds in takes.sounds.items():
        said = decide_edited(models, sounds, takes.clips[task].recording)
        is_familiar = ~said[0].unfamiliar
        if is_familiar.any():
            estimates[task] = [float(each.predicted[is_familiar].mean()) for each in said]
            apart = np.where(is_familiar, np.abs(said[0].predicted - estimates[task][0]), np.inf)
            typical[task] = sounds[int(apart.argmin())]
        else:
            unrated[task] = "it is unlike the recordings that the models were trained on"
    if not estimates:
        return VoiceRatings(unrated=unrated), None

    tasks = "+".join(estimates)
    ratings = {}
    for at, name in enumerate(RATINGS):
        ratings[name] = _panel().blends[name][tasks].rating({task: own[at] for task, own in estimates.items()})
    norm = find_norm(_panel().norms, "severity", Conditions(task=tasks), sex, age)
    ratings["severity"] = judged(ratings["severity"], "severity", norm, age)

    # The sentences, if there are any, since they weigh more. Of several vowels, the one nearest to their mean.
    task = list(estimates)[-1]
    recording = replace(takes.clips[task].recording, sex=sex, age=age)
    traits = find_reasons(models[0], typical[task], recording, "higher")
    voice = VoiceRatings(
        ratings=ratings,
        tasks=tuple(estimates),
        unrated=unrated,
        is_assumed=takes.is_assumed and "speech" in estimates,
        reasons=traits.reasons,
        reasoning=traits.reasoning,
    )
    return voice, traits


def built_in_models(device: str) -> list[Model]:
    """Empty while their encoder cannot be had."""
    try:
        return _models(device)
    except Unavailable:
        return []


@cache
def _models(device: str) -> list[Model]:
    return [load_model(folder, pick_device(device)) for folder in BUILT_IN.values()]


@cache
def _panel() -> Panel:
    return Panel.model_validate_json(PANEL.read_bytes())
