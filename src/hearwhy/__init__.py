"""Explainable clinical speech analysis. Each command of `hearwhy` is the function of the same name here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hearwhy.core.errors import InputError

if TYPE_CHECKING:
    from hearwhy.commands.assess import assess
    from hearwhy.commands.cache import cache
    from hearwhy.commands.demo import demo
    from hearwhy.commands.embed import embed
    from hearwhy.commands.embedder import Embedder
    from hearwhy.commands.enhance import enhance
    from hearwhy.commands.explain import explain
    from hearwhy.commands.export import export
    from hearwhy.commands.judge_narratives import evaluate
    from hearwhy.commands.measure import measure
    from hearwhy.commands.predict import predict
    from hearwhy.commands.progress import progress
    from hearwhy.commands.ratings import ratings
    from hearwhy.commands.rerun import rerun
    from hearwhy.commands.score import score
    from hearwhy.commands.study import study
    from hearwhy.commands.transcribe import transcribe
    from hearwhy.core.version import VERSION as __version__
    from hearwhy.model.external import wrap
    from hearwhy.recipe.loading import recipes
    from hearwhy.web.server import serve

__all__ = [
    "Embedder",
    "InputError",
    "__version__",
    "assess",
    "cache",
    "demo",
    "embed",
    "enhance",
    "evaluate",
    "explain",
    "export",
    "measure",
    "predict",
    "progress",
    "ratings",
    "recipes",
    "rerun",
    "score",
    "serve",
    "study",
    "transcribe",
    "wrap",
]

# Imported on first use, so that `hearwhy --help` need not wait for torch.
_MODULES = {name: f"commands.{name}" for name in __all__[3:]} | {
    "Embedder": "commands.embedder",
    "evaluate": "commands.judge_narratives",
    "recipes": "recipe.loading",
    "serve": "web.server",
    "wrap": "model.external",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("hearwhy.core.version").VERSION
    if name in _MODULES:
        return getattr(import_module(f"hearwhy.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'hearwhy' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
