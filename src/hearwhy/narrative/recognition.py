"""A recogniser's study in one sentence."""

from hearwhy.evaluation.word_errors import RecogniserFindings, WordComparisonFindings
from hearwhy.narrative.comparison import tell_best
from hearwhy.narrative.phrases import counted, percent, speaker_noun


def recogniser_finding(findings: RecogniserFindings) -> str:
    right = findings.metrics["words_right"]
    errors = findings.metrics["wer"]
    return (
        f"In {counted(findings.speakers, speaker_noun(findings.simulated))} it had not heard, the "
        f"recogniser got {percent(right.value)} of {counted(findings.words, 'word')} right (95% interval "
        f"{percent(right.low)} to {percent(right.high)}), with a word error rate of {errors.value:.1%}."
    )


def word_comparison_finding(findings: WordComparisonFindings) -> str:
    first, *others = findings.recipes
    speakers = counted(findings.speakers, f"unseen {speaker_noun(findings.simulated)}")
    right = percent(first.metrics["words_right"].value)
    return f"On {speakers}, “{first.name}” gets {right} of the words right; {tell_best(others, 'words_right')}."
