"""One recipe through a study: fitted, scored, audited, stressed and explained."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.data.prepare import Clip
from hearwhy.evaluation.audit import Audit, CueTrial, audit, confound_notices
from hearwhy.evaluation.balance import Balance, balance_notices, unbalanced_cues
from hearwhy.evaluation.chance import against_chance
from hearwhy.evaluation.comparison import compare
from hearwhy.evaluation.cues import Cue, joint_features
from hearwhy.evaluation.embedding_map import EmbeddingMap, map_embeddings
from hearwhy.evaluation.findings import StudyFindings, TestScores
from hearwhy.evaluation.method_benchmark import Contest
from hearwhy.evaluation.protocol.folds import score_folds
from hearwhy.evaluation.protocol.repeats import Repeats, score_repeats
from hearwhy.evaluation.scores import score, score_repeated
from hearwhy.evaluation.stress import Stress, stress_notices, stress_parts, stressed, summarise_stress
from hearwhy.evaluation.subgroups import subgroup_notices
from hearwhy.evaluation.vote_scores import score_votes
from hearwhy.experiment.cohort import Cohort
from hearwhy.experiment.combined.cohorts import cohort_learner, decide, effects_of_inputs
from hearwhy.experiment.context import StudyContext
from hearwhy.experiment.pipelines import Pipeline
from hearwhy.experiment.provenance import learning, provenance
from hearwhy.experiment.study_card import with_study
from hearwhy.experiment.study_cases import study_cases
from hearwhy.experiment.study_explanations import StudyExplanations, explain_study, hold_contest
from hearwhy.experiment.study_reasons import (
    Measuring,
    begin_measuring,
    study_reasons,
    surroundings_notices,
    with_typicals,
)
from hearwhy.inference.case_book import Case
from hearwhy.inference.explanation import Explained
from hearwhy.inference.prediction import Prediction, predictions
from hearwhy.model.batching import spread_for
from hearwhy.model.model import Decisions, Model
from hearwhy.reasons.shares import StudyReasons
from hearwhy.recipe.schema import Recipe
from hearwhy.results.progress_bar import tracked
from hearwhy.results.records import Estimate
from hearwhy.training.folds import fold_names, speaker_groups
from hearwhy.training.learner import Fitted, Learner
from hearwhy.training.metrics import resample_speakers
from hearwhy.training.splits import Confounds, Splits, fit_each, fit_rows, out_of_fold

MOST_COLOURINGS = 11


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`examples` pairs each recording's explanations with its true label."""

    context: StudyContext
    findings: StudyFindings
    model: Model
    fold_models: list[Model]
    repeats: Repeats
    predictions: list[Prediction]
    test_predictions: list[Prediction]
    dev_predictions: list[Prediction]
    examples: list[tuple[list[Explained], str]]
    cases: list[Case]

    @property
    def decisions(self) -> Decisions:
        return self.repeats.decisions


@dataclass(frozen=True, eq=False)
class _Explained:
    """The models have taken on the method that won, and the traits' typical values."""

    model: Model
    fold_models: list[Model]
    contest: Contest | None = None
    reasons: StudyReasons = field(default_factory=StudyReasons)
    recordings: StudyExplanations = field(default_factory=lambda: StudyExplanations(None, None, []))


