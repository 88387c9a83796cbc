"""A corpus and its augmented examples as what a network reads: sounds, measures, views or embeddings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import chain, islice

import numpy as np

from hearwhy.core.audio import Array, Audio
from hearwhy.core.recording import Utterance
from hearwhy.core.stft import HOP, RATE
from hearwhy.core.view import Views
from hearwhy.data.prepare import Clip
from hearwhy.model.batching import batch_frames, embed, spread_for
from hearwhy.model.cache import ArrayCache, content_key
from hearwhy.model.cache_space import cache_folder
from hearwhy.model.feature_set import FeatureSet
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.networks.pooled.network import PooledEncoder
from hearwhy.parallel.pacing import parts
from hearwhy.parallel.workers import in_processes
from hearwhy.results.progress_bar import tracked
from hearwhy.training.augmented_examples import AugmentedExample, augmented_sound

AT_ONCE = 1024
CHANGING_S = 0.002
Source = tuple[Audio, AugmentedExample | None]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows are the clips, then the augmented examples."""

    front_end: FrontEnd
    clips: Sequence[Clip]
    augmented: Sequence[AugmentedExample] = ()

    @property
    def keys(self) -> list[str]:
        return [*(clip.key for clip in self.clips), *(example.key for example in self.augmented)]

    def sounds(self, rows: Sequence[int]) -> Iterator[Audio]:
        """For rows in which the clips come before the augmented examples."""
        yield from (self.clips[row].speech() for row in rows if row < len(self.clips))
        augmented = filter(None, map(self._augmented_at, rows))
        while examples := list(islice(augmented, AT_ONCE)):
            block = [(example, self.clips[example.source].speech()) for example in examples]
            work_s = CHANGING_S * sum(len(example.augmentations) for example in examples)
            yield from in_processes(augmented_sound, block, work_s=work_s)

    def windows(self, rows: Sequence[int], measures: Array | None = None) -> Iterator[Iterable[Views]]:
        for row, sound in zip(rows, self.sounds(rows), strict=True):
            yield _windows(self.front_end, sound, self._augmented_at(row), None if measures is None else measures[row])

    def embeddings(self, network: PooledEncoder) -> Array:
        configs = [(each.config, each.depth) for each in network.spec.encoders]
        keys = self.keys
        key = content_key(self.front_end, network.spec.pooling, configs, network.encoders.state_dict())

        spread = spread_for(network)
        rows = self._by_length()

        def compute(places: Sequence[int]) -> Iterator[Array]:
            wanted = [rows[at] for at in places]
            sources = zip(self.sounds(wanted), map(self._augmented_at, wanted), strict=True)
            blocks = _blocks(sources, batch_frames(network.device) / 2 * HOP / RATE)  # each thread holds one
            return chain.from_iterable(spread(partial(_embedded, network, self.front_end), blocks))

        found = ArrayCache(cache_folder("embeddings") / key).each([keys[row] for row in rows], compute)
        table = np.empty((len(keys), network.head.in_features), dtype=np.float32)
        for row, values in zip(rows, tracked(found, "Running the encoder", len(keys)), strict=True):
            table[row] = values
        return table

    def measures(self, rater: Model | None) -> Array:
        from hearwhy.model.measuring import measured_from

        def measure(rows: Sequence[int]) -> Iterator[Array]:
            heard = map(self._utterance, rows, self.sounds(rows), strict=False)
            while block := list(islice(heard, AT_ONCE)):
                yield from self.front_end.measure(rater.rated(block) if rater else block)

        sources = [*self.clips, *(self.clips[example.source] for example in self.augmented)]
        keys = [
            content_key(key, round(clip.start, 3), measured_from(clip.recording, self.front_end.task))
            for key, clip in zip(self.keys, sources, strict=True)
        ]
        rater_key = rater.card.weights_sha256 if rater else None
        cache = ArrayCache(
            cache_folder("measures") / content_key(self.front_end.measures, self.front_end.method, rater_key)
        )
        return np.array(list(tracked(cache.each(keys, measure), "Measuring", len(keys))))

    def features(self, features: FeatureSet) -> Array:
        """Of the clips alone."""
        if features.source == "table":
            return np.array([clip.recording.features for clip in self.clips], dtype=np.float32)

        def extract(rows: Sequence[int]) -> Iterator[Array]:
            for block in parts(rows, AT_ONCE):
                yield from features.of([self.clips[row].utterance() for row in block])

        cache = ArrayCache(cache_folder("measures") / content_key(features, version("opensmile")))
        keys = [clip.key for clip in self.clips]
        return np.array(list(tracked(cache.each(keys, extract), "Extracting features", len(keys))))

    def _by_length(self) -> list[int]:
        """The clips' rows, then the augmented examples', so that what is batched together needs little padding."""
        seconds = [clip.quality.speech_s for clip in self.clips]
        copied = np.argsort([-seconds[example.source] for example in self.augmented], kind="stable") + len(seconds)
        return [*np.argsort(np.negative(seconds), kind="stable").tolist(), *copied.tolist()]

    def _augmented_at(self, row: int) -> AugmentedExample | None:
        return self.augmented[row - len(self.clips)] if row >= len(self.clips) else None

    def _utterance(self, row: int, sound: Audio) -> Utterance:
        example = self._augmented_at(row)
        clip = self.clips[example.source if example else row]
        if example and "time-stretch" in example.augmentations:  # its source's times no longer fit it
            columns = {name: cell for name, cell in clip.recording.columns.items() if name != "textgrid"}
            return Utterance(sound, replace(clip.recording, source=sound, columns=columns))
        return Utterance(sound, clip.recording, clip.excluded)


def _windows(
    front_end: FrontEnd, sound: Audio, example: AugmentedExample | None, measures: Array | None = None
) -> Iterable[Views]:
    view = partial(front_end.windows, measures=measures)
    return example.windows(sound, view) if example else view(sound)


def _blocks(sources: Iterable[Source], most_s: float) -> Iterator[list[Source]]:
    block: list[Source] = []
    seconds = 0.0
    for source in sources:
        if block and seconds + source[0].duration > most_s:
            yield block
            block = []
            seconds = 0.0
        block.append(source)
        seconds += source[0].duration
    if block:
        yield block


def _embedded(network: PooledEncoder, front_end: FrontEnd, block: Sequence[Source]) -> list[Array]:
    return list(embed(network, (_windows(front_end, *source) for source in block)))
