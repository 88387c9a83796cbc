"""From a recipe to what a study fits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from hearwhy.attribution.methods import find_method
from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.core.view import Views
from hearwhy.findings.screening import Clip
from hearwhy.model.cache import cached_embeddings
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Decisions, Model
from hearwhy.networks.checkpoints import load_encoder
from hearwhy.networks.pooled import PooledEncoder, PooledSpec
from hearwhy.training.copies import Copy, plan_copies
from hearwhy.training.layer_store import LayerStore
from hearwhy.training.linear_probe import LinearProbe
from hearwhy.workflows.progress import tracked
from hearwhy.workflows.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A recipe whose encoders are loaded, and whose head is yet to be fitted."""

    name: str
    recipe: Recipe
    outcome: Outcome
    network: PooledEncoder
    front_end: FrontEnd

    def learner(self, clips: Sequence[Clip]) -> LinearProbe:
        changes = self.recipe.augmentation
        copies = plan_copies([clip.key for clip in clips], changes=changes.changes, per_recording=changes.copies)
        store = LayerStore(self.network, lambda network: self._embeddings(network, clips, copies))
        return LinearProbe(self.network, self.front_end, self.outcome, store, copies)

    def decide(self, model: Model, clips: Sequence[Clip]) -> Decisions:
        assert isinstance(model.network, PooledEncoder)
        return model.decide(self._embeddings(model.network, clips))

    def _embeddings(self, network: PooledEncoder, clips: Sequence[Clip], copies: Sequence[Copy] = ()) -> Array:
        def windows(index: int) -> Iterable[Views]:
            if index < len(clips):
                return self.front_end.windows(clips[index].speech())
            copy = copies[index - len(clips)]
            return copy.windows(clips[copy.source].speech(), self.front_end)

        keys = [*(clip.key for clip in clips), *(copy.key for copy in copies)]
        found = tracked(cached_embeddings(network, self.front_end, keys, windows), "Running the encoder", len(keys))
        return np.fromiter(found, np.dtype((np.float32, network.head.in_features)))


def load_pipeline(name: str, recipe: Recipe, outcome: Outcome, device: torch.device) -> Pipeline:
    specs, encoders = zip(
        *(load_encoder(each.checkpoint, each.layers) for each in recipe.network.encoders), strict=True
    )
    spec = PooledSpec(encoders=specs, pooling=recipe.network.pooling, outputs=len(outcome.classes) or 1)
    network = PooledEncoder(spec, encoders).to(device).eval().requires_grad_(False)
    find_method(recipe.method, network)
    front_end = FrontEnd(**dict(recipe.front_end), phase=network.needs_phase)
    return Pipeline(name, recipe, outcome, network, front_end)
