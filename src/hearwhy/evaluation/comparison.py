"""Two sets of decisions on the same folds, compared on the same resamples of speakers."""

from collections.abc import Mapping, Sequence

from hearwhy.core.audio import Array
from hearwhy.evaluation.cues import Cue
from hearwhy.evaluation.intervals import Resampled, estimates, resampled_metrics
from hearwhy.evaluation.matching import matched_auc
from hearwhy.evaluation.protocol.repeats import Repeats
from hearwhy.model.model import Decisions
from hearwhy.results.records import Estimate, Record
from hearwhy.training.splits import Splits

COMPARED = ("uar", "auc", "accuracy", "spearman", "mae", "ccc")


class Contender(Record, frozen=True):
    """`difference` is this one's metric less the first contender's, with a paired interval."""

    name: str
    metrics: dict[str, Estimate]
    difference: dict[str, Estimate]


def compare(splits: Splits, decided: Mapping[str, Repeats], matched_on: Sequence[Cue]) -> list[Contender]:
    return contenders({name: _figures(splits, repeats, matched_on) for name, repeats in decided.items()})


def _figures(splits: Splits, repeats: Repeats, matched_on: Sequence[Cue]) -> dict[str, Resampled]:
    def compared(decisions: Decisions, counts: Array) -> dict[str, Resampled]:
        every = resampled_metrics(splits.outcome, counts, splits.truth, decisions.scores, splits.groups)
        return {metric: every[metric] for metric in COMPARED if metric in every}

    def matched(decisions: Decisions, counts: Array) -> dict[str, Resampled]:
        return {"matched_auc": matched_auc(splits, decisions.scores, matched_on, counts).resampled}

    figures = repeats.resampled(compared, splits.resamples)
    if matched_on and matched_auc(splits, repeats.decisions.scores, matched_on, splits.resamples).can_compare:
        figures.update(repeats.resampled(matched, splits.resamples))
    return figures


def contenders(resampled: Mapping[str, Mapping[str, Resampled]]) -> list[Contender]:
    """From each one's figures, under the same resamples."""
    first = next(iter(resampled.values()))
    found = []
    for name, own in resampled.items():
        differences = {}
        if own is not first:
            differences = {metric: own[metric] - first[metric] for metric in own if metric in first}
        found.append(Contender(name=name, metrics=estimates(own), difference=estimates(differences)))
    return found
