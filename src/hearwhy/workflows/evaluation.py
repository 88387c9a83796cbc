"""One recipe through a study: fitted, scored, audited, stressed and explained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.findings.case_book import Case
from hearwhy.findings.chance import against_chance
from hearwhy.findings.comparison import compare
from hearwhy.findings.cues import joint_features
from hearwhy.findings.embedding_map import map_embeddings
from hearwhy.findings.explanation import Explained
from hearwhy.findings.prediction import Prediction, predictions
from hearwhy.findings.records import rounded
from hearwhy.findings.scores import score
from hearwhy.findings.screening import Clip
from hearwhy.findings.shortcuts import audit, confound_notices
from hearwhy.findings.stress import Stress, stress_notices, stress_parts, stressed, summarise_stress
from hearwhy.findings.study import Balance, Learning, Provenance, StudyFindings, TestScores
from hearwhy.findings.vote_scores import score_votes
from hearwhy.measures.catalogue import task_of
from hearwhy.model.batching import spread_for
from hearwhy.model.model import Decisions, Model
from hearwhy.networks.checkpoints import public_name
from hearwhy.training.folds import speaker_groups
from hearwhy.training.learner import Fitted, Learner
from hearwhy.training.metrics import RESAMPLES, resample_speakers
from hearwhy.training.progress import best_epoch
from hearwhy.training.validation import Confounds, Design, fit_each, out_of_fold
from hearwhy.workflows.cohort import Cohort
from hearwhy.workflows.learners import decide, learner_for
from hearwhy.workflows.pipelines import Pipeline
from hearwhy.workflows.recipe_tables import Recipe
from hearwhy.workflows.setting import Setting
from hearwhy.workflows.study_cases import study_cases
from hearwhy.workflows.study_explanations import explain_study, hold_contest
from hearwhy.workflows.tracking import tracked

MOST_COLOURINGS = 11
LIBRARIES = ("hearwhy", "torch", "numpy", "scipy", "scikit-learn")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`examples` pairs each recording's explanations with its true label."""

    findings: StudyFindings
    model: Model
    fold_models: list[Model]
    decisions: Decisions
    predictions: list[Prediction]
    test_predictions: list[Prediction]
    examples: list[tuple[list[Explained], str]]
    cases: list[Case]


def evaluate(pipeline: Pipeline, setting: Setting) -> Evaluation:
    cohort, design, recipe = setting.cohort, setting.design, pipeline.recipe
    learner = learner_for(pipeline, design.outcome, cohort.clips, design.seed)
    confounds = partial(joint_features, setting.balance) if setting.balance else None
    final, *fits = _fit_folds(learner, design, confounds, first=[np.arange(len(design.truth))])
    decisions = out_of_fold(learner, design, fits)
    model, *models = (_named(fit.model, pipeline, setting) for fit in (final, *fits))
    scores = score(design.outcome, design.truth, decisions, design.groups, design.resamples)
    said = list(predictions(model.card, cohort.clips, decisions))
    chance = against_chance(design, decisions.predicted, scores.headline)
    warnings, audited, embedding_map = chance.notices, None, None
    if setting.trials is not None:
        audited = audit(design, decisions, scores.headline, setting.trials)
        warnings += confound_notices(audited, design, scores.headline)
        cues = {trial.cue.title: trial.as_single_value for trial in setting.trials}
        titles = [
            *(s.title for s in audited.confounds),
            *(s.title for s in audited.shortcuts if s.source == "metadata"),
        ]
        shown = [cues[title] for title in dict.fromkeys(titles)][:MOST_COLOURINGS]
        # A trained network has sorted its training recordings by label, so only one fold's tested ones are mapped.
        mapper, rows = (model, np.arange(len(said))) if learner.closed_form else (models[0], design.splits[0][1])
        embedding_map = map_embeddings(design, rows, learner.embeddings(mapper, rows), shown)
    contest = hold_contest(setting, models, decisions, recipe.contest)
    learned = {
        "cautions": tuple(each.code for each in warnings),
        "method": contest.winner if contest else recipe.method,
    }
    model = replace(model, card=model.card.model_copy(update=learned))
    stress, explained = _stress(setting, models), explain_study(setting, models, decisions, said, model.card.method)
    test_scores, test_said = _test(model, setting.test, design.seed) if setting.test else (None, [])
    findings = StudyFindings(
        **dict(scores),
        outcome=design.outcome,
        simulated=model.card.simulated or bool(setting.test and setting.test.simulated),
        warnings=[*warnings, *stress_notices(stress), *setting.notices],
        chance=chance,
        test=test_scores,
        audit=audited,
        stress=stress,
        balance=_balance(learner, setting, decisions) if setting.balance else None,
        vote=score_votes(design, decisions.scores, cohort.people) if recipe.vote else None,
        learning=[learning(fit.curves) for fit in fits if fit.curves],
        contest=contest,
        relevance=explained.relevance,
        measure_relevance=explained.measures,
        embedding_map=embedding_map,
        corpus=cohort.summary,
        skipped=[*cohort.corpus.skipped, *(setting.test.corpus.skipped if setting.test else ())],
        provenance=_provenance(pipeline, setting, fits, model),
    )
    cases = study_cases(cohort, model, learner.embeddings(model, np.arange(len(said))), setting.measured_task)
    return Evaluation(findings, model, models, decisions, said, test_said, explained.examples, cases)


