"""Relevance told phone by phone and word by word: in one recording, and across a corpus."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np

from hearwhy.align.aligner import Alignment, align
from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.core.text import spelling_key
from hearwhy.core.tier import Span, Tier
from hearwhy.core.view import Axis
from hearwhy.corpora.textgrid import read_textgrid, textgrid_of
from hearwhy.findings.anonymity import SMALLEST_GROUP
from hearwhy.findings.records import Estimate, Record, rounded
from hearwhy.training.metrics import mean, resample_speakers

PAUSES = frozenset({"sil", "sp", "spn", "<sil>", "<eps>", "<p:>", "#", "_"})
MOST_UNITS = 40


class Unit(Record, frozen=True):
    """A phone or a word. `share` is its part of all positive relevance, and `lift` that over its part of the time."""

    label: str
    start: float
    end: float
    share: float
    lift: float


class Aligned(Record, frozen=True):
    """A doubtful alignment has its `doubt`, and no units."""

    source: Literal["aligner", "textgrid"]
    doubt: str = ""
    words: tuple[Unit, ...] = ()
    phones: tuple[Unit, ...] = ()


class UnitSummary(Record, frozen=True):
    label: str
    speakers: int
    lift: Estimate


class TargetUnits(Record, frozen=True):
    """Over rightly predicted recordings of different speakers. Units come strongest first."""

    target: str
    speakers: int
    phones: list[UnitSummary]
    words: list[UnitSummary]


class CorpusUnits(Record, frozen=True):
    aligned: int
    doubtful: int
    targets: list[TargetUnits]


def can_align(recording: Recording) -> bool:
    columns = recording.columns
    return ("transcript" in columns and "language" in columns) or _marked(recording) is not None


def alignment_of(recording: Recording, speech: Audio) -> tuple[Alignment, Literal["aligner", "textgrid"]] | None:
    """A TextGrid with words or phones comes before the transcript."""
    if marked := _marked(recording):
        spans = marked.words.spans + marked.phones.spans
        if not marked.doubt and not any(speech.offset <= span.middle <= speech.end for span in spans):
            marked = Alignment(marked.words, marked.phones, doubt="its TextGrid marks nothing within the speech")
        return marked, "textgrid"
    if not can_align(recording):
        return None
    return align(speech, recording.columns["transcript"], recording.columns["language"]), "aligner"


def aligned_relevance(
    alignment: Alignment, source: Literal["aligner", "textgrid"], relevance: Array, time: Axis
) -> Aligned:
    if alignment.doubt:
        return Aligned(source=source, doubt=alignment.doubt)
    edges, gathered = time.edges, np.append(0, relevance.clip(min=0).sum(axis=0).cumsum(dtype=float))

    def unit(span: Span) -> Unit:
        start, end = np.clip([span.start, span.end], edges[0], edges[-1])
        share = float(np.diff(np.interp([start, end], edges, gathered))[0] / (gathered[-1] or 1))
        lift = share * np.ptp(edges) / (end - start) if end > start else 0
        return Unit(label=span.label, start=span.start, end=span.end, share=rounded(share), lift=rounded(lift))

    return Aligned(
        source=source, words=tuple(map(unit, alignment.words.spans)), phones=tuple(map(unit, alignment.phones.spans))
    )


def spread(relevance: Array) -> float | None:
    """The share of a map that its positive relevance would fill if it lay evenly: the perplexity over the size."""
    positive = relevance[relevance > 0].astype(float)
    if not len(positive):
        return None
    shares = positive / positive.sum()
    return rounded(np.exp(-(shares * np.log(shares)).sum()) / relevance.size)


def corpus_units(found: Sequence[tuple[str, Aligned]], seed: int) -> CorpusUnits | None:
    """Each pair is a target and a recording. Within a target they are of different speakers."""
    if not found:
        return None
    usable, targets = [pair for pair in found if not pair[1].doubt], []
    for target in sorted({name for name, _ in usable}):
        own = [each for name, each in usable if name == target]
        if len(own) >= SMALLEST_GROUP:
            phones = _summaries([each.phones for each in own], seed)
            words = _summaries(
                [[u.model_copy(update={"label": spelling_key(u.label)}) for u in each.words] for each in own], seed
            )
            targets.append(TargetUnits(target=target, speakers=len(own), phones=phones, words=words))
    return CorpusUnits(aligned=len(usable), doubtful=len(found) - len(usable), targets=targets)


def _summaries(recordings: Sequence[Sequence[Unit]], seed: int) -> list[UnitSummary]:
    lifts = defaultdict(list)
    for units in recordings:
        for label in dict.fromkeys(each.label for each in units):
            own = [each for each in units if each.label == label]
            lifts[label].append(
                np.average([each.lift for each in own], weights=[each.end - each.start + 1e-6 for each in own])
            )
    summaries = [
        UnitSummary(
            label=label,
            speakers=len(own),
            lift=Estimate.of(mean(resample_speakers(np.arange(len(own)), seed), np.array(own))),
        )
        for label, own in lifts.items()
        if len(own) >= SMALLEST_GROUP
    ]
    return sorted(summaries, key=lambda each: -each.lift.value)[:MOST_UNITS]


def _marked(recording: Recording) -> Alignment | None:
    nothing = Tier("", ())
    try:
        tiers = read_textgrid(path) if (path := textgrid_of(recording)) else {}
    except UnusableAudio as error:
        return Alignment(nothing, nothing, doubt=str(error))

    def tier(kind: str) -> Tier:
        # The Montreal Forced Aligner writes "<speaker> - words" where a file has several speakers.
        names = [name for name in tiers if name.endswith(f" - {kind}")]
        names = [kind, f"{spelling_key(recording.speaker)} - {kind}", *(names if len(names) == 1 else ())]
        spans = (
            next((tiers[name] for name in names if name in tiers), nothing)
            .between(recording.start, recording.end)
            .spans
        )
        return Tier(kind, tuple(span for span in spans if span.label.lower() not in PAUSES))

    words, phones = tier("words"), tier("phones")
    return Alignment(words, phones) if words.spans or phones.spans else None
