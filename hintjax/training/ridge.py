"""Ridge regressions that also say what each row would have been given without its own label."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from jaxtyping import Float

_PENALTIES = np.logspace(-2, 1.5, 12)  # for rows of about unit length
_SPARSE_PENALTY = 0.7
_FOLDS = 5
_OUTPUTS_AT_ONCE = 64


class Ridge(NamedTuple):
    """`inputs @ weights + bias` is the fit. `held_out` is each row's from a fit that left it out."""

    weights: Float[np.ndarray, "inputs outputs"]
    bias: Float[np.ndarray, " outputs"]
    held_out: Float[np.ndarray, "rows outputs"]


def dense_ridges(
    inputs: Float[np.ndarray, "rows inputs"],
    wanted: Float[np.ndarray, "rows outputs"],
    importance: Float[np.ndarray, " rows"],
) -> Iterator[Ridge]:
    """One for each penalty, with exact leave-one-out, from one eigendecomposition of the inputs' covariance."""
    centre, mean = (np.average(values, axis=0, weights=importance) for values in (inputs, wanted))
    root = np.sqrt(importance)[:, None]
    scaled, residual = (inputs - centre) * root, (wanted - mean) * root
    if len(inputs) < inputs.shape[1]:
        variances, loadings = np.linalg.eigh(scaled @ scaled.T)
        real = variances > 1e-9 * variances.max()
        variances, axes = variances[real], scaled.T @ loadings[:, real] / np.sqrt(variances[real])
    else:
        variances, axes = np.linalg.eigh(scaled.T @ scaled)
    rotated = scaled @ axes
    squared, matched = rotated**2, rotated.T @ residual
    for penalty in _PENALTIES * (np.mean(np.sum(scaled**2, 1)) or 1):
        shrunk = matched / (variances + penalty)[:, None]
        leverage = squared @ (1 / (variances + penalty)) + importance / importance.sum()
        missed = (residual - rotated @ shrunk) / root / np.maximum(1 - leverage, 1e-9)[:, None]
        weights = axes @ shrunk
        yield Ridge(weights, mean - centre @ weights, wanted - missed)


def sparse_ridge(
    rows: scipy.sparse.csr_array,
    features: scipy.sparse.csr_array,
    wanted: Float[np.ndarray, "rows outputs"],
    importance: Float[np.ndarray, " rows"],
    seed: int,
) -> Ridge:
    """Of the inputs `rows @ features`, by conjugate gradients, so that the cost is linear. Held out by five folds."""
    mean = np.average(wanted, axis=0, weights=importance)
    residual = (wanted - mean).astype(np.float32)
    fold = np.random.default_rng(seed).permutation(len(wanted)) % _FOLDS
    held_out = np.zeros(wanted.shape)
    for number in np.unique(fold):
        inside, outside = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        held_out[outside] = rows[outside] @ (
            features @ _solve(rows[inside], features, residual[inside], importance[inside])
        )
    return Ridge(_solve(rows, features, residual, importance), mean, held_out + mean)


def _solve(
    rows: scipy.sparse.csr_array,
    features: scipy.sparse.csr_array,
    wanted: Float[np.ndarray, "rows outputs"],
    importance: Float[np.ndarray, " rows"],
) -> Float[np.ndarray, "features outputs"]:
    penalty = (_SPARSE_PENALTY / importance[:, None]).astype(np.float32)

    def weights_of(dual: np.ndarray) -> np.ndarray:
        return features.T @ (rows.T @ dual)

    def solved(block: np.ndarray) -> np.ndarray:
        """The outputs share one matrix, so they converge together as one long vector."""

        def product(flat: np.ndarray) -> np.ndarray:
            dual = flat.reshape(block.shape)
            return (rows @ (features @ weights_of(dual)) + penalty * dual).ravel()

        operator = scipy.sparse.linalg.LinearOperator((block.size, block.size), product, dtype=np.float32)
        dual, _ = scipy.sparse.linalg.cg(operator, block.ravel(), rtol=3e-3, maxiter=100)
        return weights_of(dual.reshape(block.shape))

    starts = range(0, wanted.shape[1], _OUTPUTS_AT_ONCE)
    return np.hstack([solved(wanted[:, start : start + _OUTPUTS_AT_ONCE]) for start in starts])
