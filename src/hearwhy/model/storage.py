"""A model as a folder: `card.json` and `weights.safetensors`."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from hearwhy.core.errors import InputError
from hearwhy.model.card import FORMAT, Card
from hearwhy.model.familiarity import Familiarity
from hearwhy.model.model import Model
from hearwhy.networks.pooled import PooledEncoder

CARD = "card.json"
WEIGHTS = "weights.safetensors"
FAMILIARITY = "familiarity."


def save_model(model: Model, folder: Path) -> Card:
    """Returns the card as saved, which names the weights by their hash."""
    tensors = {name: tensor.cpu().contiguous() for name, tensor in model.network.state_dict().items()}
    for name, array in asdict(model.familiarity).items():
        tensors[FAMILIARITY + name] = torch.from_numpy(np.ascontiguousarray(array))
    weights = save(tensors)
    card = model.card.model_copy(update={"weights_sha256": hashlib.sha256(weights).hexdigest()})
    folder.mkdir(parents=True)
    (folder / WEIGHTS).write_bytes(weights)
    (folder / CARD).write_text(card.model_dump_json(indent=2), encoding="utf-8")
    return card


def model_folder(path: Path) -> Path:
    """`path` may be the model's folder or its study's."""
    for folder in (path, path / "model"):
        if (folder / CARD).is_file():
            return folder
    several = sorted(str(card.parent) for card in path.glob(f"*/model/{CARD}"))
    cure = f"Name one of: {', '.join(several)}." if several else "Name the model/ folder that `hearwhy study` wrote."
    raise InputError(f"{path} is not a hearwhy model. {cure}")


def load_model(path: Path, device: torch.device) -> Model:
    folder = model_folder(path)
    try:
        stored = json.loads((folder / CARD).read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{folder} was saved by a later hearwhy (format {stored['format']}). Upgrade hearwhy.")
        card, weights = Card.model_validate(stored), (folder / WEIGHTS).read_bytes()
        if hashlib.sha256(weights).hexdigest() != card.weights_sha256:
            raise ValueError(f"{WEIGHTS} is not the file that {CARD} describes")
        tensors = load(weights)
        names = [name for name in tensors if name.startswith(FAMILIARITY)]
        familiarity = Familiarity(**{name.removeprefix(FAMILIARITY): tensors.pop(name).numpy() for name in names})
        network = PooledEncoder(card.network)
        network.load_state_dict(tensors)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"The model in {folder} is damaged ({cause}). Copy it again, or rerun its study.") from None
    return Model(card, network.to(device).eval().requires_grad_(False), familiarity)
