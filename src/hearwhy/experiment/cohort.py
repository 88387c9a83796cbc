"""From a corpus to its usable recordings, their labels and the folds."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError, UnusableAudio, listed
from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Corpus
from hearwhy.data.leaks import find_duplicates
from hearwhy.data.prepare import Clip
from hearwhy.data.speakers import one_name_for_lookalikes
from hearwhy.evaluation.corpus_summary import CorpusSummary, summarise_corpus
from hearwhy.experiment.corpora import left_out
from hearwhy.model.peers import People
from hearwhy.results.progress_bar import tracked
from hearwhy.training.folds import assign_folds, given_folds, one_speaker_folds, repeat_seeds, speaker_groups
from hearwhy.training.splits import Splits


@dataclass(frozen=True, eq=False)
class Cohort:
    """`corpus`, `clips` and `truth` have a row for each usable recording."""

    corpus: Corpus
    clips: list[Clip]
    outcome: Outcome

    @property
    def truth(self) -> Array:
        return self.outcome.encode(self.corpus.column(self.outcome.column))

    @property
    def labels(self) -> list[Any]:
        """The numbers, or the classes' names."""
        return [each if self.outcome.is_number else self.outcome.classes[each] for each in self.truth.tolist()]

    @property
    def people(self) -> list[tuple[object, ...]]:
        """Equal for the recordings that are voted on together: of one speaker, occasion and label."""
        return [(*each.visit, label) for each, label in zip(self.corpus, self.truth.tolist(), strict=True)]

    @property
    def sounds(self) -> list[Clip]:
        """Every recording's own clip, even where a row stands for several."""
        return self.clips

    def duplicates(self) -> list[tuple[int, int]]:
        """The pairs of rows that hold the same sound."""
        return find_duplicates(self.clips)

    @property
    def summary(self) -> CorpusSummary:
        return summarise_corpus(self.corpus, self.clips, self.outcome, self.truth)

    @property
    def simulated(self) -> bool:
        return any(each.simulated for each in self.corpus)

    def __getitem__(self, rows: Array) -> Cohort:
        clips = [self.clips[row] for row in rows]
        corpus = Corpus(tuple(self.corpus.recordings[row] for row in rows), self.corpus.column_names)
        return Cohort(corpus, clips, self.outcome)

    def splits(self, duplicates: list[tuple[int, int]], *, folds: int, seed: int, repeats: int = 1) -> Splits:
        """With folds that are drawn at random."""

        def drawn(groups: Array) -> list[Array]:
            seeds = repeat_seeds(seed, repeats)
            return [assign_folds(self.outcome, self.truth, groups, folds=folds, seed=each) for each in seeds]

        return self._splits(drawn, duplicates, seed)

    def speaker_splits(self, duplicates: list[tuple[int, int]], *, seed: int) -> Splits:
        return self._splits(lambda groups: [one_speaker_folds(self.outcome, self.truth, groups)], duplicates, seed)

    def column_splits(self, duplicates: list[tuple[int, int]], *, column: str, seed: int) -> Splits:
        cells = self.corpus.column(column)

        def given(groups: Array) -> list[Array]:
            self.require_apart(groups, cells, f"more than one {column}")
            return [given_folds(self.outcome, self.truth, groups, cells, column)]

        return self._splits(given, duplicates, seed)

    def unsplit(self, duplicates: list[tuple[int, int]], *, seed: int) -> Splits:
        """All in one fold, where nothing is fitted."""
        return self._splits(lambda groups: [np.zeros_like(groups)], duplicates, seed)

    def require_apart(self, groups: Array, parts: Sequence[object], where: str) -> None:
        """Each speaker, with whoever shares a recording with them, must lie within one part."""
        counts = Counter(group for group, _ in set(zip(groups, parts, strict=True)))
        shared = {speaker for speaker, group in zip(self.corpus.speakers, groups, strict=True) if counts[group] > 1}
        if shared:
            raise InputError(
                f"These speakers, or copies of their recordings, are in {where}, so they would be tested by a model "
                f"that has heard them: {listed(sorted(shared))}. Keep each in one, or rename them if they are "
                "different people who share a code."
            )

    def _splits(self, assign: Callable[[Array], list[Array]], duplicates: list[tuple[int, int]], seed: int) -> Splits:
        speakers = one_name_for_lookalikes(self.corpus.speakers)
        groups = speaker_groups(speakers, duplicates)
        try:
            folds, *repeated = assign(groups)
        except InputError as error:
            message = str(error)
            merged = len(set(speakers)) - len(set(groups))
            if merged:
                message += f" {merged} speaker(s) share the same audio with another, and count as one with them."
            raise InputError(message + left_out(self.corpus)) from None
        return Splits(self.outcome, self.truth, groups, folds, seed, People.of(self.corpus), repeated)


def gather_cohort(corpus: Corpus, prepared: Iterable[Clip | UnusableAudio], outcome: Outcome) -> Cohort:
    results = list(tracked(prepared, "Reading recordings", len(corpus)))
    usable = corpus.without(None if isinstance(each, Clip) else (each.code, str(each)) for each in results)
    if not len(usable):
        raise InputError(f"No recording can be used.{left_out(usable)}")
    return Cohort(usable, [each for each in results if isinstance(each, Clip)], outcome)
