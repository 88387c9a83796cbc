"""What a study explains: each recording by the model of the fold that tested it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hearwhy.attribution.methods import METHODS, SHAPLEY, map_methods, spread_explaining, usual_methods
from hearwhy.data.prepare import Clip
from hearwhy.evaluation.measure_relevance import CorpusMeasures, corpus_measures
from hearwhy.evaluation.method_benchmark import RANDOMISED, Contest, Marks, contest_rows, decide_contest, mark_methods
from hearwhy.evaluation.relevance import (
    PROFILED,
    PROFILED_WITH_PHONES,
    CorpusRelevance,
    corpus_relevance,
    map_agreement,
    sample_rows,
    sample_speakers,
)
from hearwhy.experiment.context import StudyContext
from hearwhy.inference.explanation import Explained, explain_clips, with_reasons
from hearwhy.inference.phones import can_align
from hearwhy.inference.prediction import Prediction
from hearwhy.model.model import Decisions, Model
from hearwhy.parallel.workers import in_turn
from hearwhy.recipe.schema import ContestSection
from hearwhy.results.progress_bar import tracked

SHAPLEY_SPEAKERS = 60  # speakers whose Shapley values describe the corpus


@dataclass(frozen=True, eq=False)
class StudyExplanations:
    """`examples` pairs each recording's explanations with its true label."""

    relevance: CorpusRelevance | None
    measures: CorpusMeasures | None
    examples: list[tuple[list[Explained], str]]


def hold_contest(
    context: StudyContext, models: Sequence[Model], decisions: Decisions, rules: ContestSection
) -> Contest | None:
    splits = context.splits
    clips = context.cohort.clips
    network = models[0].network
    usual = map_methods(network, unasked=True)
    if rules.quick:
        usual = [name for name in usual if not METHODS[name].slow]
    methods = [name for name in map_methods(network) if name in (rules.methods or usual)]
    if not methods or not rules.recordings:
        return None
    rows = contest_rows(splits, clips, rules.recordings, models[0].card.front_end.window_s)

    def mark(entry: tuple[int, Clip, int, bool]) -> Marks:
        fold, clip, predicted, with_randomised = entry
        return mark_methods(models[fold], clip, predicted, methods, with_randomised=with_randomised)

    entries = (
        (splits.folds[row], clips[row], decisions.predicted[row], at < RANDOMISED) for at, row in enumerate(rows)
    )
    marks = list(tracked(in_turn(mark, entries), "Contest of the methods", len(rows)))
    return decide_contest(marks, splits.groups[rows], splits.seed)


def explain_study(
    context: StudyContext, models: Sequence[Model], decisions: Decisions, predictions: Sequence[Prediction], method: str
) -> StudyExplanations:
    splits = context.splits
    cohort = context.cohort
    network = models[0].network
    methods = usual_methods(network, method)
    has_phones = any(can_align(clip.recording) for clip in cohort.clips[:PROFILED_WITH_PHONES])
    shown, further, right = sample_rows(splits, decisions, PROFILED_WITH_PHONES if has_phones else PROFILED)
    people = sample_speakers(splits, SHAPLEY_SPEAKERS)
    wanted = []
    for name in methods:
        unshown = people if name == SHAPLEY else further
        wanted += [(row, name) for row in dict.fromkeys(shown + unshown)]

    def explain(entry: tuple[int, Clip, Prediction, str, bool]) -> Explained:
        fold, clip, prediction, name, is_shown = entry
        (found,) = explain_clips(
            models[fold], [(clip, prediction)], [name], test="brief" if is_shown else "none", rough=not is_shown
        )
        if is_shown and context.reasons and name == methods[0]:
            found = with_reasons(models[fold], clip, found)
        return found[0]

    entries = ((splits.folds[row], cohort.clips[row], predictions[row], name, row in shown) for row, name in wanted)
    results = tracked(spread_explaining(network, methods)(explain, entries), "Explaining examples", len(wanted))
    explained = dict(zip(wanted, results, strict=True))
    relevance = None
    if method != SHAPLEY:
        right_ones = [explained[row, method] for row in right]
        shown_ones = [explained[row, method] for row in shown]
        relevance = corpus_relevance(right_ones, shown_ones, splits.speakers_in(np.array(shown)))
        if context.reasons:
            others = _by_other_folds(context, models, shown, shown_ones)
            relevance = relevance.model_copy(update={"agreement": map_agreement(shown_ones, others)})
    measures = None
    if SHAPLEY in methods:
        evidence = [explained[row, SHAPLEY].explanation.evidence for row in people]
        measures = corpus_measures(splits.outcome, [each for each in evidence if each])
    labels = cohort.corpus.column(splits.outcome.column)
    examples = [([explained[row, name] for name in methods], labels[row]) for row in shown]
    return StudyExplanations(relevance, measures, examples)


def _by_other_folds(
    context: StudyContext, models: Sequence[Model], rows: Sequence[int], explained: Sequence[Explained]
) -> list[Explained]:
    """The same recordings for the same targets, each by the next fold's model."""

    def explain(entry: tuple[int, Explained]) -> Explained:
        row, own = entry
        model = models[(context.splits.folds[row] + 1) % len(models)]
        said = own.explanation
        plain = Prediction(file=said.file, status=said.status, prediction=said.prediction)
        clip = context.cohort.clips[row]
        (found,) = explain_clips(model, [(clip, plain)], [said.method], target=said.target, test="none", rough=True)
        return found[0]

    spread = spread_explaining(models[0].network, [explained[0].explanation.method])
    return list(spread(explain, zip(rows, explained, strict=True)))
