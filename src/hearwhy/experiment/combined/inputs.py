"""What a model reads of people: each task's numbers, as the mean over its takes, side by side."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch

from hearwhy.core.audio import Array
from hearwhy.data.prepare import Clip
from hearwhy.experiment.combined.people import CombinedCohort, Takes
from hearwhy.experiment.dataset import Dataset
from hearwhy.experiment.pipelines import Pipeline
from hearwhy.model.cache import content_key
from hearwhy.model.feature_set import FeatureSet
from hearwhy.model.features import Window
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.networks.pooled import PooledConfig
from hearwhy.networks.pooled.network import PooledEncoder
from hearwhy.results.progress_bar import tracked_epochs
from hearwhy.training.learner import Learner
from hearwhy.training.metrics import mean_of_known
from hearwhy.training.network_learner import NetworkLearner
from hearwhy.training.nuisance import Pair, plan_pairs
from hearwhy.training.probes.layer_store import LayerStore, first_depth
from hearwhy.training.probes.linear_probe import LinearProbe
from hearwhy.training.probes.measure_probe import MeasureProbe


class TaskTakes:
    """One task's clips, and whose each one is."""

    def __init__(self, people: Sequence[Takes], task: int) -> None:
        self.clips = [clip for takes in people for clip in takes[task]]
        self.owners = [person for person, takes in enumerate(people) for _ in takes[task]]

    def by_person(self, rows: Array) -> Array:
        """From a row for each clip, and any further ones."""
        own = np.split(rows[: len(self.clips)], np.flatnonzero(np.diff(self.owners)) + 1)
        return np.array([mean_of_known(each.T) for each in own], dtype=np.float32)


def vectors(front_end: FrontEnd, features: FeatureSet | None, rater: Model | None, clips: Sequence[Clip]) -> Array:
    """The features or the measures of each recording."""
    dataset = Dataset(front_end, clips)
    return dataset.features(features) if features else dataset.measures(rater)


def combined_vectors(
    front_end: FrontEnd, features: FeatureSet | None, rater: Model | None, people: Sequence[Takes]
) -> Array:
    return np.hstack([task.by_person(vectors(front_end, features, rater, task.clips)) for task in _tasks(people)])


def combined_embeddings(model: Model, people: Sequence[Takes]) -> Array:
    """What a saved model's head reads of these people."""
    card = model.card
    if not model.network.pools_layers:
        table = combined_vectors(card.front_end, card.features, model.rater, people)
        with torch.no_grad():
            inputs = {"measures": torch.tensor(table[..., None], device=model.network.device)}
            return model.network.embed(inputs).cpu().numpy()
    network = cast(PooledEncoder, model.network)
    blocks = []
    for at, task in enumerate(_tasks(people)):
        rows = Dataset(card.front_end, task.clips).embeddings(network.of_task(at, len(card.tasks)))
        blocks.append(task.by_person(rows))
    return np.hstack(blocks)


def combined_learner(pipeline: Pipeline, cohort: CombinedCohort, seed: int) -> Learner:
    network = pipeline.network
    front_end = pipeline.front_end
    if network.pools_layers:
        return _linear_probe(pipeline, cohort)
    table = combined_vectors(front_end, pipeline.features, pipeline.rater, cohort.takes)
    if network.fits_head_only:
        return MeasureProbe(network, front_end, cohort.outcome, table, ())
    return NetworkLearner(
        network=network,
        front_end=front_end,
        outcome=cohort.outcome,
        settings=pipeline.recipe.training,
        windows=[[Window(1, {"measures": row[:, None]})] for row in table],
        keys=[clip.key for clip in cohort.clips],
        augmented=(),
        vary=lambda example, _: example,
        about=content_key(front_end, table),
        seed=seed,
        track=tracked_epochs,
    )


def _tasks(people: Sequence[Takes]) -> list[TaskTakes]:
    return [TaskTakes(people, task) for task in range(len(people[0]))]


def _linear_probe(pipeline: Pipeline, cohort: CombinedCohort) -> LinearProbe:
    """After the people's rows comes one of zeros, and then what other conditions changed, each in its task's place."""
    tasks = _tasks(cohort.takes)
    wanted = pipeline.recipe.augmentation.pairs // len(tasks)
    plans = []
    for task in tasks:
        seconds = [clip.quality.speech_s for clip in task.clips]
        plans.append(plan_pairs([clip.key for clip in task.clips], seconds, wanted, first_row=len(task.clips)))
    people = len(cohort.takes)
    sources = [task.owners[pair.source] for task, (own, _) in zip(tasks, plans, strict=True) for pair in own]
    pairs = [Pair(source, plain=people, changed=people + 1 + at) for at, source in enumerate(sources)]

    def embed(network: PooledEncoder) -> Array:
        blocks = []
        first_change = people + 1
        for at, (task, (own, examples)) in enumerate(zip(tasks, plans, strict=True)):
            rows = Dataset(pipeline.front_end, task.clips, examples).embeddings(network.of_task(at, len(tasks)))
            block = np.zeros((people + 1 + len(pairs), rows.shape[1]), dtype=np.float32)
            block[:people] = task.by_person(rows)
            for row, pair in enumerate(own, start=first_change):
                block[row] = rows[pair.changed] - rows[pair.plain]
            first_change += len(own)
            blocks.append(block)
        return np.hstack(blocks)

    pooled = cast(PooledEncoder, pipeline.network)
    least = [each.least_layers for each in cast(PooledConfig, pipeline.recipe.network).encoders] * len(tasks)
    store = LayerStore(pooled, embed, first_depth(pooled, least, people))
    return LinearProbe(pooled, pipeline.front_end, cohort.outcome, store, people, (), pairs, least)
