"""The contest of the explanation methods, on recordings that their model had not heard."""

from collections.abc import Sequence

import numpy as np

from hearwhy.attribution.faithfulness import FaithfulnessTest, MapScores
from hearwhy.attribution.methods import attribute
from hearwhy.attribution.probe import probing
from hearwhy.attribution.randomisation import randomised, rank_correlation
from hearwhy.attribution.target import target_for
from hearwhy.core.audio import Array
from hearwhy.data.prepare import Clip
from hearwhy.evaluation.intervals import Resampled, estimates, seen_bounds
from hearwhy.model.model import Model
from hearwhy.results.records import Estimate, Record, rounded
from hearwhy.training.metrics import resample_speakers
from hearwhy.training.splits import Splits

BASELINES = ("random", "loudness")
RANDOMISED = 5  # recordings that are explained again with random weights
UNCHANGED_FROM = 0.8
Marks = dict[str, dict[str, float]]  # by method, then by score


class Entry(Record, frozen=True):
    """`margin` is insertion less deletion, beyond the random map's; `margin_blur` is the same with blur for silence.

    `overall`, their mean, decides. `likeness` is the rank correlation with the map from random weights.
    """

    method: str
    scores: dict[str, Estimate]
    likeness: float | None
    empty: float

    @property
    def ignores_weights(self) -> bool:
        return self.likeness is not None and self.likeness >= UNCHANGED_FROM


class Contest(Record, frozen=True):
    """Entries come best first. `lead` is the winner's over the runner-up, with a paired interval."""

    recordings: int
    speakers: int
    winner: str
    runner_up: str | None
    lead: Estimate | None
    entries: list[Entry]
    baselines: list[Entry]


def contest_rows(splits: Splits, clips: Sequence[Clip], count: int, longest_s: float) -> Array:
    """A seeded sample that takes each speaker in turn, and long recordings last."""
    order = np.random.default_rng(splits.seed).permutation(len(clips))
    taken = np.zeros(splits.groups.max() + 1, dtype=int)
    turns = []
    for speaker in splits.groups[order]:
        turns.append(taken[speaker])
        taken[speaker] += 1
    is_long = [clips[row].quality.speech_s > longest_s for row in order]
    return order[np.lexsort((turns, is_long))[:count]]


def mark_methods(model: Model, clip: Clip, predicted: int, methods: Sequence[str], *, with_randomised: bool) -> Marks:
    """Each explains what this model predicted for the recording."""
    windows = list(next(model.windows([clip.utterance()])))
    target = target_for(model.card, predicted)
    with probing(model.network) as probe:
        (found,) = attribute(probe, [windows], [target], methods)
        plain = FaithfulnessTest(probe, windows, target)
        blurred = FaithfulnessTest(probe, windows, target, fill="blur", with_infidelity=False)
        cells = {each.method: plain.by_cell(each) for each in found}
        marks = {name: _marks(plain.scores(each), blurred.scores(each), plain, blurred) for name, each in cells.items()}
    marks["random"] = _marks(plain.random, blurred.random, plain, blurred)
    marks["loudness"] = _marks(plain.loudness, blurred.loudness, plain, blurred)
    for each in found:
        marks[each.method]["empty"] = each.is_empty
    if with_randomised:
        with probing(randomised(model.network)) as probe:
            for each in attribute(probe, [windows], [target], methods)[0]:
                trained = cells[each.method][plain.audible]
                untrained = plain.by_cell(each)[plain.audible]
                marks[each.method]["likeness"] = rank_correlation(trained, untrained)
    return marks


def decide_contest(marks: Sequence[Marks], speakers: Array, seed: int) -> Contest:
    """A map that hardly changes with random weights cannot win."""
    counts = resample_speakers(speakers, seed)

    def resampled(method: str, score: str) -> Resampled:
        # One more speaker might get any mark that any map got.
        bounds = seen_bounds([own[score] for each in marks for own in each.values()])
        return Resampled.mean(counts, np.array([each[method][score] for each in marks]), speakers, bounds)

    def entry(method: str) -> Entry:
        likenesses = [each[method]["likeness"] for each in marks if "likeness" in each[method]]
        return Entry(
            method=method,
            scores=estimates({name: resampled(method, name) for name in marks[0]["random"]}),
            likeness=rounded(np.mean(likenesses)) if likenesses else None,
            empty=rounded(np.mean([each[method].get("empty", 0) for each in marks])),
        )

    entries = [entry(method) for method in marks[0] if method not in BASELINES]
    entries.sort(key=lambda each: (each.ignores_weights, -each.scores["overall"].value))
    winner = entries[0].method
    runner_up = entries[1].method if len(entries) > 1 else None
    return Contest(
        recordings=len(marks),
        speakers=len(set(speakers)),
        winner=winner,
        runner_up=runner_up,
        lead=(resampled(winner, "overall") - resampled(runner_up, "overall")).estimate if runner_up else None,
        entries=entries,
        baselines=list(map(entry, BASELINES)),
    )


def _marks(
    own: MapScores, own_blurred: MapScores, plain: FaithfulnessTest, blurred: FaithfulnessTest
) -> dict[str, float]:
    assert own.infidelity is not None
    margin = own.gap - plain.random.gap
    margin_blur = own_blurred.gap - blurred.random.gap
    return {
        "deletion": own.deletion,
        "insertion": own.insertion,
        "perturbation": own.perturbation,
        "sufficiency": own.sufficiency,
        "infidelity": own.infidelity,
        "margin": margin,
        "margin_blur": margin_blur,
        "overall": (margin + margin_blur) / 2,
    }
