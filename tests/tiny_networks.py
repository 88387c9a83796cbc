"""Every registered network as its built-in recipes configure it, over tiny random checkpoints, with a set to learn."""

from dataclasses import dataclass

import numpy as np
import torch
import transformers
from support import phrase

import hearwhy
from hearwhy.core.outcome import Outcome
from hearwhy.model.features import FeatureStore
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.peers import People
from hearwhy.networks.base import Network, seeded
from hearwhy.recipe.loading import load_recipe
from hearwhy.training.label_task import LabelledExample, LabelTask
from hearwhy.training.learner import Part

TWO = Outcome("label", "classes", ("a", "b"), "b")
TRUTH = np.arange(8) % 2
MEASURES = ("cpps_db", "sex")
SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
# By a word in the name of the real checkpoint.
STAND_INS = {
    "whisper": transformers.WhisperConfig(
        d_model=24, encoder_layers=2, encoder_ffn_dim=32, decoder_layers=1, decoder_ffn_dim=8, init_std=0.1
    ),
    "wav2vec2": transformers.Wav2Vec2Config(**SMALL, conv_dim=[8] * 7),
    "resnet": transformers.ResNetConfig(depths=[1, 1], hidden_sizes=[8, 16], embedding_size=8),
    "vit": transformers.ViTConfig(**SMALL, image_size=64, initializer_range=0.1),
    "ast": transformers.ASTConfig(**SMALL, initializer_range=0.1),
}


def _distinct_configs():
    """One recipe's network for each kind and each set of parts that it may have."""
    found = {}
    for name in hearwhy.recipes():
        config = load_recipe(name)[1].network
        parts = tuple(key for key, value in config if value is not None)
        found.setdefault((config.kind, parts, config.tunes_blocks), (name, config))
    return dict(found.values())


CONFIGS = _distinct_configs()


def with_stand_ins(table, folder):
    """A config's values, with a tiny checkpoint under `folder` in the place of each real one."""
    if isinstance(table, tuple):
        return [with_stand_ins(each, folder) for each in table]
    if not isinstance(table, dict):
        return table
    table = {key: with_stand_ins(value, folder) for key, value in table.items()}
    if "checkpoint" in table:
        family = next(word for word in STAND_INS if word in table["checkpoint"])
        if not (folder / family).exists():
            with seeded(0):
                transformers.AutoModel.from_config(STAND_INS[family]).save_pretrained(folder / family)
        table["checkpoint"] = str(folder / family)
    return table


@dataclass
class TinySet:
    """Eight short recordings of unlike lengths, of which every second is hoarse, and a network that is new to them."""

    network: Network
    front_end: FrontEnd
    views: list

    def windows(self):
        """What training reads of each recording. The network takes its scale from them."""
        windows = list(FeatureStore(self.network, self.front_end).add(map(str, range(8)), self.views))
        self.network.adapt(each[0].example for each in windows)
        return windows

    def label_task(self, settings):
        windows = self.windows()
        examples = [LabelledExample([each], np.eye(2)[label], 1.0) for each, label in zip(windows, TRUTH, strict=True)]
        part = Part(np.arange(8), TRUTH.copy(), np.arange(8), np.ones(8), People.unknown(8))
        return LabelTask("key", TWO, settings, examples, part, windows, torch.device("cpu"), lambda each, _: each)


def tiny_set(config, folder):
    config = config.model_validate(with_stand_ins(config.model_dump(), folder))
    with seeded(0):
        network = config.build(2, MEASURES).eval()
    named = MEASURES if config.reads_measures else ()
    front_end = FrontEnd(view=network.view, phase=network.needs_phase, measures=named)
    views = []
    for number, label in enumerate(TRUTH):
        sound = phrase(number, hoarse=label).crop(0.1, 0.5 + 0.03 * number)
        measures = np.array([number, np.nan if number == 2 and config.reads_measures else label], dtype=np.float32)
        views.append(
            list(front_end.windows(sound, measures if config.reads_measures or config.feature_source else None))
        )
    return TinySet(network, front_end, views)
