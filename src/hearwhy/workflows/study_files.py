"""What a study leaves in its folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hearwhy.findings import private
from hearwhy.findings.comparison import compare
from hearwhy.findings.prediction import Prediction
from hearwhy.findings.shortcuts import personal_cues
from hearwhy.findings.study import ComparisonFindings
from hearwhy.findings.vote import votes
from hearwhy.model.storage import save_model
from hearwhy.narrative.comparison import comparison_finding
from hearwhy.narrative.explanation import tell_explanation
from hearwhy.narrative.study import tell_study
from hearwhy.report.exhibits import exhibits_page
from hearwhy.report.study import comparison_page, study_page
from hearwhy.workflows.case_files import write_cases
from hearwhy.workflows.cohort import Cohort
from hearwhy.workflows.evaluation import Evaluation
from hearwhy.workflows.output import write_files
from hearwhy.workflows.prediction_table import Predictions, prediction_rows, vote_cells
from hearwhy.workflows.results import Comparison, Study
from hearwhy.workflows.setting import Setting
from hearwhy.workflows.tables import Row, write_csv, write_skipped


def write_study(evaluation: Evaluation, setting: Setting, stage: Path, out: Path) -> Study:
    """Writes into `stage` what is going to be in `out`."""
    findings, outcome = evaluation.findings, setting.design.outcome
    private.save_private(
        setting.cohort.clips, save_model(evaluation.model, stage / "model").weights_sha256, stage, evaluation.cases
    )
    rows = _labelled_rows(setting.cohort, evaluation.predictions)
    rows = [row | {"fold": int(fold) + 1} for row, fold in zip(rows, setting.design.folds, strict=True)]
    if evaluation.model.card.vote:
        rows = _with_votes(rows, setting.cohort, evaluation.predictions)
    write_csv(stage / "predictions.csv", rows)
    test_rows = _labelled_rows(setting.test, evaluation.test_predictions) if setting.test else []
    if setting.test:
        if evaluation.model.card.vote:
            test_rows = _with_votes(test_rows, setting.test, evaluation.test_predictions)
        write_csv(stage / "test_predictions.csv", test_rows)
    write_skipped(stage, findings.skipped)
    examples = [
        [(each, tell_explanation(each.explanation, outcome, truth=truth)) for each in own]
        for own, truth in evaluation.examples
    ]
    pages = {
        "examples.html": exhibits_page(examples, simulated=findings.simulated),
        "report.html": study_page(findings, tell_study(findings)),
    }
    write_files(stage, {**pages, "results.json": findings})
    return Study(
        **dict(findings),
        folder=out,
        predictions=Predictions(evaluation.predictions, rows),
        test_predictions=Predictions(evaluation.test_predictions, test_rows),
    )


def write_comparison(evaluations: Mapping[str, Evaluation], setting: Setting, stage: Path, out: Path) -> Comparison:
    studies = {name: write_study(each, setting, stage / name, out / name) for name, each in evaluations.items()}
    design, first = setting.design, next(iter(studies.values()))
    scores = {name: each.decisions.scores for name, each in evaluations.items()}
    findings = ComparisonFindings(
        outcome=design.outcome,
        simulated=first.simulated,
        recordings=first.recordings,
        speakers=first.speakers,
        folds=first.provenance.folds,
        seed=design.seed,
        recipes=compare(design, scores, personal_cues(setting.trials or ())),
        cases=write_cases(evaluations, setting, stage),
        warnings=[
            *(
                notice.model_copy(update={"message": f"{name}: {notice.message}"})
                for name, study in studies.items()
                for notice in study.warnings
                if notice not in setting.notices
            ),
            *setting.notices,
        ],
    )
    verdicts = {name: tell_study(study).verdict for name, study in studies.items()}
    page = comparison_page(findings, comparison_finding(findings), studies, verdicts)
    write_files(stage, {"results.json": findings, "report.html": page})
    return Comparison(**dict(findings), folder=out, studies=studies)


def _with_votes(rows: Sequence[Row], cohort: Cohort, predictions: Sequence[Prediction]) -> list[Row]:
    return [
        row | vote_cells(each)
        for row, each in zip(rows, votes(cohort.outcome, predictions, cohort.people), strict=True)
    ]


def _labelled_rows(cohort: Cohort, predictions: Sequence[Prediction]) -> list[Row]:
    rows = zip(prediction_rows(cohort.outcome, predictions), cohort.corpus.speakers, cohort.labels, strict=True)
    return [{"file": row["file"], "speaker": speaker, "label": label} | row for row, speaker, label in rows]
