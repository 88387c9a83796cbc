"""Explaining one recording: the map, its test, and what can be shown and played of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from hearwhy.attribution.faithfulness import Faithfulness, Trial
from hearwhy.attribution.listening import split_sound
from hearwhy.attribution.methods import METHODS, SHAPLEY, attribute
from hearwhy.attribution.probe import probing
from hearwhy.attribution.regions import find_regions, smoothed
from hearwhy.attribution.target import target_for
from hearwhy.core.attribution import Attribution, Region
from hearwhy.core.audio import Array, Audio
from hearwhy.core.stft import HOP, SPEECH_RMS
from hearwhy.core.view import on_rows
from hearwhy.findings.measure_evidence import MeasureEvidence, measure_evidence
from hearwhy.findings.prediction import Prediction
from hearwhy.findings.records import FORMAT, Notice, Record
from hearwhy.findings.screening import Clip
from hearwhy.model.model import Model
from hearwhy.views.spectrogram import spectrogram

SHOWN_FRAMES = 1500


class Explanation(Prediction, frozen=True):
    """`map` and `textgrid` are the files that hold the whole map and the regions, relative to the output folder.

    The method `shapley` has `evidence` in the place of a map.
    """

    method: str
    target: str
    faithfulness: Faithfulness | None = None
    regions: list[Region] = Field(default_factory=list)
    evidence: MeasureEvidence | None = None
    map: str | None = None
    textgrid: str | None = None


class ExplainFindings(Record, frozen=True):
    format: int = FORMAT
    hearwhy: str
    simulated: bool
    explanations: list[Explanation]
    refused: list[Prediction]
    warnings: list[Notice]


@dataclass(frozen=True, eq=False)
class Exhibit:
    """The speech, or in a long recording the stretch around the strongest region, as pictures and sounds."""

    spectrogram: Array
    relevance: Array
    recording: Audio
    mattered: Audio
    rest: Audio
    is_excerpt: bool


@dataclass(frozen=True, eq=False)
class Explained:
    """`sound` is the speech, or the start of a long one."""

    explanation: Explanation
    sound: Audio
    attribution: Attribution | None = None
    exhibit: Exhibit | None = None


def explain_clip(
    model: Model, clip: Clip, prediction: Prediction, methods: Sequence[str], *, target: str | None, tested: bool = True
) -> Iterator[Explained]:
    utterance, outcome = clip.utterance(), model.card.outcome
    speech, windows = utterance.speech, list(next(model.windows([utterance])))
    said, sound = prediction.prediction, speech.cut(0, SHOWN_FRAMES * HOP)
    chosen = target_for(model.card, outcome.index(said) if isinstance(said, str) else said or 0.0, target)
    about: dict[str, Any] = dict(prediction) | {"target": chosen.name}
    trial = None
    for name in methods:
        if name == SHAPLEY:
            yield Explained(Explanation(**about, method=name, evidence=measure_evidence(model, windows, chosen)), sound)
            continue
        with probing(model.network) as probe:
            trial = trial or (Trial(probe, windows, chosen, seed=0) if tested else None)
            attribution = attribute(probe, windows, chosen, METHODS[name])
            verdict = trial.judge(attribution) if trial else None
        relevance = smoothed(attribution) * windows[0][attribution.view].present
        regions = find_regions(relevance, attribution.axes, top_hz=speech.nyquist)
        explanation = Explanation(**about, method=name, faithfulness=verdict, regions=regions)
        yield Explained(explanation, sound, attribution, _exhibit(speech, attribution, relevance, regions))


def _exhibit(speech: Audio, attribution: Attribution, relevance: Array, regions: list[Region]) -> Exhibit:
    rows, time = attribution.axes
    centre = int(np.searchsorted(time.centres, (regions[0].start + regions[0].end) / 2)) if regions else 0
    first = max(0, min(centre - SHOWN_FRAMES // 2, len(time.centres) - SHOWN_FRAMES))
    part = speech.cut(first * HOP, (first + SHOWN_FRAMES) * HOP - 1)
    part = part.with_samples(part.samples - part.samples.mean())
    picture = spectrogram(part.with_samples(part.samples * SPEECH_RMS / max(part.rms, 1e-10)))
    shown = on_rows(relevance[:, first : first + SHOWN_FRAMES], rows.centres, picture.rows.centres, beyond=0)
    return Exhibit(picture.values, shown, part, *split_sound(part, shown), len(time.centres) > SHOWN_FRAMES)
