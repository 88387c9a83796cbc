"""A trained model, and what it decides."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from hearwhy.core.audio import Array, Audio
from hearwhy.model.batching import embed
from hearwhy.model.card import Card
from hearwhy.model.familiarity import Familiarity
from hearwhy.networks.base import Network


@dataclass(frozen=True, eq=False)
class Decisions:
    """A row for each recording.

    For classes, `scores` are probabilities and `plausible` marks the prediction set. For a number, `scores` has one
    column and `plausible` holds the low and the high end of its interval.
    """

    scores: Array
    plausible: Array
    unfamiliar: Array

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.scores[rows], self.plausible[rows], self.unfamiliar[rows])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @property
    def is_number(self) -> bool:
        return bool(self.scores.shape[1] == 1)

    @property
    def predicted(self) -> Array:
        return self.scores[:, 0] if self.is_number else self.scores.argmax(axis=1)

    @property
    def uncertain(self) -> Array:
        return np.zeros(len(self.scores), dtype=bool) if self.is_number else self.plausible.sum(axis=1) > 1


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    network: Network
    familiarity: Familiarity

    def embed(self, speeches: Iterable[Audio]) -> Iterator[Array]:
        return embed(self.network, map(self.card.front_end.windows, speeches))

    def hear(self, speeches: Iterable[Audio]) -> Decisions:
        return self.decide(np.array(list(self.embed(speeches))).reshape(-1, self.network.head.in_features))

    def decide(self, embeddings: Array) -> Decisions:
        weight, bias = (each.detach().cpu().numpy().astype(np.float64) for each in self.network.head.parameters())
        outputs, limits = embeddings @ weight.T + bias, self.card.limits
        unfamiliar = self.familiarity.distance(embeddings) > limits.unfamiliar_above
        if limits.margin is not None:
            return Decisions(outputs, outputs + np.array([-limits.margin, limits.margin]), unfamiliar)
        probabilities = softmax(outputs)
        best = probabilities == probabilities.max(axis=1, keepdims=True)
        return Decisions(probabilities, best | (probabilities >= np.array(limits.plausible_from)), unfamiliar)


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
