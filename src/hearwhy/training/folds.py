"""Folds that keep each speaker, and each copy of a recording, on one side."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hearwhy.core.audio import Array
from hearwhy.core.errors import InputError, listed
from hearwhy.core.outcome import Outcome
from hearwhy.core.text import number

FEWEST_SPEAKERS = 3  # one to test on, and two so that the training fold can validate its own choices
FEWEST_FOR_NUMBERS = 10
SEED_STEP = 1000


def speaker_groups(speakers: Sequence[str], copies: Iterable[tuple[int, int]] = ()) -> Array:
    """A number for each recording's speaker. Speakers who share a copy of a recording count as one."""
    names, codes = np.unique(speakers, return_inverse=True)
    links = codes[np.array(list(copies), dtype=int).reshape(-1, 2)]
    graph = coo_array((np.ones(len(links)), (links[:, 0], links[:, 1])), shape=(len(names), len(names)))
    _, components = connected_components(graph, directed=False)
    return np.asarray(components[codes])


def strata(outcome: Outcome, truth: Array, count: int = 4) -> Array:
    """The classes, or bands of a number that hold about equally many recordings."""
    if not outcome.is_number:
        return truth
    bands = np.searchsorted(np.quantile(truth, np.arange(1, count) / count), truth)
    return np.unique(bands, return_inverse=True)[1]


def require_speakers(outcome: Outcome, truth: Array, groups: Array, folds: int | None) -> None:
    """`folds` is None where they are not drawn."""
    purpose = f"{folds} folds" if folds else "a study"
    if outcome.is_number:
        needed = max(folds or 0, FEWEST_FOR_NUMBERS)
        found = len(set(groups))
        if found < needed:
            raise InputError(f"Too few speakers for {purpose}: a regression needs {needed}, and there are {found}.")
        return
    counts = {name: len(set(groups[truth == index])) for index, name in enumerate(outcome.classes)}
    needed = max(folds or 0, FEWEST_SPEAKERS)
    short = [f"'{name}' has {count}" for name, count in counts.items() if count < needed]
    if short:
        fewest = min(counts.values())
        cure = f"Use --folds {fewest} or --folds loso, or add"
        if fewest < FEWEST_SPEAKERS:
            cure = "Use --merge or --drop on that class, or add"
        raise InputError(
            f"Too few speakers for {purpose}: each class needs {needed}, but {listed(short)}. {cure} speakers."
        )


def assign_folds(outcome: Outcome, truth: Array, groups: Array, *, folds: int, seed: int) -> Array:
    """The fold in which each recording is tested."""
    from sklearn.model_selection import StratifiedGroupKFold  # slow to import, and `predict` never needs it

    require_speakers(outcome, truth, groups, folds)
    layers = strata(outcome, truth, count=int(np.clip(len(truth) // (2 * folds), 1, 4)))
    assigned = np.zeros(len(truth), dtype=int)
    with warnings.catch_warnings(action="ignore"):  # a thin band of a numeric label is harmless
        splits = StratifiedGroupKFold(folds, shuffle=True, random_state=seed).split(layers, layers, groups)
        for fold, (_, tested) in enumerate(splits):
            assigned[tested] = fold
    for index, name in enumerate(outcome.classes):
        if len(set(assigned[truth == index])) < 2:
            raise InputError(f"All speakers of '{name}' fell into one fold. Use another --seed, or add speakers.")
    return np.unique(assigned, return_inverse=True)[1]


def repeat_seeds(seed: int, repeats: int) -> list[int]:
    """Far apart, so that studies with neighbouring seeds share no repeat."""
    return [(seed + SEED_STEP * repeat) % 2**32 for repeat in range(repeats)]


def one_speaker_folds(outcome: Outcome, truth: Array, groups: Array) -> Array:
    require_speakers(outcome, truth, groups, None)
    return np.unique(groups, return_inverse=True)[1]


def given_folds(outcome: Outcome, truth: Array, groups: Array, cells: Sequence[str], column: str) -> Array:
    """A fold for each value of a column, in the order of `fold_names`."""
    names = fold_names(cells)
    if len(names) < 2:
        raise InputError(f"Every recording has the same '{column}', so none can be left out. Drop --folds-by.")
    folds = np.array(list(map(names.index, cells)))
    for fold, name in enumerate(names):
        rest = folds != fold
        short = short_of_training(outcome, truth[rest], groups[rest])
        if short:
            raise InputError(
                f"Without the {column} '{name}', too few speakers are left to train on: {short}. Join it with another "
                "in that column, or drop --folds-by."
            )
    return folds


def fold_names(cells: Iterable[str]) -> list[str]:
    """Numbers come in their own order, so that given folds 1 to 10 keep their numbers."""
    return sorted(set(cells), key=lambda cell: (number(cell) is None, number(cell) or 0, cell))


def short_of_training(outcome: Outcome, truth: Array, groups: Array) -> str:
    """What these rows lack for a model to be fitted to them, if anything."""
    needed = FEWEST_SPEAKERS - 1
    if outcome.is_number:
        found = len(set(groups))
        return f"there are {found}" if found < FEWEST_FOR_NUMBERS // 2 else ""
    counts = {name: len(set(groups[truth == index])) for index, name in enumerate(outcome.classes)}
    return listed(f"'{name}' has {count}" for name, count in counts.items() if count < needed)


def validation_rows(outcome: Outcome, truth: Array, groups: Array, *, share: float, seed: int) -> Array:
    """True for the recordings of about this share of each class's speakers: one at least, and never the last."""
    layers = strata(outcome, truth)
    order = np.random.default_rng(seed).permutation(np.unique(groups))
    in_layer = np.stack([np.isin(order, groups[layers == layer]) for layer in np.unique(layers)])  # (layers, speakers)
    chosen = np.zeros(len(order), dtype=bool)
    smallest_first = np.argsort(in_layer.sum(axis=1), kind="stable")
    for members in in_layer[smallest_first]:
        wanted = max(1, round(share * members.sum()))
        for speaker in np.flatnonzero(members):
            own_layers = in_layer[in_layer[:, speaker]]
            is_spare = (own_layers & ~chosen).sum(axis=1).min() > 1
            if is_spare and (members & chosen).sum() < wanted:
                chosen[speaker] = True
    if not chosen.any():
        raise InputError("There are too few speakers to hold any out for validation. Use more folds, or add speakers.")
    return np.isin(groups, order[chosen])
