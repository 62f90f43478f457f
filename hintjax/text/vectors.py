"""Arithmetic on the vectors of sentences, in NumPy."""

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int


def unit(vectors: Float[np.ndarray, "*n width"]) -> Float[np.ndarray, "*n width"]:
    """Scaled to length one, in float32. Zero stays zero."""
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def sums_by(
    group: Int[np.ndarray, " n"], values: Float[np.ndarray, "n width"], groups: int
) -> Float[np.ndarray, "groups width"]:
    """The sum of each group's rows. A row whose group is negative counts in none."""
    rows = np.flatnonzero(group >= 0)
    members = scipy.sparse.csr_array((np.ones(len(rows), np.float32), (group[rows], rows)), (groups, len(group)))
    return members @ values.astype(np.promote_types(values.dtype, np.float32), copy=False)
