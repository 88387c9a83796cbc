"""Recipes: TOML files that pick a study's parts."""

import tomllib
from pathlib import Path
from typing import Any, get_args, overload

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from hearwhy.core.arguments import PathLike, home_expanded
from hearwhy.core.errors import InputError, unknown
from hearwhy.core.view import ViewName
from hearwhy.networks.config import NetworkConfig
from hearwhy.networks.registry import configs
from hearwhy.recipe.schema import Recipe

BUILT_IN = Path(__file__).with_name("built_in")


@overload
def recipes(name: None = None) -> dict[str, str]: ...
@overload
def recipes(name: str) -> str: ...
def recipes(name: str | None = None) -> dict[str, str] | str:
    """List the built-in recipes, or give one to edit.

    Args:
        name: The recipe to give.

    Returns:
        What each recipe is for, by name; or the named one's TOML.

    Example:
        >>> Path("mine.toml").write_text(hearwhy.recipes("default"))
    """
    texts = {path.stem: path.read_text(encoding="utf-8") for path in BUILT_IN.glob("*.toml")}
    vit = texts.pop("vit-")
    texts |= {f"vit-{view}": vit.replace("{view}", view) for view in get_args(ViewName)}
    names = sorted(texts, key=lambda key: (key != "default", key))
    if name is None:
        return {key: tomllib.loads(texts[key])["description"] for key in names}
    if name not in texts:
        raise unknown("recipe", name, names)
    return texts[name]


def load_recipe(name_or_file: PathLike) -> tuple[str, Recipe]:
    """The recipe and its name, which for a file is the file's."""
    path = Path(name_or_file)
    is_file = path.suffix.lower() == ".toml" or (path.is_file() and str(path) not in recipes())
    try:
        text = path.read_text(encoding="utf-8-sig") if is_file else recipes(str(name_or_file))
        recipe = Recipe.model_validate(tomllib.loads(text))
    except OSError as error:
        raise InputError(
            f"The recipe {path} cannot be read ({error.strerror}). `hearwhy recipes` lists ours."
        ) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The recipe {path} is not valid TOML in UTF-8: {error}.") from None
    except ValidationError as error:
        raise InputError(f"The recipe {path} is wrong. {' '.join(map(_fault, error.errors()))}") from None
    if recipe.augmentation.noise_folder:
        noise_folder = path.parent / home_expanded(recipe.augmentation.noise_folder)
        recipe = amended(recipe, "augmentation", noise_folder=str(noise_folder))
    name = path.stem.strip(". ") or "recipe"
    return name, recipe


def amended(recipe: Recipe, table: str, **values: object) -> Recipe:
    """With the values that are not None in the place of the table's own."""
    own = getattr(recipe, table)
    given = {key: value for key, value in values.items() if value is not None}
    try:
        changed = own.model_validate(dict(own) | given)
    except ValidationError as error:
        raise InputError(" ".join(map(_fault, error.errors()))) from None
    return recipe.model_copy(update={table: changed})


def _fault(error: ErrorDetails) -> str:
    place = [part for part in error["loc"] if isinstance(part, str)]
    kind = place.pop(1) if place[0] == "network" and len(place) > 1 else None  # pydantic's name for the table
    key = ".".join(place)
    if error["type"] == "extra_forbidden":
        same_depth = [known for known in _keys(Recipe, kind) if known.count(".") == key.count(".")]
        return str(unknown("key", key, same_depth))
    if error["type"] == "union_tag_invalid":
        return f"network.kind: choose from {error['ctx']['expected_tags']}."
    if error["type"] == "union_tag_not_found":
        return "network: it must be a table, under a line that says [network]."
    return f"{key}: {error['msg'].removeprefix('Value error, ').rstrip('.')}."


def _keys(annotation: Any, kind: str | None) -> list[str]:
    """The dotted names of all keys under this type. `[network]` has those of the `kind`, if one is given."""
    if annotation is NetworkConfig:
        return _keys(configs()[kind], kind) if kind else []
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return [key for inner in get_args(annotation) for key in _keys(inner, kind)]
    keys = []
    for name, field in annotation.model_fields.items():
        keys.append(name)
        keys.extend(f"{name}.{inner}" for inner in _keys(field.annotation, kind))
    return keys
