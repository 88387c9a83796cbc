"""Fitting a network by gradient descent, with some of the training speakers held out to stop and calibrate it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.model.cache import content_key
from hearwhy.model.features import Window
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.networks.base import Network
from hearwhy.training.augmented_examples import AugmentedExample
from hearwhy.training.folds import validation_rows
from hearwhy.training.label_task import LabelledExample, LabelTask, Vary, class_balanced, embed_windows
from hearwhy.training.learner import Fitted, Part, calibrated, fitted_card, label_scale, targets_of
from hearwhy.training.loop import Track, train
from hearwhy.training.novelty import fit_familiarity
from hearwhy.training.settings import TrainingSettings


@dataclass(eq=False)
class NetworkLearner:
    """`windows` and `keys` have an entry for each recording, then one for each of the `augmented`.

    `network` holds the weights that every fit starts from. `about` names all else that shapes the training data.
    """

    network: Network
    front_end: FrontEnd
    outcome: Outcome
    settings: TrainingSettings
    windows: Sequence[Sequence[Window]]
    keys: Sequence[str]
    augmented: Sequence[AugmentedExample]
    vary: Vary
    about: str
    seed: int
    track: Track = iter
    closed_form: bool = False

    def fit(self, part: Part) -> Fitted:
        held = validation_rows(
            self.outcome, part.truth, part.groups, share=self.settings.validation_share, seed=self.seed
        )
        centre, spread = label_scale(self.outcome, part.truth)
        standard = replace(part, truth=(part.truth - centre) / spread) if self.outcome.is_number else part
        network = self.network.twin()
        task = self._task(standard[~held], standard[held])
        network.adapt(self.windows[row][0].example for row in part.rows[~held])
        are_few = bool(held.sum() < self.settings.trust_held_out_from)
        curves = train(network, task, self.settings, seed=self.seed, track=self.track, keep_last=are_few)

        weight, bias = (each.cpu().numpy().astype(float) for each in network.head.parameters())
        weight = weight.T * spread
        bias = bias * spread + centre
        embeddings = self._embed(network, part.rows)
        familiarity, bound = fit_familiarity(
            embeddings[~held], part.groups[~held], held_out=embeddings[held], floor=0.5
        )
        scores = embeddings[held] @ weight + bias
        matrix, offset, limits, loss = calibrated(
            self.outcome, scores, part[held], bound, trained=part, centred=not are_few
        )
        network.set_head(weight @ matrix, bias @ matrix + offset)
        card = fitted_card(self.outcome, self.front_end, network, limits, part.truth)
        return Fitted(Model(card, network, familiarity), loss, curves)

    def embeddings(self, model: Model, rows: Array) -> Array:
        return self._embed(model.network, rows)

    def _embed(self, network: Network, rows: Array) -> Array:
        return embed_windows(network, [self.windows[row] for row in rows], self.settings.batch)

    def _task(self, taught: Part, validation: Part) -> LabelTask:
        """Augmented examples of other rows, the validation speakers' too, are not touched."""
        is_balanced = self.settings.loss == "class-balanced" and not self.outcome.is_number
        weights = class_balanced(taught) if is_balanced else taught.weights
        targets = targets_of(self.outcome, taught.truth)
        neutral = np.average(targets, axis=0, weights=weights)
        augmented_of = defaultdict(list)
        for at, example in enumerate(self.augmented, start=len(self.windows) - len(self.augmented)):
            augmented_of[example.source].append((at, example.kept))
        examples = []
        used = list(validation.rows)
        for row, target, weight in zip(taught.rows, targets, weights, strict=True):
            used.append(row)
            versions = [self.windows[row]]
            faded = []
            for at, kept in augmented_of[row]:
                used.append(at)
                if kept == 1:
                    versions.append(self.windows[at])
                else:
                    faded.append(LabelledExample([self.windows[at]], neutral + kept * (target - neutral), weight))
            examples.append(LabelledExample(versions, target, weight))
            examples.extend(faded)
        used_keys = [self.keys[at] for at in used]
        key = content_key(self.about, used_keys, targets, weights, validation.truth, validation.weights)
        held_out = [self.windows[row] for row in validation.rows]
        return LabelTask(
            key, self.outcome, self.settings, examples, validation, held_out, self.network.device, self.vary
        )
