"""From many small clusters to a few topics."""

import warnings

import numpy as np
from jaxtyping import Float, Int

from hintjax.text.vectors import sums_by, unit

FEWEST, MOST = 8, 40
_SMALL_CLUSTERS = 100
_SIZE_POWER = 0.8
_ALIKE, _SAME = 0.6, 0.9  # cosines at which two topics are joined, while there are more than `FEWEST`, and always
_REFINEMENTS = 2


def usual_count(sentences: int) -> int:
    """10 for a thousand different sentences, and 25 for ten thousand, before near-duplicates are joined."""
    return max(min(int(np.clip(0.75 * sentences**0.38, FEWEST, MOST)), sentences // 3), 1)


def small_clusters(points: Float[np.ndarray, "n width"], topics: int, seed: int) -> Int[np.ndarray, " n"]:
    """By k-means: several for each topic."""
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.exceptions import ConvergenceWarning

    count = min(max(min(_SMALL_CLUSTERS, len(points) // 15), 2 * topics), len(points))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # there are fewer distinct points
        labels = KMeans(count, n_init=1, max_iter=20, random_state=seed).fit(points).labels_
    return np.unique(labels, return_inverse=True)[1]


def merged(
    points: Float[np.ndarray, "n width"], cluster: Int[np.ndarray, " n"], count: int, join_alike: bool
) -> Float[np.ndarray, "topics width"]:
    """The unit centres of at most `count` topics, the largest first.

    Clusters are joined as by Ward's method, but with less weight on their sizes, so that a small and distinct subject
    outlasts the parts of a large one.
    """
    cluster = np.unique(cluster, return_inverse=True)[1]
    sizes = np.bincount(cluster).astype(np.float64)
    sums = sums_by(cluster, points, len(sizes))
    while len(sizes) > 1:
        if len(sizes) > count:
            products = (sums / sizes[:, None]) @ (sums / sizes[:, None]).T
            distances = np.diag(products)[:, None] + np.diag(products) - 2 * products
            cost = distances * (np.outer(sizes, sizes) / np.add.outer(sizes, sizes)) ** _SIZE_POWER
        else:
            cost = -unit(sums) @ unit(sums).T
        np.fill_diagonal(cost, np.inf)
        if len(sizes) <= count and not (join_alike and -cost.min() > (_ALIKE if len(sizes) > FEWEST else _SAME)):
            break
        kept, gone = np.unravel_index(cost.argmin(), cost.shape)
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        sums, sizes = np.delete(sums, gone, 0), np.delete(sizes, gone)
    centres = unit(sums[np.argsort(-sizes, kind="stable")])
    for _ in range(_REFINEMENTS):
        centres = unit(sums_by((points @ centres.T).argmax(-1), points, len(centres)) + 1e-3 * centres)
    return centres
