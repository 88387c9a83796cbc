"""What a study leaves in its folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.evaluation.audit import personal_cues
from hearwhy.evaluation.comparison import compare
from hearwhy.evaluation.findings import ComparisonFindings
from hearwhy.experiment.cohort import Cohort
from hearwhy.experiment.comparison_cases import write_cases
from hearwhy.experiment.cross_validation import CrossValidation
from hearwhy.experiment.results import Comparison, Study
from hearwhy.inference.prediction import Prediction, predictions
from hearwhy.inference.private import save_private
from hearwhy.inference.vote import votes
from hearwhy.model.storage import save_model
from hearwhy.narrative.comparison import comparison_finding
from hearwhy.narrative.explanation import tell_explanation
from hearwhy.narrative.phrases import sentences
from hearwhy.narrative.study import tell_study
from hearwhy.report.exhibits import exhibits_page
from hearwhy.report.manifest_columns import with_manifest_columns
from hearwhy.report.prediction_table import Predictions, prediction_rows, vote_cells
from hearwhy.report.study import comparison_page, study_page
from hearwhy.results.output import write_files
from hearwhy.results.records import Notice, Record
from hearwhy.results.tables import Row, write_csv, write_skipped


def write_study(validation: CrossValidation, stage: Path, out: Path) -> Study:
    """Writes into `stage` what is going to be in `out`."""
    context = validation.context
    findings = validation.findings
    card = save_model(validation.model, stage / "model")
    save_private(context.cohort.sounds, card.weights_sha256, stage, validation.cases)

    rows = labelled_rows(context.cohort, validation.predictions, context.splits.folds, vote=card.vote)
    write_csv(stage / "predictions.csv", rows)
    test_rows = []
    if context.test:
        test_rows = labelled_rows(context.test, validation.test_predictions, None, vote=card.vote)
        write_csv(stage / "test_predictions.csv", test_rows)
    if validation.dev_predictions:
        dev = context.cohort[np.flatnonzero(context.is_dev)]
        dev_rows = labelled_rows(dev, validation.dev_predictions, None, vote=card.vote)
        write_csv(stage / "dev_predictions.csv", dev_rows)
    if findings.repeats:
        write_csv(stage / "repeat_predictions.csv", _repeat_rows(validation))
    write_skipped(stage, findings.skipped)

    examples = [
        [(each, tell_explanation(each.explanation, findings.outcome, truth=truth)) for each in own]
        for own, truth in validation.examples
    ]
    files: dict[str, str | Record] = {
        "report.html": study_page(findings, tell_study(findings)),
        "results.json": findings,
    }
    if findings.is_explained:
        files["examples.html"] = exhibits_page(examples, simulated=findings.simulated)
    write_files(stage, files)
    return Study(
        **dict(findings),
        folder=out,
        predictions=Predictions(validation.predictions, rows),
        test_predictions=Predictions(validation.test_predictions, test_rows),
    )


def write_comparison(validations: Mapping[str, CrossValidation], stage: Path, out: Path) -> Comparison:
    studies = {name: write_study(each, stage / name, out / name) for name, each in validations.items()}
    first = next(iter(validations.values()))
    context = first.context
    decided = {name: each.repeats for name, each in validations.items()}
    findings = ComparisonFindings(
        outcome=context.splits.outcome,
        simulated=first.findings.simulated,
        recordings=first.findings.recordings,
        speakers=first.findings.speakers,
        folds=first.findings.provenance.folds,
        seed=context.splits.seed,
        protocol=context.scheme,
        call=context.call,
        recipes=compare(context.splits, decided, personal_cues(context.trials or ())),
        cases=write_cases(validations, context, stage),
        warnings=_comparison_warnings(studies, context.notices),
    )
    told = {name: tell_study(study) for name, study in studies.items()}
    verdicts = {name: sentences(words.verdict, words.subgroups) for name, words in told.items()}
    page = comparison_page(findings, comparison_finding(findings), studies, verdicts)
    write_files(stage, {"results.json": findings, "report.html": page})
    return Comparison(**dict(findings), folder=out, studies=studies)


def _comparison_warnings(studies: Mapping[str, Study], shared: Sequence[Notice]) -> list[Notice]:
    """Each recipe's own warnings under its name, then those that all share, once."""
    own = [
        notice.model_copy(update={"message": f"{name}: {notice.message}"})
        for name, study in studies.items()
        for notice in study.warnings
        if notice not in shared
    ]
    return [*own, *shared]


def _repeat_rows(validation: CrossValidation) -> list[Row]:
    cohort = validation.context.cohort
    splits = validation.context.splits
    rows: list[Row] = []
    for repeat, folds in enumerate([splits.folds, *splits.repeated_folds]):
        said = list(predictions(validation.model.card, cohort.clips, validation.repeats.singles[repeat]))
        rows += [{"repeat": repeat + 1, **row} for row in labelled_rows(cohort, said, folds, vote=False)]
    return rows


def labelled_rows(cohort: Cohort, predictions: Sequence[Prediction], folds: Array | None, *, vote: bool) -> list[Row]:
    """The columns of `predict`, with the speaker and the label before them, and any fold and vote after them.

    The manifest's other columns come last.
    """
    rows = []
    predicted = prediction_rows(cohort.outcome, predictions)
    for cells, speaker, label in zip(predicted, cohort.corpus.speakers, cohort.labels, strict=True):
        row: Row = {"file": cells["file"], "speaker": speaker, "label": label}
        row.update(cells)
        rows.append(row)
    if folds is not None:
        for row, fold in zip(rows, folds, strict=True):
            row["fold"] = int(fold) + 1
    if vote:
        for row, each in zip(rows, votes(cohort.outcome, predictions, cohort.people), strict=True):
            row.update(vote_cells(each))
    return with_manifest_columns(rows, cohort.corpus.recordings)