def learning(curves: dict[str, list[float]]) -> Learning:
    return Learning(
        **{name: list(map(rounded, values)) for name, values in curves.items()}, best_epoch=best_epoch(curves) + 1
    )


def shareable_settings(recipe: Recipe) -> dict[str, Any]:
    return dict(_without_paths(recipe.model_dump(mode="json")))


def versions() -> dict[str, str]:
    return {"Python": python_version(), **{name: version(name) for name in LIBRARIES}}


def _named(model: Model, pipeline: Pipeline, setting: Setting) -> Model:
    rater, recipe = pipeline.rater, pipeline.recipe
    about: dict[str, object] = {"recipe": pipeline.name, "vote": recipe.vote and not model.card.outcome.is_number}
    about |= {
        "has_rater": bool(rater),
        "simulated": setting.cohort.simulated
        or any(card.simulated for card in (pipeline.start, rater and rater.card) if card),
    }
    return replace(model, card=model.card.model_copy(update=about), rater=rater)


def _fit_folds(
    learner: Learner, design: Design, confounds: Confounds | None, *, first: Sequence[Array] = ()
) -> list[Fitted]:
    parts = [*first, *(trained for trained, _ in design.splits)]
    return list(tracked(fit_each(learner, design, parts, confounds), "Fitting", len(parts)))


def _balance(learner: Learner, setting: Setting, balanced: Decisions) -> Balance:
    plain = out_of_fold(learner, setting.design, _fit_folds(learner, setting.design, None))
    contenders = compare(setting.design, {"unbalanced": plain.scores, "balanced": balanced.scores}, setting.balance)
    return Balance(columns=[cue.title for cue in setting.balance], contenders=contenders)


def _stress(setting: Setting, models: Sequence[Model]) -> list[Stress]:
    design = setting.design
    rows = np.random.default_rng(design.seed).permutation(len(design.truth))[: setting.stressed]
    if not len(rows):
        return []
    parts = stress_parts(design, rows)

    def stress(entry: tuple[int, list[Clip], int]) -> Array:
        fold, clips, first = entry
        return stressed(models[fold], clips, np.random.default_rng([design.seed, first]))

    entries = ((design.folds[part[0]], [setting.cohort.clips[row] for row in part], part[0]) for part in parts)
    found = tracked(spread_for(models[0].network)(stress, entries), "Stress tests", len(parts))
    return summarise_stress(design, np.concatenate(parts), list(found))


def _test(model: Model, test: Cohort, seed: int) -> tuple[TestScores, list[Prediction]]:
    decisions, speakers = decide(model, test.clips), speaker_groups(test.corpus.speakers)
    scores = score(test.outcome, test.truth, decisions, speakers, resample_speakers(speakers, seed))
    return TestScores(**dict(scores), corpus=test.summary), list(predictions(model.card, test.clips, decisions))


def _provenance(pipeline: Pipeline, setting: Setting, fits: Sequence[Fitted], model: Model) -> Provenance:
    front_end, parts = model.card.front_end, model.network.pretrained
    tasks = {task_of(each.columns, front_end.task) for each in setting.cohort.corpus}
    return Provenance(
        recipe=pipeline.name,
        settings=shareable_settings(pipeline.recipe),
        encoders=[name for name, _ in parts],
        depths=[depth for _, depth in parts],
        measures=list(front_end.measures),
        tasks=sorted(tasks) if front_end.measures else [],
        started_from=pipeline.start.weights_sha256[:12] if pipeline.start else None,
        inner_loss=rounded(float(np.mean([fit.inner_loss for fit in fits]))),
        folds=len(fits),
        seed=setting.design.seed,
        resamples=RESAMPLES,
        device=model.network.device.type,
        versions=versions() | ({"Parselmouth": version("praat-parselmouth")} if front_end.measures else {}),
    )


def _without_paths(settings: Any) -> Any:
    if isinstance(settings, dict):
        return {
            key: public_name(each) if each and key in ("checkpoint", "noise_folder") else _without_paths(each)
            for key, each in settings.items()
        }
    return list(map(_without_paths, settings)) if isinstance(settings, list) else settings
