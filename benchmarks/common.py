"""What the benchmarks share: the corpora, the installed command, a stopwatch and a table."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

DATA = Path(os.environ.get("HEARWHY_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()
HEARWHY = Path(sys.executable).with_name("hearwhy")
_scratch = tempfile.TemporaryDirectory(prefix="hearwhy-benchmark-")


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float


def scratch():
    """A new folder, which goes at exit unless HEARWHY_KEEP names a place for it."""
    return Path(tempfile.mkdtemp(dir=os.environ.get("HEARWHY_KEEP") or _scratch.name))


def timed(*command, **options):
    """Runs a command to its end. The peak is that of its largest process."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-3000:]}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def study(corpus, *options):
    """The study's folder and its results."""
    out = scratch()
    timed(HEARWHY, "study", corpus, "--out", out, *options)
    return out, read_json(out / "results.json")


def predict(model, *inputs):
    out = scratch() / "predictions.csv"
    timed(HEARWHY, "predict", model, *inputs, "--out", out)
    return read_csv(out)


@cache
def manifest(corpus):
    """A corpus's rows, with absolute paths."""
    return [row | {"file": str(DATA / corpus / row["file"])} for row in read_csv(DATA / corpus / "manifest.csv")]


def read_json(path):
    return json.loads(path.read_bytes())


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_manifest(rows, path=None):
    path = path or scratch() / "manifest.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
