"""How much a voice's measures differ between two sessions, and how often `progress` then calls a change real.

With `write`, it renews the table that hearwhy comes with.
"""

import datetime
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import header, manifest, row

import hearwhy
from hearwhy.assessment.change import DAY_TO_DAY
from hearwhy.audio.decode import read_audio

RATIOS = ("duration_s", "f0_mean_hz", "f0_sd_st", "jitter_local_pct", "shimmer_local_pct", "speech_rate_per_s")
VOWEL = ("f0_mean_hz", "cpps_db", "hnr_db", "jitter_local_pct", "shimmer_local_pct")
SPEECH = (*VOWEL, "f0_sd_st", "speech_rate_per_s")
PAIRS = 50


def sessions():
    """Successive sessions of svd's speakers under one label. Some patients were treated between them."""
    by_speaker = defaultdict(list)
    for each in manifest("svd"):
        by_speaker[each["speaker"], each["label"]].append(each["file"])
    return [pair for files in by_speaker.values() for pair in pairwise(files)]


def halves(corpus):
    """Its vowels of 3 s or more, cut in two."""
    vowels = [read_audio(Path(each["file"])) for each in manifest(corpus) if each.get("task", "vowel") == "vowel"]
    long = [each for each in vowels if each.duration >= 3]
    return [(each.crop(0, each.duration / 2), each.crop(each.duration / 2, each.duration)) for each in long]


def spreads(pairs, task, names):
    first, second = (hearwhy.measure(list(side), task=task) for side in zip(*pairs, strict=True))
    found = {}
    for name in names:
        both = np.array([[each.values.get(name, np.nan) for each in side] for side in (first, second)])
        differences = np.diff(np.log(both) if name in RATIOS else both, axis=0)
        found[name] = float(np.sqrt(np.nanmean(differences**2)))
    return found


def as_toml(table):
    lines = [
        "# Written by benchmarks/voice/day_to_day.py, from the Saarbrücken Voice Database and PVQD (both CC BY 4.0)."
    ]
    for family, own in table.items():
        lines.append(f"\n[{family}]")
        for name, sd in own.items():
            is_ratio = name in (*RATIOS, "ddk_rate_per_s")
            lines.append(f"{name} = {{ sd = {sd:.3g}, is_ratio = {str(is_ratio).lower()} }}")
    return "\n".join(lines) + "\n"


def has_real_change(pair, task):
    visits = [
        hearwhy.assess(each, task=task, person="P", date=datetime.date(2026, month, 1))
        for month, each in enumerate(pair, start=1)
    ]
    return any(each.change and each.change.real for each in hearwhy.progress(visits).series)


if __name__ == "__main__":
    cut = halves("pvqd")
    between_days = spreads(sessions(), "speech", (*SPEECH, "duration_s"))
    pace = between_days.pop("duration_s")  # of one phrase, and so free of the errors of counting its syllables
    within_vowel = spreads(cut[PAIRS:], "vowel", VOWEL)
    table = {
        "speech": between_days,
        "vowel": {name: float(np.hypot(between_days[name], sd)) for name, sd in within_vowel.items()},
        "ddk": {"ddk_rate_per_s": pace},
    }
    print(f"{len(sessions())} pairs of sessions, and {len(cut) - PAIRS} vowels\n{as_toml(table)}")
    if "write" in sys.argv:
        DAY_TO_DAY.write_text(as_toml(table), encoding="utf-8")
    header("Pairs of visits", "With any real change")
    for corpus in ("pvqd", "voiced", "parkinson"):
        pairs = halves(corpus)[:PAIRS]
        row(
            f"The halves of vowels from {corpus}",
            f"{sum(has_real_change(pair, 'vowel') for pair in pairs)} of {len(pairs)}",
        )
