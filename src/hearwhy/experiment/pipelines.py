"""From a recipe to its network and front end, with any pretrained parts loaded."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import torch

from hearwhy.attribution.methods import require_method
from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Corpus
from hearwhy.core.tasks import TASKS
from hearwhy.data.folders import audio_files
from hearwhy.measures.catalogue import MEASURES, METHOD
from hearwhy.measures.egemaps import egemaps_names
from hearwhy.model.card import Card
from hearwhy.model.feature_set import FeatureSet
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.model import Model
from hearwhy.networks.base import Network, seeded
from hearwhy.networks.config import NetworkConfig
from hearwhy.networks.pooled.network import PooledEncoder
from hearwhy.recipe.schema import AugmentationSection, Recipe
from hearwhy.training.augmentations import REAL_NOISE
from hearwhy.training.augmented_examples import read_noise


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A recipe that is ready to be fitted. `rater` gives the intelligibility of recordings that have no rating.

    `start` is the card of the model whose weights it starts from. With `tasks`, its network reads those side by side.
    """

    name: str
    recipe: Recipe
    network: Network
    front_end: FrontEnd
    rater: Model | None = None
    noises: Sequence[Path] = ()
    start: Card | None = None
    features: FeatureSet | None = None
    tasks: tuple[str, ...] = ()

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the measures or the features that it reads of a recording."""
        return self.features.names if self.features else self.front_end.measures


def load_pipeline(
    name: str,
    recipe: Recipe,
    corpus: Corpus,
    outcome: Outcome,
    device: torch.device,
    *,
    seed: int = 0,
    task: str | None = None,
    rater: Model | None = None,
    table_features: tuple[str, ...] = (),
    tasks: tuple[str, ...] = (),
) -> Pipeline:
    measures: tuple[str, ...] = ()
    front_end = FrontEnd(**dict(recipe.front_end))
    if recipe.network.reads_measures:
        task = task or _usual_task(corpus)
        measures = _measures(recipe.network, corpus, outcome, task, has_rater=rater is not None)
        front_end = front_end.model_copy(update={"measures": measures, "task": task, "method": METHOD})
    features = None
    if source := recipe.network.feature_source:
        features = FeatureSet(source=source, names=table_features if source == "table" else egemaps_names())
    inputs = (features.names if features else measures) * (len(tasks) or 1)
    with seeded(seed):
        network = recipe.network.build(len(outcome.classes) or 1, inputs).to(device).eval()
    if tasks and network.pools_layers:
        network = cast(PooledEncoder, network).side_by_side(len(tasks))
    if not features and not tasks:
        for method in (recipe.method, *recipe.contest.methods):
            require_method(method, network)
    front_end = front_end.model_copy(update={"view": network.view, "phase": network.needs_phase})
    rater = rater if "intelligibility" in front_end.measures else None
    return Pipeline(
        name, recipe, network, front_end, rater, noise_files(recipe.augmentation), features=features, tasks=tasks
    )


def fitted_to(pipeline: Pipeline, longest_s: float) -> Pipeline:
    """Where each window is squeezed into one picture, none may be longer than those that the network is trained on."""
    if not pipeline.network.resizes_view:
        return pipeline
    window_s = min(pipeline.front_end.window_s, float(math.ceil(longest_s)))
    return replace(pipeline, front_end=pipeline.front_end.model_copy(update={"window_s": window_s}))


def started_from(pipeline: Pipeline, model: Model) -> Pipeline:
    """With all the model's weights but its heads', whose classes may be others."""
    own = pipeline.network.spec.model_dump(exclude={"outputs", "dropout"})
    theirs = model.network.spec.model_dump(exclude={"outputs", "dropout"})
    if own != theirs or pipeline.front_end.measures != model.card.front_end.measures:
        raise InputError(
            f"The --init model, of the recipe '{model.card.recipe}', has another network or other measures than "
            f"'{pipeline.name}' has here. Use the recipe that it was trained with."
        )
    weights = {
        name: each for name, each in model.network.state_dict().items() if not name.split(".")[0].endswith("head")
    }
    pipeline.network.load_state_dict(weights, strict=False)
    return replace(pipeline, start=model.card)


def noise_files(augmentation: AugmentationSection) -> list[Path]:
    if REAL_NOISE not in augmentation.changes:
        return []
    folder = augmentation.noise_folder
    files = audio_files(Path(folder)) if folder else []
    if not files:
        raise InputError(
            f"{REAL_NOISE} found no recordings of noise in {folder or 'any folder'}. Name a folder with --noise."
        )
    for file in files:
        try:
            read_noise(file)
        except UnusableAudio as error:
            raise InputError(f"The noise {file} cannot be used: {error}. Remove it.") from None
    return files


def _usual_task(corpus: Corpus) -> str:
    """The task of a recording that names none."""
    counts = Counter(each.task for each in corpus if each.task)
    if not counts:
        return "speech"
    if len(counts) > 1 and all(TASKS[task] == "ddk" for task in counts):
        return "ddk"
    return counts.most_common(1)[0][0]


def _measures(
    config: NetworkConfig, corpus: Corpus, outcome: Outcome, task: str, *, has_rater: bool
) -> tuple[str, ...]:
    """The measures that the model reads. The label is never among them."""
    families = {TASKS[each.task or task] for each in corpus}
    usual = [name for name, measure in MEASURES.items() if families & set(measure.modelled)]
    available = {None, *corpus.column_names}
    if has_rater:
        available.add("intelligibility")
    wanted = config.wanted_measures(usual)
    names = tuple(name for name in wanted if name != outcome.column and MEASURES[name].needs in available)
    if not names:
        raise InputError("None of the recipe's measures can be had for this corpus. Name others in network.measures.")
    return names
