"""Recipes: TOML files that pick a study's parts."""

import os
import tomllib
from pathlib import Path
from typing import Literal, Self, overload

from pydantic import BaseModel, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from hearwhy.audio.augment import AUGMENTATIONS
from hearwhy.core.errors import InputError, unknown

BUILT_IN = Path(__file__).with_name("recipes")


class Section(BaseModel, frozen=True, extra="forbid"):
    pass


class FrontEndSection(Section, frozen=True):
    window_s: float = Field(default=10.0, ge=1, le=29)
    top_hz: float = Field(default=7200.0, ge=1000, le=8000)


class EncoderSection(Section, frozen=True):
    checkpoint: str
    layers: int = Field(default=3, ge=1)


class PooledSection(Section, frozen=True):
    kind: Literal["pooled-encoder"] = "pooled-encoder"
    pooling: tuple[Literal["all", "loud"], ...] = Field(default=("all", "loud"), min_length=1)
    encoders: tuple[EncoderSection, ...] = Field(min_length=1)


class AugmentationSection(Section, frozen=True):
    changes: tuple[str, ...] = ()
    copies: int = Field(default=1, ge=0, le=20)

    @field_validator("changes")
    @classmethod
    def _known(cls, changes: tuple[str, ...]) -> tuple[str, ...]:
        for name in set(changes) - set(AUGMENTATIONS):
            raise unknown("change", name, AUGMENTATIONS)
        return changes


class Recipe(Section, frozen=True):
    description: str = ""
    method: str = "integrated-gradients"
    front_end: FrontEndSection = FrontEndSection()
    network: PooledSection
    augmentation: AugmentationSection = AugmentationSection()

    def with_encoder(self, checkpoint: str) -> Self:
        """One encoder in the place of all the recipe's own."""
        encoder = EncoderSection(checkpoint=checkpoint, layers=max(each.layers for each in self.network.encoders))
        return self.model_copy(update={"network": self.network.model_copy(update={"encoders": (encoder,)})})


@overload
def recipes(name: None = None) -> dict[str, str]: ...
@overload
def recipes(name: str) -> str: ...
def recipes(name: str | None = None) -> dict[str, str] | str:
    """The built-in recipes and what each is for, or the named one's TOML to edit."""
    files = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"), key=lambda p: (p.stem != "default", p.stem))}
    if name is None:
        return {key: load_recipe(key)[1].description for key in files}
    if name not in files:
        raise unknown("recipe", name, files)
    return files[name].read_text(encoding="utf-8")


def load_recipe(name_or_file: str | os.PathLike[str]) -> tuple[str, Recipe]:
    """The recipe and its name, which for a file is the file's."""
    path = Path(name_or_file)
    is_file = path.suffix.lower() == ".toml" or (path.is_file() and not (BUILT_IN / f"{path}.toml").is_file())
    try:
        text = path.read_text(encoding="utf-8-sig") if is_file else recipes(str(name_or_file))
        return path.stem.strip(". ") or "recipe", Recipe.model_validate(tomllib.loads(text))
    except OSError as error:
        raise InputError(
            f"The recipe {path} cannot be read ({error.strerror}). `hearwhy recipes` lists ours."
        ) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"The recipe {path} is not valid TOML in UTF-8: {error}.") from None
    except ValidationError as error:
        raise InputError(f"The recipe {path} is wrong. {' '.join(map(_fault, error.errors()))}") from None


def _fault(error: ErrorDetails) -> str:
    key = ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "extra_forbidden":
        return str(unknown("key", key, [known for known in _keys() if known.count(".") == key.count(".")]))
    return f"{key}: {error['msg'].removeprefix('Value error, ').rstrip('.')}."


def _keys(section: type[BaseModel] = Recipe) -> list[str]:
    keys = []
    for name, field in section.model_fields.items():
        kinds = (field.annotation, *getattr(field.annotation, "__args__", ()))
        inner = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Section)]
        keys += [name, *(f"{name}.{key}" for kind in inner for key in _keys(kind))]
    return keys
