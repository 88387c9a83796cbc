"""How well segmenters find the syllables that somebody marked."""

from collections.abc import Mapping, Sequence

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.evaluation.intervals import Resampled, effective_speakers, estimates
from hearwhy.evaluation.network_run import NetworkRun
from hearwhy.measures.agreement import Agreement
from hearwhy.results.records import Estimate, Record
from hearwhy.training.metrics import ratio, resample_speakers

CLOSE_RATE = 0.02


class SegmenterScores(Record, frozen=True):
    """`metrics` are the trained segmenter's, and `signal` the built-in one's on the same recordings."""

    recordings: int
    speakers: int
    syllables: int
    metrics: dict[str, Estimate]
    signal: dict[str, Estimate]
    difference: dict[str, Estimate]


class SegmenterFindings(NetworkRun, SegmenterScores, frozen=True):
    test: SegmenterScores | None


def score_segmenters(found: Mapping[str, Sequence[Agreement]], speakers: Array, seed: int) -> SegmenterScores:
    counts = resample_speakers(speakers, seed)
    learned = _metrics(found["lstm"], counts, speakers)
    signal = _metrics(found["signal"], counts, speakers)
    return SegmenterScores(
        recordings=len(speakers),
        speakers=len(set(speakers)),
        syllables=sum(each.marked for each in found["signal"]),
        metrics=estimates(learned),
        signal=estimates(signal),
        difference=estimates({name: learned[name] - signal[name] for name in learned}),
    )


def _metrics(agreements: Sequence[Agreement], counts: Array, speakers: Array) -> dict[str, Resampled]:
    marked, found, hits, error = np.array([(a.marked, a.found, a.hits, a.rate_error) for a in agreements]).T
    return {
        "syllable_f1": Resampled(ratio(counts @ (2 * hits), counts @ (marked + found)), effective_speakers(speakers)),
        "rate_error": Resampled.mean(counts, error, speakers, (0.0, max(error.max(), CLOSE_RATE))),
        "rate_close": Resampled.mean(counts, error <= CLOSE_RATE, speakers),
    }
