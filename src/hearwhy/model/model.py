"""A trained model, and what it decides."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from hearwhy.core.audio import Array
from hearwhy.core.recording import Recording, Utterance
from hearwhy.core.view import Views
from hearwhy.model.batching import embed
from hearwhy.model.card import Card
from hearwhy.model.familiarity import Familiarity
from hearwhy.model.peers import People
from hearwhy.networks.base import Network


@dataclass(frozen=True, eq=False)
class Decisions:
    """A row for each recording.

    For classes, `scores` are probabilities and `plausible` marks the prediction set. For a number, `scores` has one
    column and `plausible` holds the low and the high end of its interval. `peer_scores` are the probabilities among
    people of the same age and sex, and NaN where there are none.
    """

    scores: Array
    plausible: Array
    unfamiliar: Array
    peer_scores: Array

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.scores[rows], self.plausible[rows], self.unfamiliar[rows], self.peer_scores[rows])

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
    def has_peers(self) -> Array:
        return np.asarray(~np.isnan(self.peer_scores[:, 0]))

    @property
    def uncertain(self) -> Array:
        return np.zeros(len(self.scores), dtype=bool) if self.is_number else self.plausible.sum(axis=1) > 1


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    network: Network
    familiarity: Familiarity
    rater: Model | None = None

    def windows(self, utterances: Iterable[Utterance]) -> Iterator[Iterable[Views]]:
        """For each recording, its windows."""
        front_end = self.card.front_end
        if self.card.features:
            given = list(utterances)
            return map(front_end.windows, (each.speech for each in given), self.card.features.of(given), strict=False)
        if not front_end.measures:
            return (front_end.windows(each.speech) for each in utterances)
        heard = self.rater.rated(list(utterances)) if self.rater else list(utterances)
        return map(front_end.windows, (each.speech for each in heard), front_end.measure(heard), strict=False)

    def predict(self, utterances: Iterable[Utterance]) -> Decisions:
        recordings: list[Recording | None] = []

        def noted() -> Iterator[Utterance]:
            for each in utterances:
                recordings.append(each.recording)
                yield each

        embeddings = list(embed(self.network, self.windows(noted())))
        return self.decide(np.array(embeddings).reshape(-1, self.network.head.in_features), People.of(recordings))

    def ratings(self, utterances: Iterable[Utterance]) -> list[float | None]:
        """The expected level on the model's scale, or None for a recording unlike those it knows."""
        decisions = self.predict(utterances)
        levels = decisions.scores @ np.array(self.card.outcome.classes or [1], dtype=float)
        return [
            None if unlike else round(float(level), 4)
            for level, unlike in zip(levels, decisions.unfamiliar, strict=True)
        ]

    def rated(self, utterances: Sequence[Utterance]) -> list[Utterance]:
        """With this model's rating as the `intelligibility` of those that have none."""
        ratings = iter(self.ratings(each for each in utterances if not each.is_rated))
        return [each if each.is_rated else each.with_rating(next(ratings)) for each in utterances]

    def decide(self, embeddings: Array, people: People | None = None) -> Decisions:
        weight, bias = (each.detach().cpu().numpy().astype(np.float64) for each in self.network.head.parameters())
        outputs = embeddings @ weight.T + bias
        limits = self.card.limits
        unfamiliar = self.familiarity.distance(embeddings) > limits.unfamiliar_above
        no_peers = np.full_like(outputs, np.nan)
        if limits.margin is not None:
            estimates = limits.on_scale(outputs)
            return Decisions(estimates, limits.interval(estimates), unfamiliar, no_peers)
        probabilities = expit(outputs) if self.card.multi_label else softmax(outputs, axis=1)
        best = outputs == outputs.max(axis=1, keepdims=True)
        if limits.peers is None:
            return Decisions(probabilities, best | (probabilities >= limits.plausible_from), unfamiliar, no_peers)
        people = people or People.unknown(len(outputs))
        plausible = best | limits.peers.plausible(outputs, people)
        return Decisions(probabilities, plausible, unfamiliar, limits.peers.probabilities(outputs, people))
