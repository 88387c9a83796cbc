"""What a study of several recipes says of single recordings: a table of cases, and examples with maps side by side."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from hearwhy.core.audio import Array
from hearwhy.evaluation.cases import CASES, CaseCounts, case_examples, cases
from hearwhy.experiment.context import StudyContext
from hearwhy.experiment.cross_validation import CrossValidation
from hearwhy.inference.explanation import Explained, explain_clips
from hearwhy.narrative.comparison import tell_case
from hearwhy.narrative.explanation import tell_explanation
from hearwhy.report.exhibits import exhibits_page
from hearwhy.results.output import write_files
from hearwhy.results.progress_bar import tracked
from hearwhy.results.sentences import ExplanationWords
from hearwhy.results.tables import Row, write_csv


def write_cases(validations: Mapping[str, CrossValidation], context: StudyContext, stage: Path) -> list[CaseCounts]:
    """Each recipe against the first. The examples are of the first two. A number is neither right nor wrong."""
    if context.splits.outcome.is_number:
        return []
    first, *others = validations
    baseline = validations[first].decisions.predicted
    letters = {name: cases(context.splits, baseline, validations[name].decisions.predicted) for name in others}
    write_csv(stage / "cases.csv", _case_rows(validations, context, letters))
    second = others[0]
    if validations[first].findings.is_explained and validations[second].findings.is_explained:
        write_files(stage, {"examples.html": _examples_page(validations, context, first, second, letters[second])})
    return [
        CaseCounts(first=first, second=name, recordings={letter: int((found == letter).sum()) for letter in CASES})
        for name, found in letters.items()
    ]


def _case_rows(
    validations: Mapping[str, CrossValidation], context: StudyContext, letters: Mapping[str, Array]
) -> list[Row]:
    labels = context.cohort.labels
    rows = []
    for index, recording in enumerate(context.cohort.corpus):
        row: Row = {"file": recording.file, "speaker": recording.speaker, "label": labels[index]}
        for name, validation in validations.items():
            row[f"prediction_{name}"] = validation.predictions[index].prediction
        for name, found in letters.items():
            row[f"case_{name}"] = found[index]
        rows.append(row)
    return rows


def _examples_page(
    validations: Mapping[str, CrossValidation], context: StudyContext, first: str, second: str, letters: Array
) -> str:
    cohort = context.cohort
    splits = context.splits
    labels = cohort.labels

    def explained(row: int, name: str) -> tuple[Explained, ExplanationWords]:
        """Both maps are for the true class, so that they can be compared."""
        validation = validations[name]
        model = validation.fold_models[splits.folds[row]]
        predicted = [(cohort.clips[row], validation.predictions[row])]
        ((found,),) = explain_clips(model, predicted, [validation.model.card.method], target=labels[row], test="none")
        words = tell_explanation(found.explanation, splits.outcome)
        return found, replace(words, model=name, case=tell_case(letters[row], first, second, labels[row]))

    chosen = case_examples(splits, letters)
    shown = [
        [explained(row, first), explained(row, second)] for row in tracked(chosen, "Comparing examples", len(chosen))
    ]
    return exhibits_page(shown, simulated=validations[first].findings.simulated)
