"""Word vectors learned from the training text: an SVD of positive PMI within sentences."""

import numpy as np
import scipy.sparse
from jaxtyping import Bool, Float
from sklearn.utils.extmath import randomized_svd

from hintjax.text.documents import Documents

_CONTEXT_WORDS = 5_000


def corpus_vectors(
    documents: Documents, context: Bool[np.ndarray, " vocabulary"], width: int, seed: int
) -> Float[np.ndarray, "vocabulary width"]:
    """Describes each word by the commonest `context` words that share its sentences. A word with none gets zeros."""
    present = documents.word_matrix(len(context))
    present.data[:] = 1
    columns = np.flatnonzero(context)[:_CONTEXT_WORDS]
    pairs = scipy.sparse.coo_array(present.T @ present[:, columns])
    vectors = np.zeros((len(context), width), np.float32)
    if not pairs.nnz:
        return vectors
    counts = np.where(pairs.row == columns[pairs.col], 0, pairs.data)
    word_totals = np.bincount(pairs.row, counts, len(context))
    context_totals = np.bincount(pairs.col, counts, len(columns)) ** 0.75  # smoothing as in Levy et al., 2015
    expected = word_totals[pairs.row] * context_totals[pairs.col] / max(context_totals.sum(), 1)
    pmi = np.log(np.maximum(counts / np.maximum(expected, 1e-12), 1)).astype(np.float32)
    matrix = scipy.sparse.csr_array((pmi, (pairs.row, pairs.col)), shape=pairs.shape)
    matrix.eliminate_zeros()
    if matrix.nnz:
        left, values, _ = randomized_svd(matrix, min(width, len(columns)), n_iter=3, random_state=seed)
        vectors[:, : len(values)] = left * np.sqrt(values) * (np.diff(matrix.indptr) > 0)[:, None]
    return vectors
