"""What a model makes of one person's takes together: the vote, its reasons and its maps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from hearwhy.assessment.findings import Decision, ModelStudy, Reason, Said, WordMap
from hearwhy.attribution.methods import SHAPLEY, map_methods, usual_methods
from hearwhy.attribution.target import DIRECTIONS
from hearwhy.core.audio import Array
from hearwhy.core.view import on_rows
from hearwhy.core.words import plain
from hearwhy.data.prepare import Clip
from hearwhy.inference.cautions import caution_codes
from hearwhy.inference.explanation import Explained, explain_clips
from hearwhy.inference.prediction import Prediction
from hearwhy.inference.vote import vote
from hearwhy.model.card import Card
from hearwhy.model.model import Model
from hearwhy.model.peers import Peers, People
from hearwhy.reasons.person import find_reasons
from hearwhy.reasons.records import Evidenced
from hearwhy.reasons.scoring import hears_sound
from hearwhy.results.records import rounded

REASONS = 3
MOST_MAPS = 4
WORD_GRID = (12, 24)
WORD_METHOD = "sgd-gcam"


@dataclass(frozen=True, eq=False)
class PredictedTake:
    """One take. `place` is its (recording, measurement), and one that is refused or unfit has no clip."""

    place: tuple[int, int]
    task: str
    clip: Clip | None
    prediction: Prediction
    is_unfit: bool = False


@dataclass(frozen=True)
class _Verdict:
    """What the takes say together. `target` is what the maps and the reasons are for."""

    prediction: str | float | None = None
    target: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    plausible: tuple[str, ...] = ()
    interval: tuple[float, float] | None = None
    votes: dict[str, int] = field(default_factory=dict)


def decide_person(model: Model, takes: Sequence[PredictedTake]) -> tuple[Decision, list[Explained], Evidenced | None]:
    """Also gives the maps and the traits' reasons, which are all for what was decided."""
    card = model.card
    word_maps = _word_maps(model, takes)
    familiar = [(each.clip, each.prediction) for each in takes if each.clip and each.prediction.status != "unfamiliar"]
    verdict = _verdict(card, [prediction for _, prediction in familiar])
    among_peers = _verdict(card, [_among_peers(each) for _, each in familiar if each.peer_prediction])
    target = among_peers.target or verdict.target
    agreeing = [(clip, said) for clip, said in familiar if _speaks_for(card, said) == target] or familiar
    maps, reasons = _explain(model, agreeing, target)
    peers = card.limits.peers
    decision = Decision(
        recipe=card.recipe,
        weights_sha256=card.weights_sha256,
        column=card.outcome.column,
        classes=card.outcome.classes,
        ordered=card.outcome.kind == "ordered",
        prediction=verdict.prediction,
        probabilities=verdict.probabilities,
        plausible=tuple(name for name in card.outcome.classes if name in (*verdict.plausible, among_peers.target)),
        interval=verdict.interval,
        votes=verdict.votes,
        peer_prediction=among_peers.target,
        peer_probabilities=among_peers.probabilities,
        peer_votes=among_peers.votes,
        peers_by=peers.trend.by if peers else (),
        no_peers=_no_peers(peers, familiar[0][0]) if peers and familiar and not among_peers.target else "",
        takes=[_said(each) for each in takes],
        reasons=reasons,
        word_maps=word_maps,
        cautions=caution_codes(card, [each.clip.recording for each in takes if each.clip]),
        study=_study(card),
    )
    return decision, maps, _trait_reasons(model, agreeing, target)


def _speaks_for(card: Card, prediction: Prediction) -> str | None:
    """What one take would decide alone. A take that disagrees holds no reason for the decision."""
    return _verdict(card, [_among_peers(prediction) if prediction.peer_prediction else prediction]).target


def _trait_reasons(model: Model, predicted: Sequence[tuple[Clip, Prediction]], target: str | None) -> Evidenced | None:
    """Of the take that speaks most strongly for the decision."""
    if target is None or not hears_sound(model):
        return None

    def strength(pair: tuple[Clip, Prediction]) -> float:
        _, said = pair
        if said.probabilities:
            return (said.peer_probabilities or said.probabilities)[target]
        return DIRECTIONS[target] * float(said.prediction or 0)

    clip, _ = max(predicted, key=strength)
    return find_reasons(model, clip.speech(), clip.recording, target, among_peers=True)


def _study(card: Card) -> ModelStudy | None:
    study = card.study
    if study is None:
        return None
    headline = "spearman" if card.outcome.is_number else "uar"
    return ModelStudy(
        people=study.trained_on[-1], score=study.metrics[headline], peer_score=study.peer_metrics.get(headline)
    )


def _said(take: PredictedTake) -> Said:
    return Said(
        place=take.place,
        task=take.task,
        prediction=take.prediction.prediction,
        status="unfit" if take.is_unfit else take.prediction.status,
        reason=take.prediction.reason,
        probabilities=take.prediction.probabilities,
        peer_prediction=take.prediction.peer_prediction,
        peer_probabilities=take.prediction.peer_probabilities,
    )


