"""Ten times the usual size, in recordings and in length: speed.scale [COMMAND]... [recordings | minutes]"""

import os
import sys
from functools import cache

import numpy as np
import soundfile
from common import HEARWHY, header, manifest, row, scratch, study, timed, write_manifest

random = np.random.default_rng(0)


@cache
def corpus(count):
    """The words of commands again and again, each time at another speed, in other noise and under another name."""
    folder, rows, words = scratch(), [], manifest("commands")
    for number in range(count):
        turn, word = number // len(words), words[number % len(words)]
        samples = soundfile.read(word["file"])[0]
        noise = random.standard_normal(len(samples)) * samples.std() * 0.01
        soundfile.write(file := folder / f"{number}.wav", samples + noise, 16_000 + 400 * turn, "FLOAT")
        rows.append({"file": file, "speaker": f"{word['speaker']}-{turn}", "label": word["label"]})
    return write_manifest(rows)


@cache
def talk(minutes):
    """English words, each with the quiet of its own second."""
    words, path = [soundfile.read(each["file"])[0] for each in manifest("commands")], scratch() / "talk.flac"
    with soundfile.SoundFile(path, "w", 16_000, 1) as file:
        while file.frames < minutes * 60 * 16_000:
            word = words[random.integers(len(words))]
            file.write(0.5 * word / np.abs(word).max())
    return path


@cache
def model():
    return study(corpus(1200), "--no-audit")[0]


COMMANDS = {
    "study": lambda given: ("study", given, "--out", scratch()),
    "predict": lambda given: ("predict", model(), given, "--out", scratch() / "out.csv"),
    "explain": lambda given: ("explain", model(), given, "--out", scratch()),
    "measure": lambda given: ("measure", given, "--task", "speech", "--out", scratch() / "out.csv"),
    "transcribe": lambda given: (
        "transcribe",
        given,
        "--language=en",
        "--model=openai/whisper-tiny",
        "--out",
        scratch(),
    ),
}
INPUTS = {"recordings": (corpus, (1200, 12_000)), "minutes": (talk, (12, 120))}

header("Command", "Input", "Wall (s)", "CPU (s)", "Peak (MB)")
for command in [each for each in COMMANDS if each in sys.argv] or COMMANDS:
    usual = {"study": ["recordings"], "explain": ["minutes"]}.get(command, list(INPUTS))
    for unit in [each for each in INPUTS if each in sys.argv] or usual:
        make, sizes = INPUTS[unit]
        if command == "explain":  # it is for one person's recordings
            sizes = (1, 10)
        for size in sizes:
            cost = timed(HEARWHY, *COMMANDS[command](make(size)), env=os.environ | {"HEARWHY_CACHE": str(scratch())})
            row(f"`{command}`", f"{size:,} {unit}", *(f"{each:.0f}" for each in vars(cost).values()))
