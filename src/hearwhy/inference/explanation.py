"""Explaining one recording: the map, its test, and what can be shown and played of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import Field

from hearwhy.attribution.faithfulness import Faithfulness, FaithfulnessTest
from hearwhy.attribution.listening import split_sound
from hearwhy.attribution.methods import SHAPLEY, attribute
from hearwhy.attribution.probe import probing
from hearwhy.attribution.regions import find_regions, smoothed
from hearwhy.attribution.target import Target, target_for
from hearwhy.audio.splice import Splice
from hearwhy.core.attribution import Attribution, Region
from hearwhy.core.audio import Array, Audio
from hearwhy.core.stft import BINS, HOP, RATE, SPEECH_RMS
from hearwhy.core.view import Axis, Views, on_rows
from hearwhy.data.prepare import Clip
from hearwhy.inference.measure_evidence import MeasureEvidence, measure_evidence
from hearwhy.inference.phones import Aligned, aligned_relevance, alignment_of, spread
from hearwhy.inference.prediction import Prediction
from hearwhy.model.model import Model
from hearwhy.reasons.person import find_reasons
from hearwhy.reasons.records import Evidenced, Reasoning, TraitReason
from hearwhy.reasons.scoring import hears_sound
from hearwhy.results.records import FORMAT, Notice, Record
from hearwhy.views.table import VIEWS

SHOWN_FRAMES = 1500
NAMED_FROM = 0.05  # of a map's relevance


class Explanation(Prediction, frozen=True):
    """`map` and `textgrid` are the files that hold the whole map and the regions, relative to the output folder.

    The method `shapley` has `evidence` in the place of a map. An `empty` map has nothing for the target.
    `reasons` are traits of the voice, strongest first, and the same for every method. A `diffuse` map has no region
    worth naming.
    `spread` is near 0 for relevance in one spot, and 1 for relevance all over.
    """

    method: str
    target: str
    settings: dict[str, float] = Field(default_factory=dict)
    reasons: list[TraitReason] = Field(default_factory=list)
    reasoning: Reasoning | None = None
    empty: bool = False
    diffuse: bool = False
    faithfulness: Faithfulness | None = None
    regions: list[Region] = Field(default_factory=list)
    spread: float | None = None
    alignment: Aligned | None = None
    evidence: MeasureEvidence | None = None
    map: str | None = None
    textgrid: str | None = None

    @property
    def named_regions(self) -> list[Region]:
        return [each for each in self.regions if each.share >= NAMED_FROM]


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

    darkness: Array
    rows: Axis
    relevance: Array
    variance: Array | None
    recording: Audio
    mattered: Audio
    rest: Audio
    is_excerpt: bool


@dataclass(frozen=True, eq=False)
class Explained:
    """`relevance` is the attribution, smoothed."""

    explanation: Explanation
    speech: Audio
    attribution: Attribution | None = None
    relevance: Array | None = None
    evidenced: Evidenced | None = None

    def exhibit(self) -> Exhibit | None:
        if self.attribution is None or self.relevance is None:
            return None
        return _exhibit(self.speech, self.attribution, self.relevance, self.explanation.regions)

    @property
    def opening(self) -> Audio:
        return self.speech.cut(0, SHOWN_FRAMES * HOP)


def explain_clips(
    model: Model,
    predicted: Sequence[tuple[Clip, Prediction]],
    methods: Sequence[str],
    *,
    target: str | None = None,
    test: Literal["none", "brief", "full"] = "full",
    rough: bool = False,
) -> Iterator[list[Explained]]:
    """For each recording, an explanation by each method. A brief test leaves out the infidelity."""
    utterances = [clip.utterance() for clip, _ in predicted]
    recordings = [list(windows) for windows in model.windows(utterances)]
    mapped = [name for name in methods if name != SHAPLEY]
    targets = [target_for(model.card, _predicted(model, prediction), target) for _, prediction in predicted]
    with probing(model.network, rough=rough) as probe:
        maps = attribute(probe, recordings, targets, mapped) if mapped else [[] for _ in predicted]
    for row, (clip, prediction) in enumerate(predicted):
        speech = clip.splice.reopened(utterances[row].speech)
        windows = recordings[row]
        chosen = targets[row]
        explained = {}
        if SHAPLEY in methods:
            evidence = measure_evidence(model, windows, chosen)
            explanation = Explanation(**dict(prediction), method=SHAPLEY, target=chosen.name, evidence=evidence)
            explained[SHAPLEY] = Explained(explanation, speech)
        verdicts = _test_maps(model, windows, chosen, maps[row], test)
        marks = alignment_of(clip.recording, speech) if maps[row] else None
        for joined, verdict in zip(maps[row], verdicts, strict=True):
            attribution = _in_file(joined, clip.splice)
            relevance = smoothed(attribution) * windows[0][attribution.view].present
            regions = find_regions(relevance, attribution.axes, top_hz=speech.nyquist)
            explanation = Explanation(
                **dict(prediction),
                method=attribution.method,
                target=chosen.name,
                settings=dict(attribution.settings),
                empty=not regions,
                diffuse=bool(regions) and regions[0].share < NAMED_FROM,
                faithfulness=verdict,
                regions=regions,
                spread=spread(relevance),
                alignment=aligned_relevance(*marks, relevance, attribution.axes[1]) if marks else None,
            )
            explained[attribution.method] = Explained(explanation, speech, attribution, relevance)
        yield [explained[name] for name in methods]


def with_reasons(model: Model, clip: Clip, explained: Sequence[Explained]) -> list[Explained]:
    """One recording's explanations, which all have one target."""
    if not hears_sound(model):
        return list(explained)
    first = explained[0].explanation
    found = find_reasons(model, clip.speech(), clip.recording, first.target, is_familiar=first.status != "unfamiliar")
    told = {"reasons": found.reasons, "reasoning": found.reasoning}
    return [replace(each, explanation=each.explanation.model_copy(update=told), evidenced=found) for each in explained]


