"""The vectors by which an edit sorts sentences: from examples, or from the two halves of a topic."""

import numpy as np
from jaxtyping import Float

from hintjax.analysis.topics.rules import LEVELS
from hintjax.text.vectors import sums_by, unit

FLOOR = 0.3
"""The least cosine with its examples' centre at which a sentence leaves its topic for theirs."""
LOOSE_FLOOR = 0.0
"""The same where a codebook lists all the topics."""

_SAMPLE = 20_000
_ROUNDS, _SURE = 3, 0.5


def halves(vectors: Float[np.ndarray, "sentences width"]) -> Float[np.ndarray, "2 width"]:
    """The centres of two clusters, the larger first."""
    from sklearn.cluster import KMeans  # slow to import

    found = KMeans(2, n_init=5, random_state=0).fit(_sample(vectors))
    return unit(found.cluster_centers_[np.argsort(-np.bincount(found.labels_, minlength=2), kind="stable")])


def settled(
    seeds: Float[np.ndarray, "topics width"], vectors: Float[np.ndarray, "sentences width"]
) -> Float[np.ndarray, "topics width"]:
    """A whole codebook's centres: each lies between its examples and the sentences that are most surely theirs."""
    vectors, centres = _sample(vectors), seeds
    for _ in range(_ROUNDS):
        cosines = vectors @ centres.T
        second, first = np.sort(cosines)[:, -2:].T
        sure = first - second >= np.quantile(first - second, 1 - _SURE)
        centres = unit(seeds + unit(sums_by(np.where(sure, cosines.argmax(-1), -1), vectors, len(seeds))))
    return centres


def in_levels(centres: Float[np.ndarray, "topics width"]) -> list[list[int]]:
    return np.rint(centres * LEVELS).astype(int).tolist()


def _sample(vectors: Float[np.ndarray, "sentences width"]) -> Float[np.ndarray, "sample width"]:
    return unit(vectors[:: -(-len(vectors) // _SAMPLE)])
