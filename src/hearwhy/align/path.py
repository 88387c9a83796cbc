"""The best way through a row of states, one for every frame."""

import numpy as np

from hearwhy.core.audio import Array


def best_path(scores: Array, optional: Array) -> Array | None:
    """`scores` are shaped (frames, states). States come in order, and each lasts a frame or more unless `optional`.

    None if there are too few frames. No two optional states are neighbours.
    """
    frames, count = scores.shape
    best, moves = np.full(count + 2, -np.inf), np.zeros((frames, count), dtype=np.int8)
    best[1], skip_cost = 0, np.where(np.append(False, optional[:-1]), 0, -np.inf)
    for frame in range(frames):
        options = np.stack([best[2:], best[1:-1], best[:-2] + skip_cost])
        moves[frame], best[2:], best[1] = options.argmax(axis=0), options.max(axis=0) + scores[frame], -np.inf
    state = count - 1 - int(optional[-1] and best[-2] > best[-1])
    if best[state + 2] == -np.inf:
        return None
    path = np.zeros(frames, dtype=int)
    for frame in reversed(range(frames)):
        path[frame] = state
        state -= int(moves[frame, state])
    return path
