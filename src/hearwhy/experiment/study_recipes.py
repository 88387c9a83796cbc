"""The recipes that a study runs, with its options worked in."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hearwhy.core.errors import InputError, listed
from hearwhy.experiment.option_rules import require_applicable
from hearwhy.experiment.options import StudyOptions
from hearwhy.recipe.loading import amended
from hearwhy.recipe.overrides import chosen_recipes, with_augmentation, with_contest, with_epochs, with_tuned_blocks
from hearwhy.recipe.schema import Recipe
from hearwhy.training.augmentations import MOVE_IN_TIME, VIEW_AUGMENTATIONS

QUICK_REUSE = 120  # pairs. From so many recordings on, a second pair of each adds little


def study_recipes(options: StudyOptions) -> dict[str, Recipe]:
    """By name."""
    has_features = options.features is not None
    recipes = chosen_recipes(options.recipe, options.label, options.init) if options.recipe or not has_features else {}
    if has_features and not any(recipe.network.feature_source == "table" for recipe in recipes.values()):
        recipes = chosen_recipes([*options.recipe, "features"], options.label, options.init)
    for name, recipe in recipes.items():
        if recipe.network.study == "syllables" and len(recipes) > 1:
            raise InputError(
                f"The recipe '{name}' has a study of its own, and cannot be compared with others. Run it alone."
            )
    # Beside a recogniser, a classifier is only scored by its words, so the options of a study of labels do nothing.
    recognisers = {name: recipe for name, recipe in recipes.items() if recipe.network.study == "transcripts"}
    if recognisers and has_features:
        raise InputError("--features is for a study of labels, and cannot be set against a recogniser. Drop it.")
    require_applicable(options, recognisers or recipes)
    recipes = {name: _with_options(recipe, options) for name, recipe in recipes.items()}
    for name, recipe in recipes.items():
        _require_fitting_augmentations(name, recipe)
        if recipe.augmentation.changes and (options.combine_tasks or recipe.network.feature_source):
            raise InputError(
                f"The recipe '{name}' cannot train on altered copies with --combine-tasks, or on features from "
                "elsewhere. Drop them from --augment or the recipe."
            )
    return recipes


def leading_recipe(recipes: Mapping[str, Recipe]) -> Recipe:
    """The one that decides the kind of study: a recogniser, if there is any."""
    return min(recipes.values(), key=lambda recipe: recipe.network.study != "transcripts")


def stored_recipes(settings: Mapping[str, Any]) -> dict[str, Recipe]:
    """As a results.json has them. Each name becomes a folder."""
    try:
        if not settings or any(Path(name).name != name or name == ".." for name in settings):
            raise ValueError
        return {name: Recipe.model_validate(each) for name, each in settings.items()}
    except ValueError:
        raise InputError("The recipes in these results are damaged. Run their `call.command_line` instead.") from None


def _require_fitting_augmentations(name: str, recipe: Recipe) -> None:
    augmentations = set(recipe.augmentation.changes)
    moving = sorted(augmentations & MOVE_IN_TIME)
    if moving and recipe.network.study == "syllables":
        raise InputError(
            f"{listed(moving)} would move the syllables away from the marks that the recipe '{name}' learns. "
            "Drop it from --augment or the recipe."
        )
    on_views = sorted(augmentations.intersection(VIEW_AUGMENTATIONS))
    if on_views and not recipe.network.reads_sound:
        raise InputError(
            f"{listed(on_views)} changes a spectrogram, and the recipe '{name}' reads none. "
            "Drop it from --augment or the recipe."
        )


def _with_options(recipe: Recipe, options: StudyOptions) -> Recipe:
    if not recipe.network.feature_source:
        recipe = with_augmentation(recipe, options.augment, options.noise)
    if options.encoder is not None:
        recipe = recipe.with_encoder(options.encoder)
    recipe = with_tuned_blocks(recipe, options.tuned_blocks)
    recipe = with_contest(recipe, 0 if options.quick else options.contest)
    if options.quick:
        recipe = recipe.model_copy(update={"network": recipe.network.shallowest()})
        recipe = amended(recipe, "augmentation", reuse_up_to=min(recipe.augmentation.reuse_up_to, QUICK_REUSE))
    return with_epochs(recipe, options.epochs)
