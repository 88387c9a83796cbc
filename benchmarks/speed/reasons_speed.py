"""What the reasons add to a study of svd, and to one recording of 3 s when warm; and the estimated ratings to a visit.

The reasons use no cache. So the studies share a warm one, which takes the encoder's varying time out of the difference.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from common import DATA, HEARWHY, header, manifest, row, scratch, timed, write_manifest

import hearwhy
from hearwhy.audio.decode import read_audio

REPEATS, VISITS = 5, 7
CACHE = scratch()


def study_s(out, *options):
    own = os.environ | {"HEARWHY_CACHE": str(CACHE)}
    return timed(HEARWHY, "study", DATA / "svd", "--out", out, "--overwrite", *options, env=own).wall_s


def explain_s(model, takes, *, reasons):
    seconds = []
    for audio in takes:
        start = time.perf_counter()
        hearwhy.explain(model, audio.samples, rate=audio.rate, reasons=reasons)
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds[1:]))


def visit_s(*options):
    """A vowel and the CAPE-V sentences, from the shell."""
    visit = write_manifest([each for each in manifest("pvqd") if each["speaker"] == "BL01"])
    return float(
        np.median([timed(HEARWHY, "assess", visit, "--out", scratch(), *options).wall_s for _ in range(VISITS)])
    )


if __name__ == "__main__":
    run = scratch()
    header("Seconds", "Without reasons", "With them")
    study_s(run, "--no-reasons")
    pairs = [(study_s(run, "--no-reasons"), study_s(run)) for _ in range(REPEATS)]
    row("`study` of svd", *np.median(pairs, axis=0).tolist())
    print(f"Each pair: {np.round(pairs, 1).tolist()}", file=sys.stderr)
    sentences = [each for each in manifest("pvqd") if each["task"] == "speech"][:11]
    takes = [read_audio(Path(each["file"]), rate=16_000).crop(0, 3) for each in sentences]
    explain_s(run, takes, reasons=True)  # so that neither side pays for the first use of these lengths
    row("`explain` of 3 s", explain_s(run, takes, reasons=False), explain_s(run, takes, reasons=True))
    row("`assess` of a voice visit", visit_s("--no-estimates"), visit_s())
