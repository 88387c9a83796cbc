"""Explaining one recording: the map, its test, and what can be shown and played of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hearwhy.attribution.faithfulness import Faithfulness, Trial
from hearwhy.attribution.listening import split_sound
from hearwhy.attribution.methods import attribute, find_method
from hearwhy.attribution.probe import probing
from hearwhy.attribution.regions import find_regions, smoothed
from hearwhy.attribution.target import target_for
from hearwhy.core.attribution import Attribution, Region
from hearwhy.core.audio import Array, Audio
from hearwhy.core.stft import HOP
from hearwhy.core.view import Views
from hearwhy.findings.prediction import Prediction
from hearwhy.findings.records import FORMAT, Notice, Record
from hearwhy.findings.screening import Clip
from hearwhy.model.model import Model

SHOWN_FRAMES = 1500


class Explanation(Prediction, frozen=True):
    """`map` and `textgrid` are the files that hold the whole map and the regions, relative to the output folder."""

    method: str
    target: str
    faithfulness: Faithfulness | None
    regions: list[Region]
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
    explanation: Explanation
    attribution: Attribution
    exhibit: Exhibit


def explain_clip(
    model: Model, clip: Clip, prediction: Prediction, methods: Sequence[str], *, target: str | None, tested: bool = True
) -> Iterator[Explained]:
    speech, outcome = clip.speech(), model.card.outcome
    windows = list(model.card.front_end.windows(speech))
    said = prediction.prediction
    chosen = target_for(model.card, outcome.index(said) if isinstance(said, str) else said or 0.0, target)
    with probing(model.network) as probe:
        trial = Trial(probe, windows, chosen, seed=0) if tested else None
        attributions = [attribute(probe, windows, chosen, find_method(name, model.network)) for name in methods]
        verdicts = [trial.judge(attribution) if trial else None for attribution in attributions]
    for attribution, verdict in zip(attributions, verdicts, strict=True):
        present = windows[0][attribution.view].present
        relevance = smoothed(attribution) * present
        regions = find_regions(relevance, attribution.axes, top_hz=speech.nyquist)
        found = {"method": attribution.method, "target": chosen.name, "faithfulness": verdict, "regions": regions}
        explanation = Explanation.model_validate(dict(prediction) | found)
        yield Explained(explanation, attribution, _exhibit(speech, windows, attribution, relevance, regions))


def _exhibit(
    speech: Audio, windows: list[Views], attribution: Attribution, relevance: Array, regions: list[Region]
) -> Exhibit:
    seconds = attribution.axes[-1].centres
    centre = int(np.searchsorted(seconds, (regions[0].start + regions[0].end) / 2)) if regions else 0
    first = max(0, min(centre - SHOWN_FRAMES // 2, len(seconds) - SHOWN_FRAMES))
    shown = np.s_[:, first : first + SHOWN_FRAMES]
    part = speech.cut(first * HOP, (first + SHOWN_FRAMES) * HOP - 1)
    part = part.with_samples(part.samples - part.samples.mean())
    spectrogram = np.hstack([views[attribution.view].values for views in windows])[shown].copy()
    mattered, rest = split_sound(part, relevance[shown])
    return Exhibit(spectrogram, relevance[shown].copy(), part, mattered, rest, len(seconds) > SHOWN_FRAMES)
