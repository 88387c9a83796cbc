"""Models that hearwhy did not train: Hugging Face audio classifiers, and any torch module."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
import torch
from torch import nn

from hearwhy.core.errors import InputError
from hearwhy.core.outcome import Outcome
from hearwhy.core.stft import HOP, RATE
from hearwhy.core.view import ViewName
from hearwhy.model.card import Card, Limits
from hearwhy.model.familiarity import Familiarity
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.networks.base import Network, seeded
from hearwhy.networks.checkpoints import preprocessing, reading, unsupported
from hearwhy.networks.external import ExternalNetwork, load_waveform_classifier
from hearwhy.networks.hub import Unavailable
from hearwhy.networks.parts import wav2vec
from hearwhy.networks.patches.checkpoints import AST, load_ast_classifier

LONGEST_S = 30.0


def load_external(checkpoint: str, device: torch.device) -> Model:
    try:
        with reading(checkpoint, (AST, "whisper", *wav2vec.MODEL_TYPES)) as config, seeded(0):
            return _classifier(checkpoint, config, device)
    except Unavailable as error:
        ours = f"If you meant a model of `hearwhy study`, {checkpoint} is not a hearwhy model: name its model/ folder."
        raise Unavailable(error.cause, f"{error.cure} {ours}") from None


def _classifier(checkpoint: str, config: dict[str, Any], device: torch.device) -> Model:
    architectures = config.get("architectures") or ()
    train_one = "Give it to `hearwhy study --encoder` to train one."
    if not any(name.endswith(("AudioClassification", "SequenceClassification")) for name in architectures):
        raise InputError(f"'{checkpoint}' has no classifier. {train_one}")
    config.setdefault("id2label", {"0": "LABEL_0", "1": "LABEL_1"})  # transformers leaves its default out
    classes = [config["id2label"][str(index)] for index in range(len(config["id2label"]))]
    problem = config.get("problem_type")
    if problem == "regression" or (problem is None and len(classes) == 1):
        raise InputError(f"'{checkpoint}' has a regression head, and no classifier. {train_one}")
    rate = preprocessing(checkpoint).get("sampling_rate", RATE)
    if rate != RATE:
        raise unsupported(checkpoint, f"it takes sound at {rate} Hz, and not at {RATE}")
    network: Network
    if config["model_type"] == AST:
        network = load_ast_classifier(checkpoint, config).requires_grad_(False)
        method = "gradient-rollout"
    else:
        network = load_waveform_classifier(checkpoint, config)
        method = "integrated-gradients"
    window_s = network.padded_frames * HOP / RATE or LONGEST_S
    model = _model(network.to(device), classes, window_s, method)
    if problem != "multi_label_classification":
        return model
    card = model.card.model_copy(update={"multi_label": True, "cautions": (*model.card.cautions, "multi-label")})
    return replace(model, card=card)


def wrap(module: nn.Module, classes: Sequence[str], *, window_s: float = LONGEST_S) -> Model:
    """Make a torch module of your own a model for `predict` and `explain`.

    Args:
        module: It takes 16 kHz waveforms shaped (batch, samples) to logits shaped (batch, classes). It is put in eval
            mode.
        classes: The names of its outputs.
        window_s: A longer recording is scored in windows of so many seconds.

    Returns:
        The model.

    Example:
        >>> model = hearwhy.wrap(module, ["healthy", "pathological"])
        >>> hearwhy.explain(model, "new.wav", "why")
    """
    device = next(module.parameters(), torch.zeros(0)).device

    def score(sound: torch.Tensor) -> torch.Tensor:
        logits = module(sound)
        if not isinstance(logits, torch.Tensor) or logits.shape != (len(sound), len(classes)):
            raise InputError(
                f"The module must give a tensor of logits shaped (batch, {len(classes)}), one for each class."
            )
        return logits

    with seeded(0):
        return _model(ExternalNetwork(module, score, len(classes)).to(device), list(map(str, classes)), window_s)


def _model(network: Network, classes: Sequence[str], window_s: float, method: str = "integrated-gradients") -> Model:
    if len(set(classes)) < max(2, len(classes)):
        raise InputError("The model needs at least two classes, each with a name of its own.")
    front_end = FrontEnd(
        view=cast(ViewName, network.explained_view),
        window_s=min(max(window_s, 1.0), LONGEST_S),
        top_hz=RATE / 2,
        phase=True,
        as_is=True,
    )
    return uncalibrated(network, classes, front_end, method)


def uncalibrated(
    network: Network, classes: Sequence[str], front_end: FrontEnd, method: str = "integrated-gradients"
) -> Model:
    """A model with no training set to judge its doubt by."""
    size = network.head.in_features
    card = Card(
        outcome=Outcome("label", "classes", tuple(classes)),
        front_end=front_end,
        network=network.spec,
        limits=Limits(plausible_from=(math.inf,) * len(classes), unfamiliar_above=math.inf),
        method=method,
        cautions=("foreign",),
    )
    return Model(card, network.eval(), Familiarity(np.zeros(size), np.ones(size), np.zeros((0, size))))
