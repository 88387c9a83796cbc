"""Each command beside its peer: speed.performance PYTHON_WITH_NKULULEKO_AND_NOISEREDUCE [COMMAND]..."""

import os
import re
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from common import HEARWHY, header, manifest, read_csv, read_json, row, scratch, study, timed, write_manifest

HERE, OTHER_PYTHON = Path(__file__).parent, sys.argv[1]
SVD, WORDS = manifest("svd"), manifest("commands")
SEEN = set(sorted({each["speaker"] for each in SVD})[::2])
TRAINING, UNSEEN = ([each for each in SVD if (each["speaker"] in SEEN) == side] for side in (True, False))


@dataclass
class Work:
    """`quality` takes the two output folders, and gives hearwhy's figure and the peer's."""

    size: str
    given: Path
    quality: object
    options: dict = field(default_factory=dict)
    for_peer: Path | None = None


@cache
def models():
    table, theirs = write_manifest(TRAINING), scratch()
    timed(OTHER_PYTHON, HERE / "peers.py", "train", table, theirs, "")
    return study(table, "--no-audit")[0], theirs


def right(said, rows):
    return f"{np.mean([re.sub(r'[^a-z]', '', a.lower()) == b['label'] for a, b in zip(said, rows, strict=True)]):.2f}"


def studying(step, **options):
    def uar(own, theirs):
        found = read_json(own / "results.json")["metrics"]["uar"]["value"]
        return f"UAR {found:.2f}", re.search(r"UAR: *([\d.]*\d)", read_json(theirs / "result"))[1][:4]

    rows = SVD[::step]
    bare = [{"file": each["file"], "speaker": each["speaker"], "condition": each["label"]} for each in rows]
    return Work(f"{len(rows)} phrases", write_manifest(rows), uar, options, write_manifest(bare))


def predicting(rows):
    def accuracy(own, theirs):
        said = [each["prediction"] for each in read_csv(own / "out.csv")]
        return f"Right {right(said, rows)}", right(read_json(theirs / "result"), rows)

    return Work(f"{len(rows)} phrases", write_manifest(rows), accuracy)


def explaining(rows):
    def likeness(own, theirs):
        maps = [
            np.load(own / each["map"])["relevance"] for each in read_json(own / "explanations.json")["explanations"]
        ]
        found = [np.corrcoef(each.ravel(), np.load(theirs / f"{n}.npy").ravel())[0, 1] for n, each in enumerate(maps)]
        return f"Maps correlate {np.median(found):.2f}", ""

    return Work(f"{len(rows)} phrase{'s' * (len(rows) > 1)}", write_manifest(rows), likeness)


def measuring(rows):
    def apart(own, theirs):
        cpps = np.array([float(each["cpps_with_pauses_db"]) for each in read_csv(own / "out.csv")])
        return f"CPPS within {np.abs(cpps - read_json(theirs / 'result')).max():.2f} dB", ""

    table, spans = write_manifest(rows), scratch() / "spans.csv"
    timed(HEARWHY, "measure", table, "--task", "speech", "--out", spans)
    return Work(f"{len(rows)} phrases", table, apart, {"task": "speech"}, spans)


def transcribing(rows):
    def accuracy(own, theirs):
        said = [each["text"] for each in read_csv(own / "transcripts.csv")]
        return f"Right {right(said, rows)}", right(read_json(theirs / "result"), rows)

    return Work(f"{len(rows)} words", write_manifest(rows), accuracy, {"language": "en"})


def enhancing(count):
    clean, file = np.concatenate([soundfile.read(each["file"])[0] for each in SVD[:count]]), scratch() / "noisy.wav"
    noisy = clean + np.random.default_rng(0).standard_normal(len(clean)) * clean.std() * 0.7
    soundfile.write(file, noisy, 16_000, "FLOAT")

    def si_sdr(samples):
        part = clean * (clean @ samples) / (clean @ clean)
        return 10 * np.log10(np.square(part).sum() / np.square(samples - part).sum())

    def gains(own, theirs):
        found = [si_sdr(soundfile.read(each)[0]) - si_sdr(noisy) for each in (own / "out.wav", theirs / "clean.wav")]
        return f"SI-SDR {found[0]:+.1f} dB", f"{found[1]:+.1f}"

    return Work(f"{len(clean) / 16_000:.0f} s", file, gains)


