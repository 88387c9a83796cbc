"""What a study's model listens to: each trait's share of the difference in score between its two sides.

Recordings are edited towards the other side, and scored by the fold's model that never heard them. Half move each way,
so that the shift which any editing causes cancels. An edit moves other traits too, and that is solved for.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from hearwhy.core.audio import Array
from hearwhy.data.prepare import Clip
from hearwhy.model.batching import spread_for
from hearwhy.model.model import Decisions, Model
from hearwhy.parallel.workers import in_processes
from hearwhy.reasons.sample import TraitSample
from hearwhy.reasons.scoring import decide_edited, share_encoder
from hearwhy.results.anonymity import SMALLEST_GROUP, neighbourhoods
from hearwhy.results.progress_bar import tracked
from hearwhy.results.records import Estimate, Record, rounded
from hearwhy.training.splits import Splits
from hearwhy.traits.batches import Edited, edit_each
from hearwhy.traits.table import REACHES, STEPS, TRAITS, opening
from hearwhy.traits.terms import OPENING_S

EDITED, EDITED_S = 24, 72.0  # recordings, and their seconds together
REMEASURED = 6
DIFFERS_FROM_ERRORS = 2.0
LEAST_STEPS = 0.5
CAUTION = 0.03
RESAMPLES = 400
CURVE_POINTS = 8
NAMED_FROM = 0.075
EDITING_S = 0.03  # for each second


class StudyReason(Record, frozen=True):
    """`direction` is the high side's, against the low one, in this trait. `high` and `low` are their usual values.

    `difference` is between them with age and sex held fixed: a ratio if `is_ratio`. `curve` pairs the measure with the
    mean score, in groups of five speakers or more. `by_fold` is the share according to each fold's model.
    """

    trait: str
    share: Estimate
    direction: Literal["higher", "lower"]
    measure: str
    high: float
    low: float
    difference: Estimate
    is_ratio: bool
    curve: list[tuple[float, float]]
    by_fold: list[float]

    @property
    def is_named(self) -> bool:
        return self.share.low > 0 and self.share.value >= NAMED_FROM

    @property
    def differs(self) -> bool:
        return not self.difference.low <= float(self.is_ratio) <= self.difference.high


class ReasonsMethod(Record, frozen=True):
    """`high` and `low` name the sides, whose scores are `gap` apart. `same_top` of `folds` agree on the first."""

    high: str
    low: str
    gap: Estimate
    measured: int
    edited: int
    held_fixed: tuple[str, ...]
    left_out: tuple[str, ...]
    folds: int
    same_top: int


class StudyReasons(Record, frozen=True):
    """There are no `reasons` where the model does not tell the sides apart."""

    reasons: list[StudyReason] = Field(default_factory=list)
    unexplained: Estimate | None = None
    reasons_method: ReasonsMethod | None = None

    @property
    def named_reasons(self) -> list[StudyReason]:
        return [each for each in self.reasons if each.is_named]


def find_shares(
    sample: TraitSample,
    splits: Splits,
    clips: Sequence[Clip],
    models: Sequence[Model],
    decisions: Decisions,
    *,
    beats_chance: bool = True,
) -> StudyReasons:
    random = np.random.default_rng(splits.seed)
    scores = sample.contrast.score(decisions.scores[sample.rows])
    columns = [column for column in range(len(TRAITS)) if sample.is_measured(column)]
    counts = _resampled(sample.sides, random)
    gaps = _side_differences(counts, sample.sides, scores[:, None])[:, 0]
    differences = np.nan_to_num(_side_differences(counts, sample.sides, sample.within_tasks()))
    errors = differences[1:].std(axis=0) + 0.01 * STEPS
    gap = _estimate(gaps)
    chosen = _to_edit(sample, clips, models[0]) if beats_chance and gap.low > 0 and columns else np.zeros(0, dtype=int)
    reasons: list[StudyReason] = []
    unexplained = None
    if len(chosen):
        amounts = np.copysign(np.abs(differences[0]).clip(LEAST_STEPS * STEPS, REACHES), differences[0])
        amounts[np.setdiff1d(np.arange(len(TRAITS)), columns)] = 0
        differs = np.abs(differences[0]) > DIFFERS_FROM_ERRORS * errors
        effects, moved = _responses(sample, chosen, splits, clips, models, amounts, differs)
        own_effects = effects[:, 0]
        edit_counts = _resampled(sample.sides[chosen], random)
        multiples = _multiples(differences, errors, _table(moved, edit_counts, amounts))
        # A trait that only some recordings have, such as a rate among vowels, counts for those alone.
        shares = multiples * (edit_counts @ own_effects / len(chosen)) / gaps.clip(min=gap.low)[:, None]
        by_fold = multiples[0] * effects[:, 1:].mean(axis=0) / gaps[0]
        reasons = [_reason(sample, column, shares, differences[0], scores, by_fold) for column in columns]
        reasons.sort(key=lambda each: -each.share.value)
        unexplained = _estimate(1 - shares.sum(axis=1))
    tops = np.argmax([each.by_fold for each in reasons], axis=0) if reasons else np.zeros(0)
    method = ReasonsMethod(
        high=sample.names[0],
        low=sample.names[1],
        gap=gap,
        measured=int(np.count_nonzero(sample.sides)),
        edited=len(chosen),
        held_fixed=sample.held_fixed,
        left_out=tuple(name for column, name in enumerate(TRAITS) if column not in columns),
        folds=len(tops),
        same_top=int(np.count_nonzero(tops == 0)),
    )
    return StudyReasons(reasons=reasons, unexplained=unexplained, reasons_method=method)


def _to_edit(sample: TraitSample, clips: Sequence[Clip], model: Model) -> Array:
    """Places in the sample, from the two sides in turn."""
    seconds = np.mean([min(clips[row].quality.speech_s, OPENING_S) for row in sample.rows])
    wanted = int(min(EDITED, EDITED_S / seconds)) // 2 if model.network.is_light else 0
    high, low = (np.flatnonzero(sample.sides == side) for side in (1, -1))
    each_side = min(max(wanted, SMALLEST_GROUP), len(high), len(low))
    spread = [side[np.linspace(0, len(side) - 1, each_side).astype(int)] for side in (high, low)]
    return np.column_stack(spread).ravel()


def _responses(
    sample: TraitSample,
    chosen: Array,
    splits: Splits,
    clips: Sequence[Clip],
    models: Sequence[Model],
    amounts: Array,
    differs: Array,
) -> tuple[Array, Array]:
    """For each recording, as if it had moved from the low side to the high one: the change of score by model and edit,
    with its own fold's model first, and the change of position by edit and trait."""
    rows = sample.rows[chosen].tolist()
    towards = -sample.sides[chosen]
    is_measurable = np.isfinite(sample.positions[chosen])
    jobs = [
        (opening(clips[row].speech()), towards[at] * amounts * is_measurable[at], differs & (at < REMEASURED))
        for at, row in enumerate(rows)
    ]
    edited = in_processes(edit_each, jobs, work_s=EDITING_S * sum(audio.duration for audio, _, _ in jobs))
    compared = list(models) if share_encoder(models) else list(models[:2])

    def respond(entry: tuple[int, Edited]) -> tuple[Array, Array]:
        row, own = entry
        own_model = models[splits.folds[row]]
        asked = [own_model, *(model for model in compared if model is not own_model)]
        said = decide_edited(asked, own.sounds, clips[row].recording)
        scores = {id(model): sample.contrast.score(each.scores) for model, each in zip(asked, said, strict=True)}
        effects = np.zeros((1 + len(compared), len(TRAITS)))
        effects[:, own.columns] = [scores[id(model)][1:] - scores[id(model)][0] for model in (own_model, *compared)]
        return effects, own.moved

    results = spread_for(models[0].network)(respond, zip(rows, edited, strict=True))
    effects, moved = zip(*tracked(results, "Changing the voices", len(rows)), strict=True)
    return np.array(effects) * towards[:, None, None], np.array(moved) * towards[:, None, None]


