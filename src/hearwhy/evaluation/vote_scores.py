"""How well people are told apart by the vote of their recordings."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.evaluation.intervals import estimates, resampled_metrics
from hearwhy.inference.vote import ballot, vote
from hearwhy.results.records import Estimate, Record, rounded
from hearwhy.training.splits import Splits

FROM_SCORES = ("auc", "pr_auc")


class VoteScores(Record, frozen=True):
    """`split` is the share of people whose recordings disagree, and `tied` the share with no majority."""

    people: int
    metrics: dict[str, Estimate]
    split: float
    tied: float


def score_votes(splits: Splits, scores: Array, people: Sequence[Hashable]) -> VoteScores | None:
    """None unless somebody has several recordings."""
    members = defaultdict(list)
    for row, person in enumerate(people):
        members[person].append(row)
    if splits.outcome.is_number or len(members) == len(people):
        return None
    first = [rows[0] for rows in members.values()]
    ballots = np.array([ballot(scores[rows]) for rows in members.values()])
    every = resampled_metrics(
        splits.outcome, splits.resamples[:, first], splits.truth[first], ballots, splits.groups[first]
    )
    decided = [vote(splits.outcome.classes, scores[rows]) for rows in members.values()]
    return VoteScores(
        people=len(members),
        metrics=estimates({name: values for name, values in every.items() if name not in FROM_SCORES}),
        split=rounded(np.mean([len(each.counts) > 1 for each in decided])),
        tied=rounded(np.mean([each.tied for each in decided])),
    )
