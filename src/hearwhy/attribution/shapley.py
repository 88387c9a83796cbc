"""Shapley values (Shapley 1953): each player's mean contribution over all orders in which they could join."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from hearwhy.core.audio import Array

Game = Callable[[Array], Array]  # coalitions (n, players), true where a player is in -> worths (n, outcomes)
EXACT_UP_TO = 16
ORDER_PAIRS = 512


@dataclass(frozen=True, eq=False)
class Shares:
    """`values` (players, outcomes) sum to `whole - baseline`. `error` is their 95% bound, and 0 if they are exact."""

    values: Array
    error: Array
    baseline: Array
    whole: Array
    exact: bool


def shapley_values(game: Game, players: int, *, seed: int = 0) -> Shares:
    if players > EXACT_UP_TO:
        return _sampled(game, players, seed)
    coalitions, coefficients = _all_coalitions(players)
    worths = game(coalitions).astype(float)
    values = coefficients @ worths
    return Shares(values, np.zeros_like(values), worths[0], worths[-1], exact=True)


@cache
def _all_coalitions(players: int) -> tuple[Array, Array]:
    """A coalition's worth counts for each of its members, who may have joined last, and against the others."""
    coalitions = (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(bool)
    weights = np.array([*(1 / players / math.comb(players - 1, size) for size in range(players)), 0])
    sizes = coalitions.sum(axis=1, keepdims=True)
    return coalitions, np.where(coalitions, weights[sizes - 1], -weights[sizes]).T.copy()


def _sampled(game: Game, players: int, seed: int) -> Shares:
    """Random orders, each paired with its reverse, which cancels all interactions between two players."""
    turns = np.random.default_rng(seed).permuted(np.tile(np.arange(players), (ORDER_PAIRS, 1)), axis=1)
    turns = np.concatenate([turns, players - 1 - turns])
    coalitions = turns[:, None, :] < np.arange(players + 1)[:, None]
    worths = game(coalitions.reshape(-1, players)).astype(float).reshape(len(turns), players + 1, -1)
    gains = np.take_along_axis(np.diff(worths, axis=1), turns[:, :, None], axis=1)
    pairs = (gains[:ORDER_PAIRS] + gains[ORDER_PAIRS:]) / 2
    error = 1.96 * pairs.std(axis=0, ddof=1) / math.sqrt(ORDER_PAIRS)
    return Shares(pairs.mean(axis=0), error, worths[0, 0], worths[0, -1], exact=False)