def cross_validate(pipeline: Pipeline, context: StudyContext) -> CrossValidation:
    cohort = context.cohort
    splits = context.splits
    recipe = pipeline.recipe
    learner = cohort_learner(pipeline, cohort, splits.seed)
    confounds = partial(joint_features, context.balance) if context.balance else None
    final, *fits = _fit(learner, splits, context.training_rows, confounds)
    model = _named(final.model, pipeline, context)
    fold_models = [_named(fit.model, pipeline, context) for fit in fits]

    repeats = _repeated(learner, splits, out_of_fold(learner, splits, fits), confounds)
    decisions = repeats.decisions
    predicted = list(predictions(model.card, cohort.clips, decisions))
    scores = score_repeated(splits.outcome, splits.truth, repeats, splits.groups, splits.resamples)
    chance = against_chance(splits, decisions.predicted, scores.headline)
    if not context.is_quick:
        _announce(pipeline.name, splits, scores.headline)

    measuring = begin_measuring(context, model)
    audited = None
    embedding_map = None
    if context.trials is not None:
        audited = audit(splits, decisions, scores.headline, context.trials)
        embedding_map = _embedding_map(learner, splits, model, fold_models, _colourings(audited, context.trials))

    explained = _Explained(model, fold_models)
    effects = []
    if context.is_quick:
        explained = _Explained(_with_method(model, recipe.method), fold_models)
    elif model.card.is_explainable:
        explained = _explained(
            context, recipe, measuring, model, fold_models, repeats.singles[0], beats_chance=chance.beaten
        )
    else:
        effects = effects_of_inputs(pipeline, cohort, splits, fold_models)
    model = explained.model
    fold_models = explained.fold_models
    hears_each = not pipeline.tasks and recipe.network.feature_source != "table"
    stress = _stress(context, fold_models) if hears_each else []

    test_scores = None
    test_predictions: list[Prediction] = []
    if context.test:
        test_scores, test_predictions = _held_out(model, context.test, decide(model, context.test), splits.seed)
    dev_scores = None
    dev_predictions: list[Prediction] = []
    if context.is_dev.any():
        dev_scores, dev_predictions = _dev(learner, context, confounds)

    unbalanced = unbalanced_cues(splits, context.balance) if context.balance else []

    # The gravest come first: that the model knows nothing, whom it fails, and what else it may be hearing.
    warnings = list(chance.notices)
    if test_scores:
        warnings += test_scores.notices
    if audited:
        warnings += subgroup_notices(audited.weak, splits.outcome)
        warnings += confound_notices(audited, splits, scores.headline)
    warnings += surroundings_notices(explained.reasons)
    warnings += [*balance_notices(unbalanced), *stress_notices(stress), *context.notices]

    by = context.scheme.by
    findings = StudyFindings(
        **dict(scores),
        **dict(explained.reasons),
        outcome=splits.outcome,
        simulated=model.card.simulated or context.simulated,
        warnings=warnings,
        peers_by=model.card.limits.peers.trend.by if model.card.limits.peers else (),
        chance=chance,
        test=test_scores,
        dev=dev_scores,
        protocol=context.scheme,
        repeats=score_repeats(splits, repeats),
        by_fold=score_folds(splits, decisions, fold_names(cohort.corpus.column(by))) if by else [],
        audit=audited,
        stress=stress,
        balance=_balance(learner, context, repeats, unbalanced) if context.balance else None,
        vote=score_votes(splits, decisions.scores, cohort.people) if recipe.vote else None,
        learning=learning([fit.curves for fit in fits], splits, recipe),
        contest=explained.contest,
        relevance=explained.recordings.relevance,
        measure_relevance=explained.recordings.measures,
        input_effects=effects,
        embedding_map=embedding_map,
        corpus=cohort.summary,
        skipped=context.skipped,
        provenance=provenance(pipeline, context, fits, model),
        call=context.call,
    )
    cases = []
    if model.card.is_explainable:
        embeddings = learner.embeddings(model, np.arange(len(cohort.clips)))
        cases = study_cases(cohort, model, embeddings, context.measured_task)
    return CrossValidation(
        context=context,
        findings=findings,
        model=replace(model, card=with_study(model.card, findings)),
        fold_models=fold_models,
        repeats=repeats,
        predictions=predicted,
        test_predictions=test_predictions,
        dev_predictions=dev_predictions,
        examples=explained.recordings.examples,
        cases=cases,
    )


def _explained(
    context: StudyContext,
    recipe: Recipe,
    measuring: Measuring,
    model: Model,
    fold_models: list[Model],
    own: Decisions,
    *,
    beats_chance: bool,
) -> _Explained:
    """The folds' models are those of the first repeat, so it goes by their `own` decisions."""
    contest = hold_contest(context, fold_models, own, recipe.contest)
    method = contest.winner if contest else recipe.method
    model = _with_method(model, method)
    reasons, typicals = study_reasons(context, measuring, fold_models, own, beats_chance=beats_chance)
    fold_models = [with_typicals(each, typicals) for each in fold_models]
    # A model that guesses has no reasons, so its examples claim none.
    explaining = context if beats_chance else replace(context, reasons=False)
    said = list(predictions(model.card, context.cohort.clips, own))
    recordings = explain_study(explaining, fold_models, own, said, method)
    return _Explained(with_typicals(model, typicals), fold_models, contest, reasons, recordings)


def _with_method(model: Model, method: str) -> Model:
    return replace(model, card=model.card.model_copy(update={"method": method}))


def _announce(name: str, splits: Splits, score: Estimate) -> None:
    """The audit and the explanations take as long again."""
    metric = "Spearman's correlation" if splits.outcome.is_number else "UAR"
    print(
        f"{name}: {metric} {score.value:.2f} ({score.low:.2f} to {score.high:.2f}), not yet checked.", file=sys.stderr
    )


