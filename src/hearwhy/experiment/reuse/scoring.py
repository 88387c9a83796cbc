"""A saved model on a labelled corpus: scored and audited as a study is, with nothing fitted to it."""

from dataclasses import replace
from pathlib import Path

from hearwhy.core.errors import InputError
from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Corpus
from hearwhy.data.columns import find_column
from hearwhy.data.labels import labelled, usual_label
from hearwhy.data.prepare import prepare_all
from hearwhy.data.subsets.choice import ClassChoice
from hearwhy.evaluation.audit import audit, confound_notices
from hearwhy.evaluation.chance import against_chance
from hearwhy.evaluation.findings import ScoreFindings, unfamiliar_notices
from hearwhy.evaluation.protocol.call import Call
from hearwhy.evaluation.scores import score
from hearwhy.evaluation.subgroups import subgroup_notices
from hearwhy.evaluation.vote_scores import score_votes
from hearwhy.experiment.cohort import Cohort, gather_cohort
from hearwhy.experiment.combined.cohorts import decide
from hearwhy.experiment.combined.people import combined
from hearwhy.experiment.context import data_notices, try_shortcuts
from hearwhy.experiment.corpora import described_rows, other_columns, read_given
from hearwhy.experiment.options import USUAL_FOLDS, ScoreOptions
from hearwhy.experiment.provenance import versions
from hearwhy.experiment.results import Score
from hearwhy.experiment.study_call import call_record, require_unchanged
from hearwhy.experiment.study_files import labelled_rows
from hearwhy.inference.cautions import SIMULATED
from hearwhy.inference.learned_parts import require_unheard
from hearwhy.inference.prediction import predictions
from hearwhy.inference.saved_model import SavedModel, as_heard, described, open_any_model
from hearwhy.model.model import Decisions
from hearwhy.narrative.scoring import tell_score
from hearwhy.parallel.resources import using
from hearwhy.report.prediction_table import Predictions
from hearwhy.report.study import score_page
from hearwhy.results.output import output_folder, write_files
from hearwhy.results.records import Notice
from hearwhy.results.tables import write_csv, write_skipped
from hearwhy.training.folds import FEWEST_SPEAKERS
from hearwhy.training.splits import Splits

FILES = ("report.html", "results.json", "predictions.csv", "skipped.csv")
NO_AUDIT = Notice(
    code="no-audit", message="No shortcut was tried, since some class of the model has too few speakers here, or none."
)


def run_score(options: ScoreOptions, earlier: Call | None = None) -> Score:
    """With an `earlier` call, its inputs are insisted on."""
    saved = open_any_model(options.model, options.device)
    model = saved.model
    with (
        using(options.jobs, options.cluster),
        output_folder(options.out, "score", FILES, overwrite=options.overwrite, inputs=options.inputs) as stage,
    ):
        (corpus,), notices = described_rows([read_given(options.corpus, options.sheet, options)], options)
        corpus, outcome = _labelled(corpus, model.card.outcome, options)
        recordings = saved.with_features(described(corpus.recordings, options.task, None, None), options.features)
        corpus = replace(corpus, recordings=tuple(recordings))
        corpus = corpus.without(("no-features", each.refusal) if each.refusal else None for each in corpus)
        saved.require_readable(corpus.recordings, options.task)
        prepared = as_heard(model.card.front_end, prepare_all(corpus.recordings))
        call = call_record(options, {}, corpus, None)
        require_unchanged(call, earlier)
        cohort = gather_cohort(corpus, prepared, outcome)
        if model.card.tasks:
            cohort = combined(cohort, model.card.tasks)
        notices += require_unheard(saved, cohort.sounds, "saved", "Pick the others with --where, such as split=test")
        decisions = decide(model, cohort)
        findings = _findings(saved, cohort, decisions, options, notices, call)
        return _written(findings, saved, cohort, decisions, stage, options.out)


def _labelled(corpus: Corpus, learned: Outcome, options: ScoreOptions) -> tuple[Corpus, Outcome]:
    """The rows to score, and the model's outcome as this corpus names it."""
    column = find_column(options.label or usual_label(corpus, learned.column), corpus.column_names)
    outcome = replace(learned, column=column)
    if options.positive is not None:
        outcome = replace(outcome, positive=outcome.classes[outcome.index(options.positive)])
    classes = ClassChoice.parse(options.keep, options.drop, options.merge, corpus.column(column))
    corpus = labelled(classes.applied(corpus, column), outcome)
    try:
        outcome.encode(corpus.column(column))
    except InputError as error:
        raise InputError(
            f"The column '{column}' has a class that the model lacks. {error} Give it one of these names with "
            "--merge NAME=CLASS, or leave it out with --drop."
        ) from None
    return corpus, outcome


def _audit_splits(cohort: Cohort, duplicates: list[tuple[int, int]], seed: int) -> Splits | None:
    """The shortcuts are fitted to the corpus itself, in as many folds as it allows."""
    for folds in range(USUAL_FOLDS, FEWEST_SPEAKERS - 1, -1):
        try:
            return cohort.splits(duplicates, folds=folds, seed=seed)
        except InputError:
            continue
    return None


def _findings(
    saved: SavedModel, cohort: Cohort, decisions: Decisions, options: ScoreOptions, notices: list[Notice], call: Call
) -> ScoreFindings:
    card = saved.model.card
    outcome = cohort.outcome
    restates = other_columns(options.restates, cohort.corpus, outcome.column)
    duplicates = cohort.duplicates()
    folded = _audit_splits(cohort, duplicates, options.seed) if options.audit else None
    splits = folded or cohort.unsplit(duplicates, seed=options.seed)
    scores = score(outcome, splits.truth, decisions, splits.groups, splits.resamples)
    chance = against_chance(splits, decisions.predicted, scores.headline)

    warnings = list(chance.notices) if len(set(splits.truth)) > 1 else []
    if card.simulated:
        warnings.append(SIMULATED)
    warnings += unfamiliar_notices(scores)
    audited = None
    if folded:
        audited = audit(splits, decisions, scores.headline, try_shortcuts(cohort, splits, restates))
        warnings += subgroup_notices(audited.weak, outcome)
        warnings += confound_notices(audited, splits, scores.headline)
    elif options.audit:
        warnings.append(NO_AUDIT)
    warnings += notices + data_notices(cohort, duplicates)

    return ScoreFindings(
        **dict(scores),
        outcome=outcome,
        simulated=cohort.simulated,
        warnings=warnings,
        peers_by=card.limits.peers.trend.by if card.limits.peers else (),
        chance=chance,
        audit=audited,
        corpus=cohort.summary,
        skipped=list(cohort.corpus.skipped),
        call=call,
        recipe=card.recipe,
        is_unheard=saved.training_set is not None,
        in_study=card.study.metrics if card.study else {},
        vote=score_votes(splits, decisions.scores, cohort.people) if card.vote else None,
        seed=options.seed,
        versions=versions(),
    )


def _written(
    findings: ScoreFindings, saved: SavedModel, cohort: Cohort, decisions: Decisions, stage: Path, out: Path
) -> Score:
    card = saved.model.card
    said = list(predictions(card, cohort.clips, decisions))
    rows = labelled_rows(cohort, said, None, vote=card.vote)
    write_csv(stage / "predictions.csv", rows)
    write_skipped(stage, findings.skipped)
    write_files(stage, {"results.json": findings, "report.html": score_page(findings, tell_score(findings))})
    return Score(**dict(findings), folder=out, predictions=Predictions(said, rows))
