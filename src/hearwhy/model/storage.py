"""A model as a folder: `card.json` and `weights.safetensors`."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from hearwhy.core.errors import InputError, loading_into_memory
from hearwhy.model.built_in import BUILT_IN
from hearwhy.model.card import FORMAT, Card
from hearwhy.model.card_check import check_card
from hearwhy.model.familiarity import Familiarity
from hearwhy.model.model import Model
from hearwhy.networks.base import Network, build_network
from hearwhy.networks.config import StudyKind
from hearwhy.networks.hub import Unavailable
from hearwhy.networks.registry import stored_study

CARD = "card.json"
WEIGHTS = "weights.safetensors"
RATER = "intelligibility"
FAMILIARITY = "familiarity."
USUAL_CURE = f"Name the model/ folder that `hearwhy study` wrote, or one of: {', '.join(BUILT_IN)}."
OTHER_USES: dict[StudyKind, str] = {
    "syllables": "finds syllables, and is for `hearwhy measure --segmenter`",
    "transcripts": "recognises words, and is for `hearwhy transcribe --model`",
}
# What reading a card, or building a network with the sizes in it, may raise.
DAMAGE = (OSError, ValueError, LookupError, TypeError, ArithmeticError, AssertionError, RuntimeError, SafetensorError)


def save_model(model: Model, folder: Path) -> Card:
    tensors = dict(model.network.state_dict())
    if model.card.tasks:  # they share one encoder's weights, which safetensors cannot store
        tensors = {name: tensor.clone() for name, tensor in tensors.items()}
    if not model.card.has_encoder:
        tensors = {name: tensor for name, tensor in tensors.items() if name.startswith("head.")}
    for name, values in asdict(model.familiarity).items():
        tensors[FAMILIARITY + name] = torch.from_numpy(np.ascontiguousarray(values))
    card = save_folder(model.card, tensors, folder)
    if model.rater:
        save_model(model.rater, folder / RATER)
    return card


def load_model(path: Path, device: torch.device) -> Model:
    folder = model_folder(path)
    with open_folder(folder) as (stored, tensors):
        study = stored_study(stored)
        if study != "labels":
            raise InputError(f"The model in {folder} {OTHER_USES[study]}. Name a model that scores whole recordings.")
        card = Card.model_validate(stored)
        names = [name for name in tensors if name.startswith(FAMILIARITY)]
        arrays = {name.removeprefix(FAMILIARITY): tensors.pop(name).numpy() for name in names}
        familiarity = Familiarity(**arrays)
        if card.has_encoder:
            network = build_network(card.network)
            network.load_state_dict(tensors)
        else:
            network = _over_hub_encoders(card.network, tensors, device)
        check_card(card, network)
    rater = load_model(folder / RATER, device) if card.has_rater else None
    return Model(card, network.to(device).eval().requires_grad_(False), familiarity, rater)


def _over_hub_encoders(spec: Any, head: Mapping[str, Tensor], device: torch.device) -> Network:
    from hearwhy.networks.pooled.network import PooledEncoder

    network = PooledEncoder(spec, [_hub_encoder(each.name, each.depth, device) for each in spec.encoders])
    network.head.load_state_dict({name.removeprefix("head."): tensor for name, tensor in head.items()})
    return network


@cache
def _hub_encoder(checkpoint: str, depth: int, device: torch.device) -> Any:
    """The built-in models share one."""
    from hearwhy.networks.parts.encoders import load_encoder

    try:
        return load_encoder(checkpoint, depth)[1].to(device)
    except Unavailable as error:
        raise Unavailable(error.cause, "A built-in model needs it once, so run this with a connection.") from None


def save_folder[AnyCard: BaseModel](card: AnyCard, tensors: Mapping[str, Tensor], folder: Path) -> AnyCard:
    """Returns the card as saved, which names the weights by their hash."""
    weights = save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})
    card = card.model_copy(update={"weights_sha256": hashlib.sha256(weights).hexdigest()})
    folder.mkdir(parents=True)
    (folder / WEIGHTS).write_bytes(weights)
    (folder / CARD).write_text(card.model_dump_json(indent=2), encoding="utf-8")
    return card


@contextmanager
def open_folder(folder: Path) -> Iterator[tuple[dict[str, Any], dict[str, Tensor]]]:
    """The card and the tensors. What goes wrong in building a model from them is told as damage."""
    try:
        stored = json.loads((folder / CARD).read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{folder} was saved by a later hearwhy (format {stored['format']}). Upgrade hearwhy.")
        with loading_into_memory(f"the model in {folder}"):
            weights = (folder / WEIGHTS).read_bytes()
            if hashlib.sha256(weights).hexdigest() != stored["weights_sha256"]:
                raise ValueError(f"{WEIGHTS} is not the file that {CARD} describes")
            yield stored, load(weights)
    except InputError:
        raise
    except DAMAGE as error:
        cause = _cause(error)
        raise InputError(f"The model in {folder} is damaged ({cause}). Copy it again, or rerun its study.") from None


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return f"`{'.'.join(map(str, fault['loc']))}`: {fault['msg']}"
    return str(error).partition("\n")[0]


def locate_model(source: Any) -> Path:
    """From a study or a path: a model of ours or its built-in name, or the folder or hub name of one from elsewhere."""
    path = Path(getattr(source, "model", source))
    if path.as_posix() in BUILT_IN and not (path / CARD).is_file() and not (path / "model" / CARD).is_file():
        return BUILT_IN[path.as_posix()]
    # A hub name is `owner/name`, and is no path here.
    has_hub_form = re.fullmatch(r"\w[\w.-]*/[\w.-]+", path.as_posix())
    is_hub_name = has_hub_form and not path.parent.exists() and path.name != "model"
    if is_hub_name or (path / "config.json").is_file():
        return path
    return model_folder(path)


def files_stamp(folder: Path) -> object:
    """Equal for as long as the model's files are unchanged."""
    stamps = [each.stat() for each in sorted(folder.glob("*")) if each.suffix in (".json", ".safetensors")]
    return tuple((each.st_ino, each.st_mtime_ns, each.st_size) for each in stamps)


def model_folder(path: Path) -> Path:
    """`path` may be the model's folder or its study's."""
    for folder in (path, path / "model"):
        if (folder / CARD).is_file():
            return folder
    several = sorted(str(card.parent) for card in path.glob(f"*/model/{CARD}"))
    cure = f"Name one of: {', '.join(several)}." if several else USUAL_CURE
    raise InputError(f"{path} is not a hearwhy model. {cure}")
