"""Arithmetic on the vectors of sentences, in NumPy."""

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int, Real

_BLOCK = 256


def unit(vectors: Real[np.ndarray, "*n width"]) -> Float[np.ndarray, "*n width"]:
    """The vectors scaled to length one, in float32. Zero stays zero."""
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def sums_by(
    group: Int[np.ndarray, " n"], values: Float[np.ndarray, "n width"], groups: int
) -> Float[np.ndarray, "groups width"]:
    """The sum of each group's rows. A row whose group is negative counts in none."""
    rows = np.flatnonzero(group >= 0)
    members = scipy.sparse.csr_array((np.ones(len(rows), np.float32), (group[rows], rows)), (groups, len(group)))
    return members @ values.astype(np.promote_types(values.dtype, np.float32), copy=False)


def nearest(
    queries: Float[np.ndarray, "n width"], others: Float[np.ndarray, "others width"], count: int
) -> Int[np.ndarray, "n count"]:
    """For each query, the `count` others with the largest products, in no order."""
    found = np.zeros((len(queries), count), np.int64)
    for start in range(0, len(queries), _BLOCK):
        products = -queries[start : start + _BLOCK] @ others.T
        found[start : start + _BLOCK] = np.argpartition(products, count - 1)[:, :count]
    return found


def nearest_mean(
    queries: Float[np.ndarray, "n width"], others: Float[np.ndarray, "others width"], count: int = 3
) -> Float[np.ndarray, " n"]:
    """The mean of each query's `count` largest products with a few others."""
    return np.sort(queries @ others.T)[:, -count:].mean(-1)


def means_of(
    chosen: Int[np.ndarray, "n count"], values: Float[np.ndarray, "others width"]
) -> Float[np.ndarray, "n width"]:
    """For each line of `chosen`, the mean of those rows."""
    rows, count = chosen.shape
    parts = np.full(chosen.size, 1 / count, np.float32), chosen.ravel(), np.arange(rows + 1) * count
    return scipy.sparse.csr_array(parts, (rows, len(values))) @ values
