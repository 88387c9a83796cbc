"""One recipe through a study: fitted, scored, audited, stressed and explained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from platform import python_version

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.findings.chance import against_chance
from hearwhy.findings.comparison import compare
from hearwhy.findings.cues import joint_features
from hearwhy.findings.embedding_map import map_embeddings
from hearwhy.findings.explanation import Explained, explain_clip
from hearwhy.findings.prediction import Prediction, predictions
from hearwhy.findings.records import rounded
from hearwhy.findings.relevance import CorpusRelevance, corpus_relevance, sample_rows
from hearwhy.findings.scores import score
from hearwhy.findings.shortcuts import audit, confound_notices
from hearwhy.findings.stress import Stress, stress_folds, stress_notices, summarise_stress
from hearwhy.findings.study import Balance, Provenance, StudyFindings, TestScores
from hearwhy.model.model import Decisions, Model
from hearwhy.training.folds import speaker_groups
from hearwhy.training.learner import Fitted, Learner
from hearwhy.training.metrics import RESAMPLES, resample_speakers
from hearwhy.training.validation import Confounds, Design, fit_each, out_of_fold
from hearwhy.workflows.cohort import Cohort
from hearwhy.workflows.learners import Pipeline
from hearwhy.workflows.progress import tracked
from hearwhy.workflows.setting import Setting

LIBRARIES = ("hearwhy", "torch", "numpy", "scipy", "scikit-learn")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`examples` pairs each explained recording with its true label."""

    findings: StudyFindings
    model: Model
    decisions: Decisions
    predictions: list[Prediction]
    test_predictions: list[Prediction]
    examples: list[tuple[Explained, str]]


def evaluate(pipeline: Pipeline, setting: Setting) -> Evaluation:
    cohort, design = setting.cohort, setting.design
    learner = pipeline.learner(cohort.clips)
    confounds = partial(joint_features, setting.balance) if setting.balance else None
    final, *fits = _fit_folds(learner, design, confounds, first=[np.arange(len(design.truth))])
    decisions = out_of_fold(learner, design, fits)
    scores = score(design.outcome, design.truth, decisions, design.groups, design.resamples)
    said = list(predictions(design.outcome, cohort.clips, decisions))
    chance = against_chance(design, decisions.predicted, scores.headline)
    warnings, audited, embedding_map = chance.notices, None, None
    if setting.trials is not None:
        audited = audit(design, decisions, scores.headline, setting.trials)
        warnings += confound_notices(audited, design, scores.headline)
        cues = {trial.cue.title: trial.as_single_value for trial in setting.trials}
        shown = [cues[shortcut.title] for shortcut in audited.confounds]
        embedding_map = map_embeddings(design, learner.embeddings(final.model, np.arange(len(said))), shown)
    cautions = tuple(notice.code for notice in warnings)
    stress = _stress(setting, fits)
    relevance, examples = _explain(setting, fits, decisions, said, pipeline.recipe.method)
    test_scores, test_said = _test(pipeline, final, setting.test, design.seed) if setting.test else (None, [])
    findings = StudyFindings(
        **dict(scores),
        outcome=design.outcome,
        simulated=cohort.simulated or bool(setting.test and setting.test.simulated),
        warnings=[*warnings, *stress_notices(stress), *setting.notices],
        chance=chance,
        test=test_scores,
        audit=audited,
        stress=stress,
        balance=_balance(learner, setting, decisions) if setting.balance else None,
        relevance=relevance,
        embedding_map=embedding_map,
        corpus=cohort.summary,
        skipped=[*cohort.corpus.skipped, *(setting.test.corpus.skipped if setting.test else ())],
        provenance=_provenance(pipeline, design, fits, final),
    )
    about = {
        "recipe": pipeline.name,
        "method": pipeline.recipe.method,
        "simulated": cohort.simulated,
        "cautions": cautions,
    }
    model = replace(final.model, card=final.model.card.model_copy(update=about))
    return Evaluation(findings, model, decisions, said, test_said, examples)


def _fit_folds(
    learner: Learner, design: Design, confounds: Confounds | None, *, first: Sequence[Array] = ()
) -> list[Fitted]:
    parts = [*first, *(trained for trained, _ in design.splits)]
    return list(tracked(fit_each(learner, design, parts, confounds), "Fitting", len(parts)))


def _balance(learner: Learner, setting: Setting, balanced: Decisions) -> Balance:
    plain = out_of_fold(learner, setting.design, _fit_folds(learner, setting.design, None))
    contenders = compare(setting.design, {"unbalanced": plain.scores, "balanced": balanced.scores}, setting.balance)
    return Balance(columns=[cue.title for cue in setting.balance], contenders=contenders)


def _stress(setting: Setting, fits: Sequence[Fitted]) -> list[Stress]:
    design = setting.design
    rows = np.random.default_rng(design.seed).permutation(len(design.truth))[: setting.stressed]
    if not len(rows):
        return []
    by_fold = stress_folds(design, setting.cohort.clips, [fit.model for fit in fits], rows)
    return summarise_stress(design, rows, list(tracked(by_fold, "Stress tests", len(fits))))


def _explain(
    setting: Setting, fits: Sequence[Fitted], decisions: Decisions, said: Sequence[Prediction], method: str
) -> tuple[CorpusRelevance, list[tuple[Explained, str]]]:
    """Each recording by the model of the fold that tested it."""
    design, cohort = setting.design, setting.cohort
    shown, further, right = sample_rows(design, decisions)
    explained = {}
    for row in tracked(shown + further, "Explaining examples", len(shown + further)):
        model, clip = fits[design.folds[row]].model, cohort.clips[row]
        (explained[row],) = explain_clip(model, clip, said[row], [method], target=None, tested=row in shown)
    examples = [explained[row] for row in shown]
    relevance = corpus_relevance([explained[row] for row in right], examples, design.speakers_in(np.array(shown)))
    labels = cohort.corpus.column(design.outcome.column)
    return relevance, [(explained[row], labels[row]) for row in shown]


def _test(pipeline: Pipeline, final: Fitted, test: Cohort, seed: int) -> tuple[TestScores, list[Prediction]]:
    decisions, speakers = pipeline.decide(final.model, test.clips), speaker_groups(test.corpus.speakers)
    scores = score(test.outcome, test.truth, decisions, speakers, resample_speakers(speakers, seed))
    return TestScores(**dict(scores), corpus=test.summary), list(predictions(test.outcome, test.clips, decisions))


def _provenance(pipeline: Pipeline, design: Design, fits: Sequence[Fitted], final: Fitted) -> Provenance:
    encoders, settings = final.model.card.network.encoders, pipeline.recipe.model_dump(mode="json")
    for section, encoder in zip(settings["network"]["encoders"], encoders, strict=True):
        section["checkpoint"] = encoder.name  # never a path on this machine
    return Provenance(
        recipe=pipeline.name,
        settings=settings,
        encoders=[encoder.name for encoder in encoders],
        depths=[encoder.depth for encoder in encoders],
        inner_loss=rounded(float(np.mean([fit.inner_loss for fit in fits]))),
        folds=len(fits),
        seed=design.seed,
        resamples=RESAMPLES,
        device=pipeline.network.head.weight.device.type,
        versions={"Python": python_version(), **{name: version(name) for name in LIBRARIES}},
    )