def _table(moved: Array, counts: Array, amounts: Array) -> Array:
    """For each resample, how far each edit moves each trait. One that was not measured again moves only its own."""
    seen = np.einsum("br,ret->bet", counts, np.isfinite(moved))
    means = np.einsum("br,ret->bet", counts, np.nan_to_num(moved)) / seen.clip(min=1)
    table = np.where(seen > 0, means, np.where(seen[0] > 0, means[0], np.diag(amounts)))
    # An edit that hardly moved its own trait would be multiplied without end.
    own = np.arange(len(amounts))
    table[:, own, own] = np.copysign((table[:, own, own] * np.sign(amounts)).clip(min=np.abs(amounts) / 2), amounts)
    return np.asarray(table)


def _multiples(differences: Array, errors: Array, table: Array) -> Array:
    """For each resample, how much of each edit turns the low side's traits into the high side's."""
    scaled = table / errors
    gram = scaled @ scaled.transpose(0, 2, 1)
    caution = CAUTION * np.diagonal(scaled, axis1=1, axis2=2) ** 2 + 1e-9
    wanted = scaled @ (differences / errors)[..., None]
    return np.asarray((1 + CAUTION) * np.linalg.solve(gram + caution[:, None] * np.eye(len(errors)), wanted)[..., 0])


def _resampled(sides: Array, random: np.random.Generator) -> Array:
    """How often each is drawn, within its side. Row 0 is the sample as it is."""
    counts = np.ones((1 + RESAMPLES, len(sides)))
    for side in (1, -1):
        size = np.count_nonzero(sides == side)
        counts[1:, sides == side] = random.multinomial(size, np.full(size, 1 / size), size=RESAMPLES)
    return counts


def _side_differences(counts: Array, sides: Array, values: Array) -> Array:
    means = []
    for side in (1, -1):
        own = counts * (sides == side)
        with np.errstate(invalid="ignore"):
            means.append(own @ np.nan_to_num(values) / (own @ np.isfinite(values)))
    return np.asarray(means[0] - means[1])


def _reason(
    sample: TraitSample, column: int, shares: Array, differences: Array, scores: Array, by_fold: Array
) -> StudyReason:
    name, trait = list(TRAITS.items())[column]
    own = sample.positions[:, column]
    known = np.flatnonzero(np.isfinite(own))
    groups = [known[rows] for rows in neighbourhoods(own[known, None], np.arange(len(known)), most=CURVE_POINTS)]
    difference = sample.difference(column)
    value, low, high = (rounded(trait.value(each)) for each in (difference.value, difference.low, difference.high))
    return StudyReason(
        trait=name,
        share=_estimate(shares[:, column]),
        direction="higher" if differences[column] > 0 else "lower",
        measure=trait.measure_name,
        high=rounded(trait.value(np.nanmean(own[sample.sides == 1]))),
        low=rounded(trait.value(np.nanmean(own[sample.sides == -1]))),
        difference=Estimate(value=value, low=low, high=high),
        is_ratio=trait.is_ratio,
        curve=sorted((rounded(trait.value(own[rows].mean())), rounded(scores[rows].mean())) for rows in groups),
        by_fold=list(map(rounded, by_fold[:, column])),
    )


def _estimate(values: Array) -> Estimate:
    """From the value itself and its resamples."""
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return Estimate(value=rounded(values[0]), low=rounded(min(low, values[0])), high=rounded(max(high, values[0])))
