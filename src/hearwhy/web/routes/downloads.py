"""The app's only outside requests, each made when the clinician asks for it."""

from collections.abc import Sequence

from fastapi import APIRouter

from hearwhy.core.pretrained import ALIGNER, RECOGNISER, TEXT_EMBEDDER, VOICE_ENCODER
from hearwhy.web.clinic import Clinic, Here

router = APIRouter()
ENCODER_FILES = ("config.json", "model.safetensors")
RECOGNISER_FILES = (*ENCODER_FILES, "generation_config.json", "tokenizer.json")


def has_recogniser() -> bool:
    from hearwhy.networks.hub import local_file

    return all(local_file(RECOGNISER, name) for name in RECOGNISER_FILES)


@router.post("/recogniser")
def download_recogniser(clinic: Here) -> dict[str, str]:
    _download(clinic, (TEXT_EMBEDDER,), (*ENCODER_FILES, "tokenizer.json"))  # it tells the kinds of error
    return _download(clinic, (RECOGNISER, ALIGNER), RECOGNISER_FILES)


@router.post("/encoder")
def download_encoder(clinic: Here) -> dict[str, str]:
    return _download(clinic, (VOICE_ENCODER,), ENCODER_FILES)


def _download(clinic: Clinic, checkpoints: Sequence[str], files: Sequence[str]) -> dict[str, str]:
    from hearwhy.networks.hub import required_file

    for checkpoint in checkpoints:
        for name in files:
            required_file(checkpoint, name)
    clinic.worker.restart()
    return {}
