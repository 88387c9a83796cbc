"""How a model was made, as a study's results record it."""

from collections.abc import Sequence
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np

from hearwhy.evaluation.findings import Learning, Provenance
from hearwhy.experiment.base import StudyData
from hearwhy.experiment.pipelines import Pipeline
from hearwhy.model.model import Model
from hearwhy.networks.checkpoints import public_name
from hearwhy.recipe.schema import Recipe
from hearwhy.results.records import rounded
from hearwhy.training.checkpoints import best_epoch
from hearwhy.training.folds import validation_rows
from hearwhy.training.learner import Fitted
from hearwhy.training.metrics import RESAMPLES
from hearwhy.training.splits import Splits

LIBRARIES = ("hearwhy", "torch", "numpy", "scipy", "scikit-learn")
PATH_KEYS = ("checkpoint", "noise_folder")


def provenance(pipeline: Pipeline, data: StudyData, fits: Sequence[Fitted], model: Model) -> Provenance:
    front_end = model.card.front_end
    pretrained = model.network.pretrained
    libraries = versions()
    tasks = []
    if front_end.measures:
        libraries["Parselmouth"] = version("praat-parselmouth")
        tasks = sorted({clip.recording.task or front_end.task for clip in data.cohort.sounds})
    if pipeline.features and pipeline.features.source == "egemaps":
        libraries["opensmile"] = version("opensmile")
    return Provenance(
        recipe=pipeline.name,
        settings=shareable_settings(pipeline.recipe),
        encoders=[name for name, _ in pretrained],
        depths=[depth for _, depth in pretrained],
        measures=list(front_end.measures),
        tasks=tasks,
        features=len(pipeline.features.names) if pipeline.features else 0,
        combined_tasks=pipeline.tasks,
        started_from=pipeline.start.weights_sha256[:12] if pipeline.start else None,
        inner_loss=rounded(float(np.mean([fit.inner_loss for fit in fits]))),
        folds=len(fits),
        seed=data.splits.seed,
        resamples=RESAMPLES,
        device=model.network.device.type,
        versions=libraries,
    )


def learning(curves: Sequence[dict[str, list[float]]], splits: Splits, recipe: Recipe) -> list[Learning]:
    """From each fold's curves, which are empty if its model was fitted in one step."""
    folds = []
    for own, (rows, _) in zip(curves, splits.train_test, strict=True):
        if not own:
            continue
        share = recipe.training.validation_share
        held = validation_rows(splits.outcome, splits.truth[rows], splits.groups[rows], share=share, seed=splits.seed)
        is_chosen = recipe.network.study != "labels" or held.sum() >= recipe.training.trust_held_out_from
        fold = Learning(
            **{name: list(map(rounded, values)) for name, values in own.items()},
            best_epoch=best_epoch(own) + 1 if is_chosen else len(own["training_loss"]),
            training_speakers=splits.speakers_in(rows[~held]),
            validation_speakers=splits.speakers_in(rows[held]),
        )
        folds.append(fold)
    return folds


def shareable_settings(recipe: Recipe) -> dict[str, Any]:
    return dict(_without_paths(recipe.model_dump(mode="json")))


def versions() -> dict[str, str]:
    found = {"Python": python_version()}
    for name in LIBRARIES:
        found[name] = version(name)
    return found


def _without_paths(settings: Any, key: str = "") -> Any:
    if isinstance(settings, dict):
        return {name: _without_paths(each, name) for name, each in settings.items()}
    if isinstance(settings, list):
        return [_without_paths(each) for each in settings]
    if settings and key in PATH_KEYS:
        return public_name(settings)
    return settings
