"""`cache`: what studies have kept for later ones."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from hearwhy.model.cache_space import cache_folder, limit_gb, stores


@dataclass(frozen=True)
class CacheUse:
    folder: Path
    size_gb: float
    limit_gb: float


def cache(*, clear: bool = False) -> CacheUse:
    """Show or empty what studies have kept for later ones.

    Args:
        clear: Whether to empty it first.

    Returns:
        Its `folder`, `size_gb` and `limit_gb`.

    Example:
        >>> hearwhy.cache().size_gb
    """
    if clear:
        for store in stores():
            shutil.rmtree(store.folder)
    return CacheUse(cache_folder(), sum(each.size for each in stores()) / 1e9, limit_gb())