def _among_peers(prediction: Prediction) -> Prediction:
    return prediction.model_copy(update={"probabilities": prediction.peer_probabilities})


def _no_peers(peers: Peers, clip: Clip) -> Literal["unknown", "lacking"]:
    return "lacking" if peers.lacking(People.of([clip.recording])).any() else "unknown"


def _verdict(card: Card, predictions: Sequence[Prediction]) -> _Verdict:
    if not predictions:
        return _Verdict()
    if card.outcome.is_number:
        numbers = np.array([[each.prediction, *(each.interval or ())] for each in predictions], dtype=float)
        estimate, low, high = numbers.mean(axis=0).round(4).tolist()
        return _Verdict(estimate, target="higher" if estimate >= card.centre else "lower", interval=(low, high))
    classes = card.outcome.classes
    chances = np.array([list(each.probabilities.values()) for each in predictions])
    ballot = vote(classes, chances)
    means = chances.mean(axis=0).round(6).tolist()
    plausible = []
    for name in classes:
        backers = sum(name in each.plausible for each in predictions)
        if name == ballot.prediction or backers >= len(predictions) / 2:
            plausible.append(name)
    return _Verdict(
        ballot.prediction,
        target=ballot.prediction,
        probabilities=dict(zip(classes, means, strict=True)),
        plausible=tuple(plausible),
        votes=ballot.counts,
    )


def _explain(
    model: Model, predicted: Sequence[tuple[Clip, Prediction]], target: str | None
) -> tuple[list[Explained], list[Reason]]:
    """The maps, and the reasons: measures if any count, and else regions of the maps."""
    if not predicted:
        return [], []
    methods = usual_methods(model.network, model.card.method)
    mapped = [name for name in methods if name != SHAPLEY]
    maps = []
    if mapped:
        maps = [own[0] for own in explain_clips(model, predicted[:MOST_MAPS], mapped, target=target, test="brief")]
    shares = []
    if SHAPLEY in methods:
        shares = [own[0] for own in explain_clips(model, predicted, [SHAPLEY], target=target)]
    return maps, _measure_reasons(shares) or _region_reasons(maps)


def _measure_reasons(explained: Sequence[Explained]) -> list[Reason]:
    by_name = defaultdict(list)
    for each in explained:
        if each.explanation.evidence:
            for share in each.explanation.evidence.measures:
                by_name[share.name].append(share)
    reasons = []
    for name, shares in by_name.items():
        values = [share.value for share in shares if share.value is not None]
        value = rounded(np.mean(values)) if values else None
        weight = rounded(np.mean([share.shapley for share in shares]))
        if weight > 0.005:
            reasons.append(Reason(measure=name, value=value, typical=shares[0].typical, weight=weight))
    return _weightiest(reasons)


def _region_reasons(explained: Sequence[Explained]) -> list[Reason]:
    """A map that does no better than a random one gives no reason."""
    reasons = []
    for each in explained:
        explanation = each.explanation
        if explanation.faithfulness and explanation.faithfulness.beats_random:
            reasons += [
                Reason(weight=region.share, file=explanation.file, region=region)
                for region in explanation.named_regions
            ]
    return _weightiest(reasons)


def _weightiest(reasons: Sequence[Reason]) -> list[Reason]:
    return sorted(reasons, key=lambda each: -each.weight)[:REASONS]


def _word_maps(model: Model, takes: Sequence[PredictedTake]) -> list[WordMap]:
    """For the word's own class if the model has one, and else for what it predicted."""
    if WORD_METHOD not in map_methods(model.network):
        return []
    maps = []
    for take in takes:
        if take.clip is None:
            continue
        word = _word_of(take.clip)
        if len(plain(word).split()) != 1:
            continue
        target = word if model.card.outcome.find(word) is not None else None
        explained = next(
            explain_clips(model, [(take.clip, take.prediction)], [WORD_METHOD], target=target, test="none")
        )
        attribution = explained[0].attribution
        assert attribution
        windows = next(model.windows([take.clip.utterance()]))
        view = np.hstack([window[attribution.view].values for window in windows])
        maps.append(WordMap(word=plain(word), relevance=_small(attribution.values), view=_small(view)))
    return maps


def _word_of(clip: Clip) -> str:
    columns = clip.recording.columns
    for name in ("target", "transcript", "word", "label"):
        if name in columns:
            return columns[name].split("|")[0]
    return ""


def _small(values: Array) -> list[list[float]]:
    """Means over a coarse grid, from 0 to 1."""
    for size in WORD_GRID:
        running = np.vstack([values[:1] * 0, values.cumsum(axis=0, dtype=float)])
        at_edges = on_rows(running, np.arange(len(values) + 1), np.linspace(0, len(values), size + 1))
        values = np.diff(at_edges, axis=0).T  # transposed, so that the next round takes the other axis
    scaled = (values - values.min()) / (np.ptp(values) or 1)
    return list(scaled.round(3).tolist())