def _in_file(attribution: Attribution, splice: Splice) -> Attribution:
    """On the file's clock, with no relevance where the model heard nothing."""
    rows, time = attribution.axes
    if not splice or len(time.centres) < 2:
        return attribution
    step = time.centres[1] - time.centres[0]
    first, last = splice.in_file(time.centres[[0, -1]])
    centres = np.arange(first, last + step / 2, step)
    columns = np.searchsorted(time.edges[1:-1], splice.in_joined(centres))
    is_heard = ~splice.holds(centres)
    return replace(
        attribution,
        values=attribution.values[:, columns] * is_heard,
        variance=None if attribution.variance is None else attribution.variance[:, columns] * is_heard,
        axes=(rows, Axis(centres, time.unit)),
    )


def _test_maps(
    model: Model,
    windows: list[Views],
    target: Target,
    maps: Sequence[Attribution],
    test: Literal["none", "brief", "full"],
) -> list[Faithfulness | None]:
    if not maps or test == "none":
        return [None for _ in maps]
    with probing(model.network) as probe:
        tester = FaithfulnessTest(probe, windows, target, with_infidelity=test == "full")
        return [None if each.is_empty else tester.judge(each) for each in maps]


def _predicted(model: Model, prediction: Prediction) -> float:
    said = prediction.prediction
    if isinstance(said, str):
        return model.card.outcome.index(said)
    return said or 0.0


def _exhibit(speech: Audio, attribution: Attribution, relevance: Array, regions: list[Region]) -> Exhibit:
    """A view whose rows are hertz is drawn on the spectrogram. Another is drawn as it is, and heard by time alone."""
    rows, time = attribution.axes
    frames = len(speech.samples) // HOP + 1
    centre = 0
    if regions:
        middle_s = (regions[0].start + regions[0].end) / 2
        centre = round((middle_s - speech.offset) * RATE / HOP)
    first = max(0, min(centre - SHOWN_FRAMES // 2, frames - SHOWN_FRAMES))
    part = speech.cut(first * HOP, (first + SHOWN_FRAMES) * HOP - 1)
    part = part.with_samples(part.samples - part.samples.mean())
    kind = VIEWS["spectrogram" if rows.unit == "Hz" else attribution.view]
    picture = kind.make(part.with_samples(part.samples * SPEECH_RMS / max(part.rms, 1e-10)))

    def shown(values: Array) -> Array:
        in_time = on_rows(values.T, time.centres, picture.time.centres).T
        return on_rows(in_time, rows.centres, picture.rows.centres, beyond=0)

    drawn = shown(relevance)
    audible = drawn if rows.unit == "Hz" else np.tile(drawn.sum(axis=0), (BINS, 1))
    mattered, rest = split_sound(part, audible)
    return Exhibit(
        darkness=((picture.values - kind.span[0]) / np.ptp(kind.span)).clip(0, 1),
        rows=picture.rows,
        relevance=drawn,
        variance=None if attribution.variance is None else shown(attribution.variance),
        recording=part,
        mattered=mattered,
        rest=rest,
        is_excerpt=frames > SHOWN_FRAMES,
    )