def _fit(learner: Learner, splits: Splits, parts: Sequence[Array], confounds: Confounds | None) -> list[Fitted]:
    return list(tracked(fit_each(learner, splits, parts, confounds), "Fitting", len(parts)))


def _decided(learner: Learner, splits: Splits, confounds: Confounds | None) -> Decisions:
    fits = fit_each(learner, splits, [trained for trained, _ in splits.train_test], confounds)
    return out_of_fold(learner, splits, list(fits))


def _repeated(learner: Learner, splits: Splits, first: Decisions, confounds: Confounds | None) -> Repeats:
    later = splits.repeats
    decided = (_decided(learner, each, confounds) for each in later)
    singles = [first, *tracked(decided, "Repeating", len(later))] if later else [first]
    return Repeats(singles, averages_decisions=learner.closed_form)


def _named(model: Model, pipeline: Pipeline, context: StudyContext) -> Model:
    """With its recipe on its card. A model that builds on one of simulated voices counts as simulated too."""
    simulated = context.cohort.simulated
    if pipeline.start:
        simulated |= pipeline.start.simulated
    if pipeline.rater:
        simulated |= pipeline.rater.card.simulated
    about = {
        "recipe": pipeline.name,
        "vote": pipeline.recipe.vote and not model.card.outcome.is_number and not pipeline.tasks,
        "features": pipeline.features,
        "tasks": pipeline.tasks,
        "has_rater": pipeline.rater is not None,
        "simulated": simulated,
    }
    return replace(model, card=model.card.model_copy(update=about), rater=pipeline.rater)


def _colourings(audited: Audit, trials: Sequence[CueTrial]) -> list[Cue]:
    """What the map of embeddings can be coloured by: the confounds first, then the other columns."""
    titles = [each.title for each in audited.confounds]
    titles += [each.title for each in audited.shortcuts if each.source == "metadata"]
    cues = {trial.cue.title: trial.as_single_value for trial in trials}
    return [cues[title] for title in dict.fromkeys(titles)][:MOST_COLOURINGS]


def _embedding_map(
    learner: Learner, splits: Splits, final: Model, fold_models: Sequence[Model], colourings: Sequence[Cue]
) -> EmbeddingMap | None:
    if learner.closed_form:
        model = final
        rows = np.arange(len(splits.truth))
    else:
        # A trained network has sorted its training recordings by label, so only one fold's tested ones are mapped.
        model = fold_models[0]
        _, rows = splits.train_test[0]
    return map_embeddings(splits, rows, learner.embeddings(model, rows), colourings)


def _balance(learner: Learner, context: StudyContext, balanced: Repeats, unbalanced: Sequence[Cue]) -> Balance:
    plain = _repeated(learner, context.splits, _decided(learner, context.splits, None), None)
    contenders = compare(context.splits, {"unbalanced": plain, "balanced": balanced}, context.balance)
    return Balance(
        columns=[cue.title for cue in context.balance],
        unbalanced=[cue.title for cue in unbalanced],
        contenders=contenders,
    )


def _stress(context: StudyContext, models: Sequence[Model]) -> list[Stress]:
    splits = context.splits
    rows = np.random.default_rng(splits.seed).permutation(len(splits.truth))[: context.stressed]
    if not len(rows):
        return []
    parts = stress_parts(splits, rows)

    def stress(entry: tuple[int, list[Clip], int]) -> Array:
        fold, clips, first = entry
        return stressed(models[fold], clips, np.random.default_rng([splits.seed, first]))

    entries = ((splits.folds[part[0]], [context.cohort.clips[row] for row in part], part[0]) for part in parts)
    found = tracked(spread_for(models[0].network)(stress, entries), "Stress tests", len(parts))
    return summarise_stress(splits, np.concatenate(parts), list(found))


def _dev(learner: Learner, context: StudyContext, confounds: Confounds | None) -> tuple[TestScores, list[Prediction]]:
    splits = context.splits
    rows = np.flatnonzero(context.is_dev)
    model = fit_rows(learner, splits, np.flatnonzero(~context.is_dev), confounds).model
    decisions = model.decide(learner.embeddings(model, rows), splits.people[rows])
    return _held_out(model, context.cohort[rows], decisions, splits.seed)


def _held_out(model: Model, test: Cohort, decisions: Decisions, seed: int) -> tuple[TestScores, list[Prediction]]:
    speakers = speaker_groups(test.corpus.speakers)
    scores = score(test.outcome, test.truth, decisions, speakers, resample_speakers(speakers, seed))
    return TestScores(**dict(scores), corpus=test.summary), list(predictions(model.card, test.clips, decisions))
