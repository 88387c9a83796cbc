"""Ridge regression whose penalty is chosen by leaving out one speaker at a time, in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from hearwhy.core.audio import Array

PENALTIES = np.geomspace(1e-3, 1e2, 11)  # for features whose rows have unit length on average
INTERCEPT = 10.0  # a constant feature this large is next to unpenalised
PARTS = 5
LEAST_PENALTY = 1e-6  # for each row, which single precision needs


@dataclass(frozen=True, eq=False)
class Sample:
    """The training rows, apart from their features. `judged` is false for augmented examples, which only teach."""

    targets: Array
    groups: Array
    weights: Array
    judged: Array

    def __getitem__(self, rows: Array) -> Sample:
        return Sample(self.targets[rows], self.groups[rows], self.weights[rows], self.judged[rows])


@dataclass(frozen=True, eq=False)
class RidgeFit:
    """`held_out` is each row's score from a fit that saw nothing of its speaker, and `loss` their squared error."""

    weights: Array
    bias: Array
    held_out: Array
    loss: float
    penalty: float


@dataclass(frozen=True, eq=False)
class DualFit:
    """A ridge fit whose weights are `mixture` of the training rows' features."""

    mixture: Array
    held_out: Array
    loss: float
    penalty: float

    @property
    def bias(self) -> Array:
        return np.asarray(INTERCEPT**2 * self.mixture.sum(axis=0))

    def on(self, features: Array) -> RidgeFit:
        return RidgeFit(features.T @ self.mixture, self.bias, self.held_out, self.loss, self.penalty)


def fit_ridge(features: Array, sample: Sample) -> RidgeFit:
    rows, columns = features.shape
    if rows <= columns:
        return fit_kernel_ridge(features @ features.T, sample).on(features)
    design = np.pad(features.astype(float), ((0, 0), (0, 1)), constant_values=INTERCEPT) * _root_weights(sample)
    energy, directions = np.linalg.eigh(design.T @ design)
    kept = energy > 1e-12 * energy[-1]
    return _best_penalty(design @ (directions[:, kept] / np.sqrt(energy[kept])), energy[kept], sample).on(features)


def fit_kernel_ridge(kernel: Array, sample: Sample) -> DualFit:
    """From the products of the rows' features."""
    root = _root_weights(sample)
    energy, basis = np.linalg.eigh((kernel.astype(float) + INTERCEPT**2) * root * root.T)
    return _best_penalty(basis, energy.clip(min=0), sample)


def _root_weights(sample: Sample) -> Array:
    return np.asarray(np.sqrt(sample.weights / sample.weights.mean())[:, None])


def _best_penalty(basis: Array, energy: Array, sample: Sample) -> DualFit:
    """From the weighted design's left singular vectors and squared singular values."""
    root = _root_weights(sample)
    targets = sample.targets * root
    projected = basis.T @ targets
    squared = np.square(basis)
    sizes = np.bincount(sample.groups)[sample.groups]
    order = np.lexsort((sample.groups, sizes))
    blocks = [order[sizes[order] == size].reshape(-1, size) for size in np.unique(sizes) if size > 1]
    block_bases = [basis[rows] for rows in blocks]

    def validate(penalty: float) -> DualFit:
        shrink = energy / (energy + penalty)
        residual = targets - basis @ (shrink[:, None] * projected)
        # Leaving out the rows g turns their residuals r into (I - H_gg)^-1 r, where H is the hat matrix.
        errors = residual / (1 - squared @ shrink)[:, None]
        for rows, block in zip(blocks, block_bases, strict=True):
            hat = (block * shrink) @ block.transpose(0, 2, 1)
            errors[rows] = np.linalg.solve(np.eye(rows.shape[1]) - hat, residual[rows])
        loss = float(np.square(errors[sample.judged]).mean())
        return DualFit(root * residual / penalty, sample.targets - errors / root, loss, float(penalty))

    return min(map(validate, PENALTIES), key=lambda fit: fit.loss)


def fit_large_ridge(features: Array, sample: Sample, penalty: float) -> RidgeFit:
    """In time that grows with the rows alone: the penalty is given, and a fifth of the speakers is left out at once."""
    root = _root_weights(sample)
    penalty = max(penalty, LEAST_PENALTY * len(features))
    parts = np.unique(sample.groups, return_inverse=True)[1] % PARTS

    def moments(part: int) -> tuple[Array, Array]:
        own = parts == part
        design = np.pad(features[own], ((0, 0), (0, 1)), constant_values=INTERCEPT) * root[own].astype(np.float32)
        return design.T @ design, design.T @ (sample.targets * root)[own].astype(np.float32)

    def solved(gram: Array, cross: Array) -> Array:
        gram[np.diag_indices_from(gram)] += penalty
        return np.asarray(linalg.cho_solve(linalg.cho_factor(gram.T, overwrite_a=True), cross))

    whole_gram, whole_cross = moments(0)
    for part in range(1, parts.max() + 1):
        gram, cross = moments(part)
        whole_gram += gram
        whole_cross += cross
        del gram  # it is large, and the next is about to be made

    def solved_without(part: int) -> Array:
        gram, cross = moments(part)
        return solved(np.subtract(whole_gram, gram, out=gram), whole_cross - cross)

    held_out = np.empty(sample.targets.shape)
    for part in range(parts.max() + 1):
        rest = solved_without(part)
        held_out[parts == part] = features[parts == part] @ rest[:-1] + INTERCEPT * rest[-1]
    solution = solved(whole_gram, whole_cross).astype(float)
    loss = np.square((held_out - sample.targets) * root)[sample.judged].mean()
    return RidgeFit(solution[:-1], INTERCEPT * solution[-1], held_out, float(loss), penalty)


def standardiser(features: Array) -> tuple[Array, Array]:
    """The mean and SD of each feature. One that hardly varies is not blown up."""
    spread = features.std(axis=0)
    return features.mean(axis=0), np.maximum(spread, 1e-3 * np.median(spread) + 1e-9)
