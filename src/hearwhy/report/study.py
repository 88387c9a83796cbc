"""A study's `report.html`. People share it, so it shows groups of at least five speakers and no one person."""

from collections.abc import Mapping

from hearwhy.evaluation.findings import ComparisonFindings, ScoreFindings, StudyFindings
from hearwhy.evaluation.segmentation import SegmenterFindings
from hearwhy.evaluation.word_errors import RecogniserFindings, WordComparisonFindings
from hearwhy.report import figures
from hearwhy.report.drawing import as_svg
from hearwhy.report.page import render
from hearwhy.report.terms import WORD_METRICS
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.sentences import ScoreWords, StudyWords

FIGURES = {
    "curve": as_svg(figures.curve),
    "reliability": as_svg(figures.reliability),
    "relevance_by_band": as_svg(figures.relevance_by_band),
    "embedding_panel": as_svg(figures.embedding_panel),
    "learning_curves": as_svg(figures.learning_curves),
}


def study_page(findings: StudyFindings, words: StudyWords) -> str:
    if findings.speakers < SMALLEST_GROUP:
        return render("withheld.html", simulated=findings.simulated)
    return render("study.html", study=findings, outcome=findings.outcome, words=words, figures=FIGURES)


def score_page(findings: ScoreFindings, words: ScoreWords) -> str:
    return render("score.html", study=findings, outcome=findings.outcome, words=words, figures=FIGURES)


def comparison_page(
    findings: ComparisonFindings, finding: str, studies: Mapping[str, StudyFindings], verdicts: Mapping[str, str]
) -> str:
    if findings.speakers < SMALLEST_GROUP:
        return render("withheld.html", simulated=findings.simulated)
    return render(
        "comparison.html", comparison=findings, finding=finding, studies=studies, verdicts=verdicts, figures=FIGURES
    )


def recogniser_page(findings: RecogniserFindings, finding: str) -> str:
    return render("recogniser.html", study=findings, finding=finding, figures=FIGURES, meanings=WORD_METRICS)


def word_comparison_page(findings: WordComparisonFindings, finding: str) -> str:
    return render("word_comparison.html", comparison=findings, finding=finding, meanings=WORD_METRICS)


def segmenter_page(findings: SegmenterFindings, finding: str) -> str:
    return render("segmenter.html", study=findings, finding=finding, figures=FIGURES)
