"""What models say of edited sounds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hearwhy.core.audio import Array, Audio
from hearwhy.core.recording import Recording, Utterance
from hearwhy.model.batching import embed, spread_for
from hearwhy.model.model import Decisions, Model
from hearwhy.model.peers import People
from hearwhy.parallel.pacing import parts
from hearwhy.parallel.resources import resources

SUREST = 1e-12


@dataclass(frozen=True)
class Contrast:
    """One score for a model's outputs: the log odds of the `high` classes against the `low` ones, or its number."""

    high: tuple[int, ...] = ()
    low: tuple[int, ...] = ()

    def score(self, outputs: Array) -> Array:
        if not self.high:
            return outputs[:, 0]
        high = outputs[:, self.high].sum(axis=1)
        low = outputs[:, self.low].sum(axis=1) if self.low else 1 - high
        return np.asarray(np.log(high.clip(min=SUREST)) - np.log(low.clip(min=SUREST)))


def hears_sound(model: Model) -> bool:
    """A model of measures alone is explained by their Shapley values."""
    return model.card.front_end.view is not None


def decide_edited(models: Sequence[Model], sounds: Sequence[Audio], recording: Recording) -> list[Decisions]:
    """Each model on each sound. Heads over one frozen encoder share its work."""
    # A TextGrid's marks do not fit an edited sound.
    columns = {name: cell for name, cell in recording.columns.items() if name != "textgrid"}
    utterances = [Utterance(each, replace(recording, source=each, columns=columns)) for each in sounds]
    if len(models) == 1 or not share_encoder(models):
        return [model.predict(utterances) for model in models]
    deepest = max(models, key=lambda model: model.network.head.in_features)
    embeddings = np.array(list(embed(deepest.network, deepest.windows(utterances))))
    people = People.of([recording] * len(sounds))
    return [model.decide(embeddings[:, : model.network.head.in_features], people) for model in models]


def decide_spread(model: Model, sounds: Sequence[Audio], recording: Recording) -> Decisions:
    """With a share of the sounds for each core."""
    shares = parts(sounds, math.ceil(len(sounds) / resources().jobs))
    said = spread_for(model.network)(partial(decide_edited, [model], recording=recording), shares)
    return Decisions.join([decisions for (decisions,) in said])


def share_encoder(models: Sequence[Model]) -> bool:
    """For the folds of one study. With one encoder, a model of fewer layers reads the start of a deeper embedding."""
    networks = [model.network for model in models]
    are_alike = len({network.pretrained for network in networks}) == 1
    return networks[0].pools_layers and (are_alike or len(networks[0].pretrained) == 1)
