"""Ridge regressions of labels less their mean, on sentence vectors and on n-grams."""

from collections.abc import Callable

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from jaxtyping import Float

from hintjax.text.spool import Spool

_PENALTIES = np.logspace(-2, 1.5, 12)  # for rows of about unit length
_SPARSE_PENALTY = 0.7
_OUTPUTS_AT_ONCE = 64


def dense_ridge(
    inputs: Spool,
    wanted: Float[np.ndarray, "rows outputs"],
    importance: Float[np.ndarray, " rows"],
    loss: Callable[[Float[np.ndarray, "rows outputs"]], float],
) -> tuple[Float[np.ndarray, "inputs outputs"], Float[np.ndarray, " outputs"], Float[np.ndarray, "rows outputs"]]:
    """The weights, the bias and the leave-one-out scores, at the penalty where those scores have the least `loss`.

    Scores are measured from the mean label of the rows that were fitted. Leaving a row out moves that mean against
    the row, so a score that included it would give the row's own label away.

    This is scikit-learn's `RidgeCV`, which the tests hold it to, without its four copies of the inputs in memory.
    """
    centre = sum(importance[rows] @ block for rows, block in inputs.blocks()) / importance.sum()
    residual = wanted - np.average(wanted, axis=0, weights=importance)
    variances, directions = _principal(inputs, centre, importance)
    shrinking = 1 / (variances + _PENALTIES[:, None] * (variances.sum() / len(inputs) or 1))
    moments = sum((block - centre).T @ (importance[rows, None] * residual[rows]) for rows, block in inputs.blocks())
    slopes = shrinking[:, :, None] * (directions.T @ moments)
    scores = np.empty((len(_PENALTIES), *wanted.shape))
    for rows, block in inputs.blocks():
        along, own = (block - centre) @ directions, importance[rows, None] / importance.sum()
        leverage = own + importance[rows, None] * (shrinking @ (along**2).T)[:, :, None]
        scores[:, rows] = residual[rows] / (1 - own) - (residual[rows] - along @ slopes) / (1 - leverage)
    best = np.argmin(list(map(loss, scores)))
    weights = directions @ slopes[best]
    return weights, -centre @ weights, scores[best]


def _principal(
    inputs: Spool, centre: Float[np.ndarray, " inputs"], importance: Float[np.ndarray, " rows"]
) -> tuple[Float[np.ndarray, " axes"], Float[np.ndarray, "inputs axes"]]:
    """The eigenvalues and eigenvectors of the inputs' weighted scatter, by whichever way is shorter."""
    roots = np.sqrt(importance)[:, None]
    if 2 * len(inputs) < inputs.width:
        _, singular, directions = np.linalg.svd(roots * (inputs[:] - centre), full_matrices=False)
        return singular**2, directions.T
    weighted = (roots[rows] * (block - centre) for rows, block in inputs.blocks())
    variances, directions = np.linalg.eigh(sum(block.T @ block for block in weighted))
    return np.maximum(variances, 0), directions


def sparse_ridge(
    rows: scipy.sparse.csr_array,
    features: scipy.sparse.csr_array,
    wanted: Float[np.ndarray, "rows outputs"],
    importance: Float[np.ndarray, " rows"],
) -> Float[np.ndarray, "features outputs"]:
    """The weights of the inputs `rows @ features`, by conjugate gradients, so that the cost is linear."""
    residual = (wanted - np.average(wanted, axis=0, weights=importance)).astype(np.float32)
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
    return np.hstack([solved(residual[:, start : start + _OUTPUTS_AT_ONCE]) for start in starts])
