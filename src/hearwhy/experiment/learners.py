"""From a pipeline and a corpus to what fits its models. All that does not depend on the fold is computed here, once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.data.prepare import Clip
from hearwhy.experiment.dataset import AT_ONCE, Dataset
from hearwhy.experiment.pipelines import Pipeline
from hearwhy.model.batching import embed
from hearwhy.model.cache import content_key
from hearwhy.model.features import FeatureStore, Window
from hearwhy.model.model import Model
from hearwhy.networks.pooled import PooledConfig
from hearwhy.networks.pooled.network import PooledEncoder
from hearwhy.parallel.pacing import parts
from hearwhy.results.progress_bar import tracked, tracked_epochs
from hearwhy.training.augmentations import VIEW_AUGMENTATIONS, vary
from hearwhy.training.augmented_examples import plan_augmented
from hearwhy.training.label_task import Vary
from hearwhy.training.learner import Learner
from hearwhy.training.network_learner import NetworkLearner
from hearwhy.training.nuisance import plan_pairs
from hearwhy.training.probes.layer_store import LayerStore, first_depth
from hearwhy.training.probes.linear_probe import LinearProbe
from hearwhy.training.probes.measure_probe import MeasureProbe


def learner_for(pipeline: Pipeline, outcome: Outcome, clips: Sequence[Clip], seed: int) -> Learner:
    network = pipeline.network
    front_end = pipeline.front_end
    if pipeline.features:
        return MeasureProbe(network, front_end, outcome, Dataset(front_end, clips).features(pipeline.features), ())
    # With its measures still there, a faded recording has not lost its evidence.
    dataset, each_epoch = dataset_for(pipeline, clips, fade=not front_end.measures)
    augmented = dataset.augmented
    if network.pools_layers:
        return _linear_probe(pipeline, outcome, dataset)
    measures = dataset.measures(pipeline.rater) if front_end.measures else None
    if network.fits_head_only and measures is not None:
        return MeasureProbe(network, front_end, outcome, measures, augmented)
    windows, varied = training_windows(pipeline, dataset, each_epoch, measures)
    return NetworkLearner(
        network=network,
        front_end=front_end,
        outcome=outcome,
        settings=pipeline.recipe.training,
        windows=windows,
        keys=dataset.keys,
        augmented=augmented,
        vary=varied,
        about=content_key(front_end, each_epoch, network.frozen.state_dict(), measures),
        seed=seed,
        track=tracked_epochs,
    )


def _linear_probe(pipeline: Pipeline, outcome: Outcome, dataset: Dataset) -> LinearProbe:
    pooled = cast(PooledEncoder, pipeline.network)
    keys = [clip.key for clip in dataset.clips]
    seconds = [clip.quality.speech_s for clip in dataset.clips]
    wanted = pipeline.recipe.augmentation.pairs_for(len(keys))
    pairs, paired = plan_pairs(keys, seconds, wanted, first_row=len(dataset.keys))
    least = [each.least_layers for each in cast(PooledConfig, pipeline.recipe.network).encoders]
    embed_all = replace(dataset, augmented=[*dataset.augmented, *paired]).embeddings
    store = LayerStore(pooled, embed_all, first_depth(pooled, least, len(dataset.clips)))
    return LinearProbe(pooled, pipeline.front_end, outcome, store, len(keys), dataset.augmented, pairs, least)


def dataset_for(pipeline: Pipeline, clips: Sequence[Clip], *, fade: bool) -> tuple[Dataset, list[str]]:
    """The clips with their copies, and the changes that a network which reads plain views gets anew in every epoch."""
    network = pipeline.network
    augmentation = pipeline.recipe.augmentation
    reads_views = not network.frozen and not network.fits_head_only
    each_epoch = [name for name in augmentation.changes if name in VIEW_AUGMENTATIONS and reads_views]
    augmented = plan_augmented(
        [clip.key for clip in clips],
        augmentations=[name for name in augmentation.changes if name not in each_epoch],
        per_recording=augmentation.copies,
        noises=pipeline.noises,
        fade=fade,
    )
    return Dataset(pipeline.front_end, clips, augmented), each_epoch


def training_windows(
    pipeline: Pipeline, dataset: Dataset, each_epoch: Sequence[str], measures: Array | None = None
) -> tuple[list[list[Window]], Vary]:
    keys = dataset.keys
    front_end = pipeline.front_end
    sample = next(front_end.windows(dataset.clips[0].speech(), None if measures is None else measures[0]))
    view = next(iter(sample))
    added = FeatureStore(pipeline.network, front_end).add(keys, dataset.windows(range(len(keys)), measures))
    varied = partial(vary, view=view, absent=sample[view].absent, augmentations=each_epoch)
    return list(tracked(added, "Computing features", len(keys))), varied


def embeddings_of(model: Model, clips: Sequence[Clip]) -> Array:
    """Of recordings outside the study's own corpus."""
    if model.network.pools_layers:
        return Dataset(model.card.front_end, clips).embeddings(cast(PooledEncoder, model.network))
    found: list[Array] = []
    for part in parts(clips, AT_ONCE):
        found += embed(model.network, model.windows(clip.utterance() for clip in part))
    return np.array(found)
