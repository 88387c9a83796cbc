"""Simulated recordings, and ways to read what hearwhy writes."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile

import hearwhy
from hearwhy.align.espeak import say
from hearwhy.audio.resample import resample
from hearwhy.audio.simulate import Voice, speak, syllable_train
from hearwhy.audio.simulate_tasks import ddk_speaker, ddk_train
from hearwhy.core.words import Word
from hearwhy.data.textgrid import write_textgrid

RATE = 16_000
SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared corpora are absent")


def phrase(seed=0, *, hoarse=False, rate=RATE):
    random = np.random.default_rng(seed)
    voice = Voice(
        f0_hz=random.uniform(100, 220),
        jitter_pct=2.0 if hoarse else 0.3,
        shimmer_pct=8.0 if hoarse else 2.0,
        breathiness=0.3 if hoarse else 0.003,
        formant_scale=random.uniform(0.95, 1.15),
    )
    timing = syllable_train(("pa", "ti", "ko", "tu"), per_second=random.uniform(4, 5), irregularity=0.1, seed=seed)
    audio = speak(voice, timing, rate=rate, seed=seed).audio
    return audio.with_samples(audio.samples + 1e-4 * random.standard_normal(len(audio.samples)))


def with_tone(audio, start, hertz=3000, seconds=0.15):
    time = np.arange(len(audio.samples)) / audio.rate
    envelope = np.clip(np.minimum(time - start, start + seconds - time) / 0.005, 0, 1)
    return audio.with_samples(audio.samples + 0.1 * envelope * np.sin(2 * np.pi * hertz * time))


def save(path, audio, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, audio.samples, audio.rate, **options)
    return path


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_json(path):
    return json.loads(path.read_bytes())


def codes(result):
    return {warning.code for warning in result.warnings}


def make_corpus(folder, speakers=24, takes=2, first=0, change=None):
    """The rows of a corpus in which every second speaker is hoarse, and older."""
    rows = []
    for speaker in range(first, first + speakers):
        hoarse = speaker % 2 == 1
        for take in range(takes):
            audio = phrase(10 * speaker + take, hoarse=hoarse and not change)
            path = save(folder / f"person{speaker:03d}_{take}.wav", change(audio, speaker) if change else audio)
            rows.append(
                {
                    "file": str(path),
                    "speaker": f"person{speaker:03d}",
                    "label": "hoarse" if hoarse else "healthy",
                    "sex": "fm"[speaker // 2 % 2],
                    "age": 30 + speaker * 7 % 24 + 16 * hoarse,
                }
            )
    write_rows(folder / "manifest.csv", rows)
    return rows


def make_ddk_corpus(folder, speakers=24, first=0, tasks=("pa", "pataka")):
    """Three levels of severity, with ratings that follow them, and TextGrids in a folder of their own."""
    rows = []
    for speaker in range(first, first + speakers):
        severity = speaker % 3
        voice, pace = ddk_speaker(severity, speaker)
        for number, task in enumerate(tasks):
            audio, syllables = ddk_train(voice, task, pace, seed=10 * speaker + number)
            path, grid = save(folder / f"d{speaker}_{task}.wav", audio), folder / f"marks-{speaker}-{task}.TextGrid"
            write_textgrid(grid, [syllables], end=audio.end)
            about = {"speaker": f"d{speaker}", "label": severity, "task": task, "sex": "mf"[speaker % 2]}
            rows.append(
                {"file": str(path), **about, "rating": 5 - 2 * severity, "marks": str(grid), "simulated": "yes"}
            )
    return rows


def renamed(rows, **names):
    """With columns under other names. One that is renamed to None is dropped."""
    return [{names.get(key, key): cell for key, cell in row.items() if names.get(key, key)} for row in rows]


def edited_recipe(folder, name, **values):
    """A built-in recipe with other values for some keys, as a user would save it."""
    text = hearwhy.recipes(name)
    for key, value in values.items():
        text, found = re.subn(rf"(?m)^{key} = .*$", f"{key} = {json.dumps(value)}", text)
        assert found, key
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.toml").write_text(text, encoding="utf-8")
    return folder / f"{name}.toml"


def timed(text, start=1.0):
    """A word every 0.4 s. A number is a pause."""
    words = []
    for each in text.split():
        if each.replace(".", "").isdigit():
            start += float(each)
            continue
        words.append(Word(each, start, start + 0.35, 0.9))
        start += 0.4
    return words


def spoken(*parts):
    """Texts in eSpeak's voice, and seconds of quiet."""
    voice = resample(say("a", "en").audio, RATE)
    sounds = [
        resample(say(each, "en").audio, RATE).samples if isinstance(each, str) else np.zeros(int(each * RATE))
        for each in parts
    ]
    samples = np.concatenate(sounds)
    return voice.with_samples(samples + 1e-4 * np.random.default_rng(0).standard_normal(len(samples)))
