"""How well transcripts agree with what was said."""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from hearwhy.core.audio import Array
from hearwhy.core.recording import Corpus
from hearwhy.core.words import plain_words
from hearwhy.evaluation.bands import shown_bands
from hearwhy.evaluation.comparison import Contender
from hearwhy.evaluation.cues import metadata_cues
from hearwhy.evaluation.intervals import Resampled, effective_speakers, estimates
from hearwhy.evaluation.network_run import NetworkRun
from hearwhy.evaluation.protocol.call import Call
from hearwhy.evaluation.protocol.folds import FoldScheme
from hearwhy.results.records import FORMAT, Estimate, Notice, Record, rounded
from hearwhy.training.metrics import ratio, resample_speakers

COUNTS = ("words", "substituted", "deleted", "inserted", "letters", "letter_errors", "exact", "one")


class GroupErrors(Record, frozen=True):
    column: str
    name: str
    speakers: int
    metrics: dict[str, Estimate]


class RecognitionScores(Record, frozen=True):
    """`by_speaker` is about single people, so no shared page shows it."""

    recordings: int
    speakers: int
    words: int
    vocabulary: int
    metrics: dict[str, Estimate]
    groups: list[GroupErrors]
    by_speaker: dict[str, dict[str, float]]


class RecogniserFindings(NetworkRun, RecognitionScores, frozen=True):
    test: RecognitionScores | None


def error_counts(said: str, heard: str) -> dict[str, int]:
    said_words = plain_words(said)
    heard_words = plain_words(heard)
    edits = [each.tag for each in Levenshtein.editops(said_words, heard_words)]
    text = " ".join(said_words)
    return {
        "words": len(said_words),
        "substituted": edits.count("replace"),
        "deleted": edits.count("delete"),
        "inserted": edits.count("insert"),
        "letters": len(text),
        "letter_errors": Levenshtein.distance(text, " ".join(heard_words)),
        "exact": int(not edits),
        "one": 1,
    }


class WordComparisonFindings(Record, frozen=True):
    """Recognisers and word classifiers on the same folds. `word_scores` has each one's own, with its subgroups."""

    format: int = FORMAT
    simulated: bool
    recordings: int
    speakers: int
    folds: int
    seed: int
    protocol: FoldScheme
    recipes: list[Contender]
    classifiers: list[str]
    word_scores: dict[str, RecognitionScores]
    test: list[Contender]
    test_speakers: int
    warnings: list[Notice]
    call: Call


class WordCounts:
    """Each recording's errors, from which the metrics of any of them follow."""

    def __init__(self, said: Sequence[str], heard: Sequence[str], groups: Array, seed: int) -> None:
        by_recording = [error_counts(text, transcript) for text, transcript in zip(said, heard, strict=True)]
        self.counts = np.array([[each[name] for name in COUNTS] for each in by_recording])
        self.vocabulary = len({word for text in said for word in plain_words(text)})
        self.groups = groups
        self.resamples = resample_speakers(groups, seed)

    def metrics(self, weights: Array, rows: Array | slice) -> dict[str, Array]:
        totals = weights[:, rows] @ self.counts[rows]
        return _metrics(dict(zip(COUNTS, totals.T, strict=True)), self.vocabulary)

    def resampled(self, rows: Array | slice = slice(None)) -> dict[str, Resampled]:
        behind = effective_speakers(self.groups[rows])
        found = self.metrics(self.resamples, rows)
        # Inserted words can take an error rate above 1.
        return {name: Resampled(each, behind, (0.0, max(1.0, each[0]))) for name, each in found.items()}


def score_transcripts(corpus: Corpus, column: str, heard: Sequence[str], groups: Array, seed: int) -> RecognitionScores:
    said = corpus.column(column)
    speakers = np.array(corpus.speakers)
    errors = WordCounts(said, heard, groups, seed)

    def of_speaker(name: str) -> dict[str, float]:
        own = errors.metrics(errors.resamples[:1], speakers == name)
        return {metric: rounded(np.nan_to_num(values[0])) for metric, values in own.items()}

    return RecognitionScores(
        recordings=len(said),
        speakers=len(set(speakers)),
        words=int(errors.counts[:, COUNTS.index("words")].sum()),
        vocabulary=errors.vocabulary,
        metrics=estimates(errors.resampled()),
        groups=[
            GroupErrors(
                column=cue.title,
                name=band.name,
                speakers=len(set(speakers[rows])),
                metrics=estimates(errors.resampled(rows)),
            )
            for cue in metadata_cues(corpus, column)
            for band, rows in shown_bands(cue, speakers).items()
        ],
        by_speaker={str(name): of_speaker(name) for name in np.unique(speakers)},
    )


def _metrics(total: Mapping[str, Array], vocabulary: int) -> dict[str, Array]:
    """Eq. 10 and 30-32. The paper's three count each word of the vocabulary as a yes or no at each place."""
    words = total["words"]
    substituted = total["substituted"]
    deleted = total["deleted"]
    inserted = total["inserted"]
    hits = words - substituted - deleted
    alarms = substituted + inserted
    misses = substituted + deleted
    decisions = (words + inserted) * max(2, vocabulary)
    rejections = decisions - hits - alarms - misses
    return {
        "wer": ratio(substituted + deleted + inserted, words),
        "cer": ratio(total["letter_errors"], total["letters"]),
        "words_right": ratio(hits, words),
        "exact": ratio(total["exact"], total["one"]),
        "accuracy": ratio(hits + rejections, decisions),
        "ppv": ratio(hits, hits + alarms),
        "npv": ratio(rejections, rejections + misses),
    }
