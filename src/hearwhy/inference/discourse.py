"""The measures of connected speech that come from its transcript."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from hearwhy.core.disfluency import main_tier
from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.core.tier import Span
from hearwhy.core.words import plain, plain_words
from hearwhy.data.chat_words import parsed_chat
from hearwhy.data.clinician import clinician_spans
from hearwhy.inference.corrected_transcript import RECOGNISED, Corrected, corrected_transcript
from hearwhy.inference.measurement import DIGITS, Measurement
from hearwhy.inference.transcript import Transcript
from hearwhy.measures.readings import Readings

NAMES = ("words", "words_per_min", "fillers", "repetitions", "mlu_words", "mattr")
STALE = "the excluded spans changed after the transcript was typed. Edit it to match them"
UNTIMED = "the other speaker's turns have no times, so their time counts as the person's. Mark their spans"
NOTHING_HEARD = "no word was made out"
WINDOW, FEWEST_FOR_MATTR = 50, 10  # words
SHORTEST_FOR_RATE_S = 5.0
FILLER = re.compile(r"&-\w|\w@fp\b")
REPEAT = re.compile(r"\[/\]|\[x (\d+)\]")


def with_discourse(measurement: Measurement, recording: Recording, recognise: Callable[[], Transcript]) -> Measurement:
    """From the clinician's transcript if there is one, and else from the recogniser's."""
    if not measurement.values:
        return measurement
    readings = Readings(dict(measurement.values), dict(measurement.missing))
    source = ""
    note = measurement.note
    tiers: list[str] = []
    try:
        corrected = corrected_transcript(recording, Span(measurement.start or 0, measurement.end or 0))
        note = "; ".join(filter(None, [note, corrected.note]))
        source, tiers = _transcript(corrected, recognise)
        _add_measures(readings, tiers)
        if cause := _why_time_is_wrong(corrected, recording):
            readings.withhold(("words_per_min",), cause)
            note = "; ".join(filter(None, [note, f"there are no words a minute, since {cause}"]))
    except (InputError, UnusableAudio) as error:
        readings.lack(NAMES, str(error).rstrip("."))
    found = {
        "values": {name: round(value, DIGITS) for name, value in readings.values.items()},
        "missing": readings.missing,
        "note": note,
        "reason": "; ".join(filter(None, [note, readings.reason()])),
        "transcript_from": source,
        "utterances": tuple(tiers),
    }
    return measurement.model_copy(update=found)


def discourse_measures(tiers: Sequence[str], seconds: float) -> dict[str, float]:
    """`tiers` are the person's utterances in CHAT."""
    chat = parsed_chat("".join(f"*PAR:\t{each}\n" for each in tiers))
    utterances = [[word for each in own.tokens if (word := plain(each.word))] for own in chat.utterances()]
    words = [word for own in utterances for word in own]
    text = " ".join(tiers)
    return {
        "words": len(words),
        "words_per_min": 60 * len(words) / seconds,
        "fillers": len(FILLER.findall(text)),
        "repetitions": sum(int(times or 2) - 1 for times in REPEAT.findall(text)),
        "mlu_words": fmean(len(own) for own in utterances if own) if words else float("nan"),
        "mattr": _mattr(words) if words else float("nan"),
    }


def _add_measures(readings: Readings, tiers: Sequence[str]) -> None:
    """A lone "yes" would have a fluent speaker's rate, and the richest vocabulary."""
    if not tiers:
        readings.lack(NAMES, NOTHING_HEARD)
        return
    seconds = readings.values["duration_s"]
    readings.add(discourse_measures(tiers, seconds), NOTHING_HEARD)
    if seconds < SHORTEST_FOR_RATE_S:
        readings.withhold(("words_per_min",), f"it needs {SHORTEST_FOR_RATE_S:g} s from the first sound to the last")
    if readings.values["words"] < FEWEST_FOR_MATTR:
        readings.withhold(("mattr",), f"it needs {FEWEST_FOR_MATTR} words")


def _why_time_is_wrong(corrected: Corrected, recording: Recording) -> str:
    if recording.has_stale_transcript:
        return STALE
    return UNTIMED if corrected.has_untimed_other and not clinician_spans(recording) else ""


def _mattr(words: Sequence[str]) -> float:
    size = min(WINDOW, len(words))
    return fmean(len(set(words[at : at + size])) / size for at in range(len(words) - size + 1))


def _transcript(given: Corrected, recognise: Callable[[], Transcript]) -> tuple[str, list[str]]:
    source = given.source
    corrected = given.readings
    if len({tuple(_words(each)) for each in corrected}) == 1:
        return source, corrected[-1]
    recognised = recognise()
    if recognised.status == "refused":
        raise InputError(recognised.reason)
    ours = list(map(main_tier, recognised.utterances))
    if not corrected:
        return RECOGNISED, ours
    return source, _with_all_changes(corrected, ours)


def _with_all_changes(readings: Sequence[list[str]], ours: Sequence[str]) -> list[str]:
    """Of a TextGrid's two tiers, the one that has the other's corrections too, if that has any."""

    def distance(one: Sequence[str], other: Sequence[str]) -> int:
        return Levenshtein.distance(_words(one), _words(other))

    nearer, further = sorted(readings, key=lambda each: distance(ours, each))
    if distance(ours, nearer) + distance(nearer, further) > distance(ours, further):
        raise InputError("its TextGrid's `words` and `utterances` were changed in different ways. Remove one tier")
    return further


def _words(tiers: Sequence[str]) -> list[str]:
    return plain_words(" ".join(tiers))
