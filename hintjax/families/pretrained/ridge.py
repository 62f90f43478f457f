"""Ridge regressions of labels less their mean, on sentence vectors and on n-grams."""

from collections.abc import Callable

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from jaxtyping import Float

_PENALTIES = np.logspace(-2, 1.5, 12)  # for rows of about unit length
_SPARSE_PENALTY = 0.7
_OUTPUTS_AT_ONCE = 64


def dense_ridge(
    inputs: Float[np.ndarray, "rows inputs"],
    wanted: Float[np.ndarray, "rows outputs"],
    importance: Float[np.ndarray, " rows"],
    loss: Callable[[Float[np.ndarray, "rows outputs"]], float],
) -> tuple[Float[np.ndarray, "inputs outputs"], Float[np.ndarray, " outputs"], Float[np.ndarray, "rows outputs"]]:
    """The weights, the bias and the leave-one-out scores, at the penalty where those scores have the least `loss`.

    Scores are measured from the mean label of the rows that were fitted. Leaving a row out moves that mean against
    the row, so a score that included it would give the row's own label away.
    """
    from sklearn.linear_model import RidgeCV  # slow to import

    centre = np.average(inputs, axis=0, weights=importance)
    others = (importance.sum() - importance)[:, None]
    mean_of_others = (importance @ wanted - importance[:, None] * wanted) / others
    found = []

    def judge(model: RidgeCV, predicted: np.ndarray, labels: np.ndarray, **weights: np.ndarray) -> float:
        scores = predicted.reshape(wanted.shape) - mean_of_others
        found.append((loss(scores), scores))
        return -found[-1][0]

    length = np.mean(importance * np.sum((inputs - centre) ** 2, 1)) or 1
    ridge = RidgeCV(_PENALTIES * length, scoring=judge, gcv_mode="svd").fit(inputs, wanted, importance)
    weights = ridge.coef_.reshape(wanted.shape[1], -1).T
    return weights, -centre @ weights, min(found, key=lambda pair: pair[0])[1]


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
