"""From a pipeline and a corpus to what fits its models. All that does not depend on the fold is computed here, once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Utterance
from hearwhy.core.view import Views
from hearwhy.findings.screening import Clip
from hearwhy.model.batching import embed
from hearwhy.model.cache import ArrayCache, cache_folder, content_key
from hearwhy.model.features import FeatureStore
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Decisions, Model
from hearwhy.networks.measured import Additive
from hearwhy.networks.pooled import PooledEncoder
from hearwhy.training.copies import Copy, plan_copies
from hearwhy.training.layer_store import LayerStore
from hearwhy.training.learner import Learner
from hearwhy.training.linear_probe import LinearProbe
from hearwhy.training.measure_probe import MeasureProbe
from hearwhy.training.network_learner import NetworkLearner
from hearwhy.workflows.pipelines import Pipeline
from hearwhy.workflows.progress import tracked, tracked_epochs


def learner_for(pipeline: Pipeline, outcome: Outcome, clips: Sequence[Clip], seed: int) -> Learner:
    network, front_end, recipe = pipeline.network, pipeline.front_end, pipeline.recipe
    measures = _measures(pipeline, clips) if front_end.measures else None
    if isinstance(network, Additive):
        assert measures is not None
        return MeasureProbe(network, front_end, outcome, measures)
    changes = recipe.augmentation
    # With its measures still there, a faded recording has not lost its evidence.
    copies = plan_copies(
        [c.key for c in clips], changes=changes.changes, per_recording=changes.copies, fade=measures is None
    )
    if isinstance(network, PooledEncoder):
        store = LayerStore(network, partial(_embeddings, front_end=front_end, clips=clips, copies=copies))
        return LinearProbe(network, front_end, outcome, store, copies)
    features, keys = FeatureStore(network, front_end), _keys(clips, copies)
    added = (features.add(key, _windows(index, front_end, clips, copies, measures)) for index, key in enumerate(keys))
    return NetworkLearner(
        network=network,
        front_end=front_end,
        outcome=outcome,
        settings=recipe.training,
        windows=list(tracked(added, "Computing features", len(keys))),
        keys=keys,
        copies=copies,
        vary=lambda example, _: example,
        about=content_key(front_end, recipe.augmentation, network.frozen.state_dict(), measures),
        seed=seed,
        track=tracked_epochs,
    )


def decide(model: Model, clips: Sequence[Clip]) -> Decisions:
    """On recordings outside the study's own corpus."""
    if isinstance(model.network, PooledEncoder):
        return model.decide(_embeddings(model.network, model.card.front_end, clips))
    return model.hear(clip.utterance() for clip in clips)


def _keys(clips: Sequence[Clip], copies: Sequence[Copy]) -> list[str]:
    return [*(clip.key for clip in clips), *(copy.key for copy in copies)]


def _windows(
    index: int, front_end: FrontEnd, clips: Sequence[Clip], copies: Sequence[Copy], measures: Array | None = None
) -> Iterable[Views]:
    """A copy keeps its source's measures: they are the clinical facts, which added noise would only spoil."""
    copy = copies[index - len(clips)] if index >= len(clips) else None
    source = copy.source if copy else index
    view = partial(front_end.windows, measures=None if measures is None else measures[source])
    return copy.windows(clips[source].speech(), view) if copy else view(clips[source].speech())


def _embeddings(
    network: PooledEncoder, front_end: FrontEnd, clips: Sequence[Clip], copies: Sequence[Copy] = ()
) -> Array:
    configs, keys = [(each.config, each.depth) for each in network.spec.encoders], _keys(clips, copies)
    key = content_key(front_end, network.spec.pooling, configs, network.encoders.state_dict())
    found = ArrayCache(cache_folder("embeddings") / key).each(
        keys, lambda missing: embed(network, (_windows(index, front_end, clips, copies) for index in missing))
    )
    return np.fromiter(
        tracked(found, "Running the encoder", len(keys)), np.dtype((np.float32, network.head.in_features))
    )


def _measures(pipeline: Pipeline, clips: Sequence[Clip]) -> Array:
    from hearwhy.model.measuring import measured_from

    front_end = pipeline.front_end

    def batches(indices: Sequence[int]) -> Iterator[list[Utterance]]:
        for start in range(0, len(indices), 1024):
            heard = [clips[index].utterance() for index in indices[start : start + 1024]]
            yield pipeline.rater.rated(heard) if pipeline.rater else heard

    keys = [
        content_key(clip.key, round(clip.start, 3), measured_from(clip.recording, front_end.task)) for clip in clips
    ]
    rater = pipeline.rater and pipeline.rater.card.weights_sha256
    found = ArrayCache(cache_folder("measures") / content_key(front_end.measures, rater)).each(
        keys, lambda missing: (vector for batch in batches(missing) for vector in front_end.measure(batch))
    )
    return np.array(list(tracked(found, "Measuring", len(keys))))
