"""`demo`: a study and an assessment of simulated voices, which need no data."""

from pathlib import Path

import numpy as np

from hearwhy.audio.encode import flac_bytes
from hearwhy.audio.simulate import Voice, speak, syllable_train, vowel
from hearwhy.audio.simulate_tasks import Pace, ddk_train
from hearwhy.commands.assess import FILES as ASSESSMENT_FILES
from hearwhy.commands.assess import assess
from hearwhy.commands.study import study
from hearwhy.core.arguments import PathLike, takes_paths
from hearwhy.core.audio import Audio
from hearwhy.experiment.flow import file_names
from hearwhy.experiment.results import Study
from hearwhy.results.output import RECORD, output_folder
from hearwhy.results.tables import write_csv

SPEAKERS = 80
TAKES = 2
PHRASE = ("pa", "ti", "ko", "ta", "pu", "ke")
ROOM_NOISE = 1e-4
FILES = (
    *file_names(["default"], "labels"),
    *(f"assessment/{name}" for name in ASSESSMENT_FILES),
    "recordings/manifest.csv",
    "recordings/speakers.csv",
    "newcomer/manifest.csv",
)


@takes_paths("out")
def demo(out: PathLike = "hearwhy-demo", *, device: str = "auto", overwrite: bool = False) -> Study:
    """Simulate typical and hoarse speakers, study them, and assess one more.

    The hoarse speakers are older, so that the audit has a confound to find.

    Args:
        out: The folder for the simulated corpus and the results.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        The `Study`.

    Example:
        >>> hearwhy.demo("hearwhy-demo").metrics["uar"]
    """
    with output_folder(Path(out), "demo", FILES, overwrite=overwrite) as stage:
        result = study(_simulate_corpus(stage / "recordings"), stage, device=device)
        (stage / RECORD).unlink()
        assert isinstance(result, Study)
        _assess_newcomer(result, stage, device)
    return result.model_copy(update={"folder": Path(out)})


def _assess_newcomer(result: Study, stage: Path, device: str) -> None:
    """Somebody whom the model has not heard, with a hoarse voice and slow syllables."""
    voice = Voice(f0_hz=122, jitter_pct=1.6, shimmer_pct=8, breathiness=0.08)
    pace = Pace(4.2, 15, irregularity=0.12, slowing=0.15, fading_db=3)
    takes = {
        "vowel": vowel(voice, 4).audio,
        "speech": speak(voice, syllable_train(PHRASE, per_second=4, irregularity=0.1)).audio,
    }
    for task in ("pa", "pataka"):
        takes[task] = ddk_train(voice, task, pace, seed=len(task))[0]
    folder = stage / "newcomer"
    folder.mkdir()
    for task, audio in takes.items():
        (folder / f"{task}.flac").write_bytes(_in_room(audio, np.random.default_rng(0)))
    write_csv(folder / "manifest.csv", [{"file": f"{task}.flac", "task": task, "simulated": "yes"} for task in takes])
    assess(
        folder / "manifest.csv",
        stage / "assessment",
        model=result,
        person="simulated-01",
        sex="m",
        age=54,
        language="en",
        device=device,
    )
    (stage / "assessment" / RECORD).unlink()


def _in_room(audio: Audio, random: np.random.Generator) -> bytes:
    return flac_bytes(audio.with_samples(audio.samples + ROOM_NOISE * random.standard_normal(len(audio.samples))))


def _simulate_corpus(folder: Path) -> Path:
    """In both layouts: with a manifest, and as class folders in `voices/` with a sheet of speakers."""
    random = np.random.default_rng(0)
    rows = []
    people = []
    for speaker in range(SPEAKERS):
        name = f"s{speaker + 1:02d}"
        hoarse = speaker % 2 == 1
        female = speaker // 2 % 2 == 1
        roughness = np.exp(random.normal(1.3 if hoarse else 0, 0.45))
        voice = Voice(
            f0_hz=random.normal(205 if female else 118, 15),
            jitter_pct=0.4 * roughness,
            shimmer_pct=2 * roughness,
            breathiness=min(0.6, 0.004 * roughness**2),
            formant_scale=random.normal(1.12 if female else 1.0, 0.03),
        )
        age = round(np.clip(random.normal(58 if hoarse else 38, 12), 18, 90))
        pace = random.uniform(3.5, 5)
        label = "hoarse" if hoarse else "typical"
        (folder / "voices" / label).mkdir(parents=True, exist_ok=True)
        person = {"speaker": name, "sex": "f" if female else "m", "age": age, "simulated": "yes"}
        people.append(person)
        for take in range(TAKES):
            seed = speaker * TAKES + take
            file = f"voices/{label}/{name}-{take + 1}.flac"
            audio = speak(voice, syllable_train(PHRASE, per_second=pace, irregularity=0.1, seed=seed), seed=seed).audio
            (folder / file).write_bytes(_in_room(audio, random))
            rows.append({"file": file, "speaker": name, "label": label, **person})
    write_csv(folder / "manifest.csv", rows)
    write_csv(folder / "speakers.csv", people)
    return folder
