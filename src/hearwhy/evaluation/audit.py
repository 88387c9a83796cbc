"""The shortcut audit: how far each cue gets on its own, on the model's folds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.evaluation.cues import Cue
from hearwhy.evaluation.intervals import resampled_headline
from hearwhy.evaluation.matching import Matched, matched
from hearwhy.evaluation.restating import is_other_outcome, may_be_outcome, restates_label
from hearwhy.evaluation.subgroups import Subgroup, subgroups, worst_first
from hearwhy.model.model import Decisions
from hearwhy.results.groups import BandResult
from hearwhy.results.records import Estimate, Notice, Record
from hearwhy.training.learner import targets_of
from hearwhy.training.ridge import Sample, fit_ridge
from hearwhy.training.splits import Splits
from hearwhy.training.weights import training_weights

WARNS_FROM = 1 / 3  # of the model's margin over chance
PERSONAL = ("age", "sex")
Verdict = Literal["confound", "inconclusive", "clear", "restates-label", "other-outcome"]
SUSPECT: tuple[Verdict, ...] = ("confound", "inconclusive")


@dataclass(frozen=True, eq=False)
class CueTrial:
    """A cue's own out-of-fold scores, which do not depend on the recipe."""

    cue: Cue
    scores: Array
    score: Estimate
    restates: bool

    @property
    def as_single_value(self) -> Cue:
        """A spectrum can be matched on, and drawn, by what it says of the label."""
        if self.cue.values.ndim == 1:
            return self.cue
        if self.scores.shape[1] <= 2:
            return replace(self.cue, values=self.scores[:, -1])
        return replace(self.cue, values=self.scores.argmax(1).astype(str))


class Shortcut(Record, frozen=True):
    name: str
    title: str
    source: Literal["metadata", "audio"]
    score: Estimate
    verdict: Verdict
    held_fixed: Matched | None


class Audit(Record, frozen=True):
    """Shortcuts come strongest first, and `verdict` is the gravest of theirs.

    `matched` holds `matched_on` fixed together: age and sex, as far as the corpus gives them.
    """

    verdict: Verdict
    shortcuts: list[Shortcut]
    matched_on: list[str]
    matched: Matched | None
    subgroups: list[Subgroup]

    def judged(self, verdict: Verdict) -> list[Shortcut]:
        return [shortcut for shortcut in self.shortcuts if shortcut.verdict == verdict]

    @property
    def confounds(self) -> list[Shortcut]:
        return self.judged("confound")

    @property
    def results(self) -> list[BandResult]:
        """Within the subgroups of the manifest's columns, worst first."""
        columns = {each.title for each in self.shortcuts if each.source == "metadata"}
        return worst_first([each for group in self.subgroups if group.column in columns for each in group.results])

    @property
    def weak(self) -> list[BandResult]:
        return [each for each in self.results if each.is_weak]


def try_cue(splits: Splits, cue: Cue, restating: Collection[str] = ()) -> CueTrial:
    outcome = splits.outcome
    targets = targets_of(outcome, splits.truth)
    parts = []
    for trained, tested in splits.train_test:
        features = cue.features(trained)
        sample = Sample(
            targets=targets[trained],
            groups=splits.groups[trained],
            weights=training_weights(outcome, splits.truth[trained]),
            judged=np.ones(len(trained), dtype=bool),
        )
        fit = fit_ridge(features[trained], sample)
        fold_scores = features[tested] @ fit.weights + fit.bias
        if outcome.is_number:
            # Without each fold's own mean, a cue that knows nothing does not seem to predict a number backwards.
            fold_scores = fold_scores - targets[trained].mean()
        parts.append(fold_scores)
    scores = np.concatenate(parts)[splits.fold_order]
    predicted = scores[:, 0] if outcome.is_number else scores.argmax(axis=1)
    score = resampled_headline(outcome, splits.resamples, splits.truth, predicted, splits.groups).estimate
    declared = cue.source == "metadata" and cue.name in restating
    return CueTrial(cue, scores, score, declared or restates_label(cue, splits, score.value))


def cue_verdict(splits: Splits, trial: CueTrial, model_score: Estimate) -> Verdict:
    """A cue is clear only if all of its interval lies below what would make it a confound."""
    if trial.restates:
        return "restates-label"
    if is_other_outcome(trial.cue, splits.outcome):
        return "other-outcome"
    matters_from = splits.chance + WARNS_FROM * max(0, model_score.value - splits.chance)
    if trial.score.low > splits.chance and trial.score.value >= matters_from:
        return "confound"
    return "clear" if trial.score.high < matters_from else "inconclusive"


def personal_cues(trials: Sequence[CueTrial]) -> list[Cue]:
    return [trial.cue for name in PERSONAL for trial in trials if trial.cue.name == name and not trial.restates]


def audit(splits: Splits, decisions: Decisions, model_score: Estimate, trials: Sequence[CueTrial]) -> Audit:
    shortcuts = []
    groups = []
    for trial in sorted(trials, key=lambda trial: (-trial.score.value, trial.cue.name)):
        cue = trial.cue
        verdict = cue_verdict(splits, trial, model_score)
        shortcuts.append(
            Shortcut(
                name=cue.name,
                title=cue.title,
                source=cue.source,
                score=trial.score,
                verdict=verdict,
                held_fixed=matched(splits, decisions.scores, [trial.as_single_value]) if verdict in SUSPECT else None,
            )
        )
        is_column = cue.source == "metadata" and verdict in (*SUSPECT, "clear")
        if cue.values.ndim == 1 and (is_column or verdict == "confound"):
            groups += subgroups(splits, decisions, cue)
    personal = personal_cues(trials)
    together = matched(splits, decisions.scores, personal) if personal else None
    verdicts = {each.verdict for each in shortcuts}
    return Audit(
        verdict=next((verdict for verdict in SUSPECT if verdict in verdicts), "clear"),
        shortcuts=shortcuts,
        matched_on=[cue.title for cue in personal],
        matched=together,
        subgroups=groups,
    )


def confound_notices(found: Audit, splits: Splits, model_score: Estimate) -> list[Notice]:
    """The strongest is told in full, and the others add to it."""
    metric = "a Spearman correlation of" if splits.outcome.is_number else "UAR"
    notices: list[Notice] = []
    for shortcut in found.confounds:
        message = f"{shortcut.title.capitalize()} alone reaches {metric} {shortcut.score}"
        if notices:
            message += "."
        else:
            message += (
                f", against the model's {model_score.value:.2f} and {splits.chance:.2f} by chance. "
                "The model may be hearing that instead."
            )
        if shortcut.source == "metadata" and may_be_outcome(shortcut.name):
            message += (
                f" If that column is the label in other words, or another outcome, add --restates {shortcut.name}."
            )
        notices.append(Notice(code=f"confound:{shortcut.name}", message=message))
    return notices
