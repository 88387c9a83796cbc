"""A whole study beside nkululeko's bare eGeMAPS and SVM run: study_speed.py PYTHON_WITH_NKULULEKO [CORPUS]..."""

import os
import re
import sys
from statistics import median

from common import DATA, HEARWHY, header, manifest, read_json, row, scratch, timed, write_manifest

REPEATS = 3
EXPERIMENT = """
[EXP]
root = {folder}
name = peer
[DATA]
databases = ['corpus']
corpus = {manifest}
corpus.type = csv
corpus.absolute_path = True
corpus.split_strategy = speaker_split
corpus.test_size = 20
target = condition
labels = {labels}
[FEATS]
type = ['os']
set = eGeMAPSv02
scale = standard
[MODEL]
type = svm
"""


def nkululeko(corpus):
    folder = scratch()
    rows = [{"file": each["file"], "speaker": each["speaker"], "condition": each["label"]} for each in manifest(corpus)]
    labels = sorted({each["condition"] for each in rows})
    (folder / "peer.ini").write_text(EXPERIMENT.format(folder=folder, manifest=write_manifest(rows), labels=labels))
    cost = timed(sys.argv[1], "-m", "nkululeko.nkululeko", "--config", folder / "peer.ini", cwd=folder)
    results = " ".join(path.read_text() for path in (folder / "peer" / "results").rglob("*.txt"))
    return cost, float(re.search(r"UAR: *([\d.]*\d)", results)[1])


def hearwhy(corpus, cache, *options):
    out = scratch()
    cost = timed(
        HEARWHY, "study", DATA / corpus, "--out", out, *options, env=os.environ | {"HEARWHY_CACHE": str(cache)}
    )
    return cost, read_json(out / "results.json")["metrics"]["uar"]["value"]


def one_round(corpus):
    cache = scratch()
    return {
        "nkululeko, one split": nkululeko(corpus),
        "hearwhy, cold": hearwhy(corpus, cache),
        "hearwhy, again": hearwhy(corpus, cache),
        "hearwhy, cold, --no-audit": hearwhy(corpus, scratch(), "--no-audit"),
    }


header("Corpus", "Run", "Wall (s)", "CPU (s)", "Peak (MB)", "UAR", "Speed against nkululeko")
for corpus in sys.argv[2:] or ["svd"]:
    rounds = [one_round(corpus) for _ in range(REPEATS)]
    walls = {name: median(each[name][0].wall_s for each in rounds) for name in rounds[0]}
    for name, wall in walls.items():
        costs, scores = zip(*(each[name] for each in rounds), strict=True)
        cpu, peak, ratio = (
            median(c.cpu_s for c in costs),
            max(c.peak_mb for c in costs),
            walls["nkululeko, one split"] / wall,
        )
        row(corpus, name, f"{wall:.1f}", f"{cpu:.1f}", f"{peak:.0f}", median(scores), f"{ratio:.2f}×")
