"""`demo`: a study of simulated voices, which needs no data."""

import os
from pathlib import Path

import numpy as np

from hearwhy.audio.encode import flac_bytes
from hearwhy.audio.simulate import Voice, speak, syllable_train
from hearwhy.workflows.output import RECORD, output_folder
from hearwhy.workflows.results import Study
from hearwhy.workflows.study import file_names, study
from hearwhy.workflows.tables import write_csv

SPEAKERS = 80
TAKES = 2
PHRASE = ("pa", "ti", "ko", "ta", "pu", "ke")
ROOM_NOISE = 1e-4


def demo(out: str | os.PathLike[str] = "hearwhy-demo", *, device: str = "auto", overwrite: bool = False) -> Study:
    """Simulate typical and hoarse speakers, and run a study on them. The hoarse are older, for the audit to find."""
    with output_folder(Path(out), "demo", file_names(["default"]), overwrite=overwrite) as stage:
        result = study(_simulate_corpus(stage / "recordings"), stage, device=device)
        (stage / RECORD).unlink()
    assert isinstance(result, Study)
    return result.model_copy(update={"folder": Path(out)})


def _simulate_corpus(folder: Path) -> Path:
    folder.mkdir()
    random, rows = np.random.default_rng(0), []
    for speaker in range(SPEAKERS):
        hoarse, female = speaker % 2, speaker // 2 % 2
        roughness = np.exp(random.normal(1.3 * hoarse, 0.45))
        voice = Voice(
            f0_hz=random.normal(205 if female else 118, 15),
            jitter_pct=0.4 * roughness,
            shimmer_pct=2 * roughness,
            breathiness=min(0.6, 0.004 * roughness**2),
            formant_scale=random.normal(1.12 if female else 1.0, 0.03),
        )
        about = {"label": "hoarse" if hoarse else "typical", "sex": "f" if female else "m"}
        age, pace = round(np.clip(random.normal(38 + 20 * hoarse, 12), 18, 90)), random.uniform(3.5, 5)
        for take in range(TAKES):
            seed, file = speaker * TAKES + take, f"s{speaker + 1:02d}-{take + 1}.flac"
            audio = speak(voice, syllable_train(PHRASE, per_second=pace, irregularity=0.1, seed=seed), seed=seed).audio
            room = ROOM_NOISE * random.standard_normal(len(audio.samples))
            (folder / file).write_bytes(flac_bytes(audio.with_samples(audio.samples + room)))
            rows.append({"file": file, "speaker": f"s{speaker + 1:02d}", **about, "age": age, "simulated": "yes"})
    write_csv(folder / "manifest.csv", rows)
    return folder