COMMANDS = {  # the peer, its Python, hearwhy's --out, and a small and a large input
    "study": ("nkululeko", OTHER_PYTHON, "", lambda: map(studying, (8, 1))),
    "study --quick": ("nkululeko", OTHER_PYTHON, "", lambda: (studying(step, quick=True) for step in (8, 1))),
    "predict": ("openSMILE and an SVM", OTHER_PYTHON, "out.csv", lambda: map(predicting, (UNSEEN[:2], UNSEEN))),
    "explain": ("captum", sys.executable, "", lambda: map(explaining, (UNSEEN[:1], UNSEEN[1::24]))),
    "measure": ("Parselmouth", sys.executable, "out.csv", lambda: map(measuring, (SVD[3::160], SVD[3::8]))),
    "transcribe": ("transformers", sys.executable, "", lambda: map(transcribing, (WORDS[5::400], WORDS[3::20]))),
    "enhance": ("noisereduce", OTHER_PYTHON, "out.wav", lambda: map(enhancing, (1, 300))),
}


def flag(name, value):
    return f"--{name}" if value is True else f"--{name}={value}"


def cold():
    return os.environ | {"HEARWHY_CACHE": str(scratch())}


def second_call(python, module, call, first, work):
    """The seconds that a call takes in a process that has made a small one."""
    script = [f"import os, time, {module}", call(first), f"os.environ['HEARWHY_CACHE'] = {str(scratch())!r}"]
    script += ["start = time.perf_counter()", call(work)]
    script += [
        f"print(time.perf_counter() - start, file=open({str(note := scratch() / 'seconds')!r}, 'w'), flush=True)"
    ]
    timed(python, "-c", "\n".join(script), cwd=HERE, env=cold())
    return float(note.read_text())


def compare(title, first, work):
    peer, python, name, _ = COMMANDS[title]
    command = title.split()[0]
    own_model = [str(models()[0])] if command in ("predict", "explain") else []
    their_model = str(models()[1]) if command == "predict" else "".join(own_model)

    def own_call(each):
        return f"hearwhy.{command}(*{[*own_model, str(each.given), str(scratch() / name)]!r}, **{each.options!r})"

    def their_call(each):
        return f"peers.run(*{[command, str(each.for_peer or each.given), str(scratch()), their_model]!r})"

    own, theirs, flags = scratch(), scratch(), [flag(*each) for each in work.options.items()]
    costs = (
        timed(HEARWHY, command, *own_model, work.given, "--out", own / name, *flags, env=cold()),
        timed(python, HERE / "peers.py", command, work.for_peer or work.given, theirs, their_model, cwd=theirs),
    )
    calls = (
        second_call(sys.executable, "hearwhy", own_call, first, work),
        second_call(python, "peers", their_call, first, work),
    )
    row(
        f"`{title}`, {work.size}",
        peer,
        " / ".join(f"{each.wall_s:.1f}" for each in costs),
        f"{costs[1].wall_s / costs[0].wall_s:.2g}×",
        " / ".join(f"{each:.3g}" for each in calls),
        f"{calls[1] / calls[0]:.2g}×",
        " / ".join(f"{each.cpu_s:.1f}" for each in costs),
        " / ".join(f"{each.peak_mb:.0f}" for each in costs),
        " / ".join(filter(None, work.quality(own, theirs))),
    )


header("Work", "Peer", "Shell (s)", "Speed", "Python (s)", "Speed", "CPU (s)", "Peak (MB)", "Quality")
for command in sys.argv[2:] or COMMANDS:
    small, large = COMMANDS[command][-1]()
    for work in (small, large):
        compare(command, small, work)
