"""The study's `private/` folder: what identifies its recordings, kept beside the model and never inside it."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError
from hearwhy.findings.leaks import fingerprints
from hearwhy.findings.records import FORMAT
from hearwhy.findings.screening import Clip
from hearwhy.model.card import Card

FOLDER = "private"
INDEX = "index.json"
FINGERPRINTS = "fingerprints.safetensors"


def save_private(clips: Sequence[Clip], card: Card, study: Path) -> None:
    folder = study / FOLDER
    folder.mkdir(mode=0o700)
    index = json.dumps({"format": FORMAT, "weights_sha256": card.weights_sha256}).encode()
    for name, content in (
        (INDEX, index),
        (FINGERPRINTS, save({"fingerprints": fingerprints(clips).astype(np.float16)})),
    ):
        (folder / name).touch(mode=0o600)
        (folder / name).write_bytes(content)


def training_fingerprints(model_folder: Path, card: Card) -> Array | None:
    """None unless this very model's `private/` lies beside it."""
    folder = model_folder.resolve().parent / FOLDER
    try:
        if json.loads((folder / INDEX).read_bytes())["weights_sha256"] != card.weights_sha256:
            return None
        return load_file(folder / FINGERPRINTS)["fingerprints"].astype(np.float32)
    except OSError:
        return None
    except (ValueError, KeyError, SafetensorError):
        raise InputError(f"{folder} is damaged. Restore it, or move it away: the model works without it.") from None
