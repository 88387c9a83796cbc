"""What each clinical measure adds to a model's decisions, across a corpus."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.inference.measure_evidence import MeasureEvidence
from hearwhy.model.model import Model
from hearwhy.networks.parts.measured import MeasureNetwork
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.records import Record, rounded
from hearwhy.training.splits import Splits

MOST_INPUTS = 400  # among more, as in an embedding, no single one means anything
MOST_TOLD = 15


class MeasureSummary(Record, frozen=True):
    """`size` is the mean absolute Shapley value. `low` and `high` are its mean where the measure is in that third."""

    name: str
    size: float
    low: float | None
    high: float | None


class CorpusMeasures(Record, frozen=True):
    """Out of fold, on one recording each of `speakers` people. Signs are for the target `about`, if there is one."""

    speakers: int
    about: str | None
    measures: list[MeasureSummary]
    branches: dict[str, float]


class InputEffect(Record, frozen=True):
    """How far a decision moves, on average, when this input is given its typical value: in log odds, or label units."""

    name: str
    size: float


@torch.no_grad()
def input_effects(splits: Splits, models: Sequence[Model], vectors: Array, names: Sequence[str]) -> list[InputEffect]:
    """For models of one row of numbers, each on the rows that it has not heard. The strongest come first."""
    if len(names) > MOST_INPUTS:
        return []
    sizes = np.zeros(len(names))
    for model, (_, tested) in zip(models, splits.train_test, strict=True):
        network = cast(MeasureNetwork, model.network)
        is_replaced = torch.eye(len(names), dtype=torch.bool, device=network.device)
        for row in torch.tensor(vectors[tested], device=network.device):
            versions = torch.vstack([row, torch.where(is_replaced, network.measure_scale.typical, row)])
            outputs = network({"measures": versions[..., None]}).cpu().numpy()
            changes = outputs[1:] - outputs[0]
            sizes += np.abs(changes[:, 0]) if splits.outcome.is_number else np.ptp(changes, axis=1)
    strongest = np.argsort(-sizes, kind="stable")[:MOST_TOLD]
    return [InputEffect(name=names[at], size=rounded(sizes[at] / len(vectors))) for at in strongest]


def corpus_measures(outcome: Outcome, evidence: Sequence[MeasureEvidence]) -> CorpusMeasures | None:
    """`evidence` is of different speakers."""
    if len(evidence) < SMALLEST_GROUP:
        return None
    about = _signed_target(outcome)
    summaries = []
    for name in sorted(each.name for each in evidence[0].measures):
        shares = [next(each for each in one.measures if each.name == name) for one in evidence]
        size = np.abs([each.per_class[about] if about else each.shapley for each in shares]).mean()
        known = np.array([(each.value, each.per_class[about]) for each in shares if about and each.value is not None])
        low, high = _thirds(known)
        summaries.append(MeasureSummary(name=name, size=rounded(size), low=low, high=high))
    sizes = {name: np.mean([abs(each.branches[name]) for each in evidence]) for name in evidence[0].branches}
    return CorpusMeasures(
        speakers=len(evidence),
        about=about,
        measures=sorted(summaries, key=lambda each: -each.size),
        branches={name: rounded(size / (sum(sizes.values()) or 1)) for name, size in sizes.items()},
    )


def _signed_target(outcome: Outcome) -> str | None:
    if outcome.is_number:
        return "higher"
    if outcome.positive:
        return outcome.positive
    return outcome.classes[-1] if outcome.kind == "ordered" else None


def _thirds(known: Array) -> tuple[float | None, float | None]:
    """Rows are a value and its Shapley value. Equal values stay together."""
    if not len(known) or not np.ptp(known[:, 0]):
        return None, None
    values, shapley = known.T

    def mean_of(rows: Array) -> float | None:
        return rounded(shapley[rows].mean()) if rows.sum() >= SMALLEST_GROUP else None

    low, high = np.quantile(values, [1 / 3, 2 / 3])
    lowest = (values <= low) & (values < values.max())
    highest = (values >= high) & (values > values.min())
    return mean_of(lowest), mean_of(highest)
