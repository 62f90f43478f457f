"""95% intervals and tests for many figures at once."""

import math
import warnings

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse, stats

from hintjax.analysis.records import Correction
from hintjax.data.targets.metrics import Estimate

_RESAMPLES, _CELLS_A_BATCH = 999, 2_000_000
_FEW = 8  # a margin from this many documents is doubled. A bootstrap alone holds the mean of five only 4 times in 5
_CORRECTED = range(20, 1_001)  # a few mentions need BCa's correction for skew, whose time is quadratic in documents


def means(values: sparse.csr_array) -> list[Estimate]:
    """The mean of each column of a documents-by-figures matrix, with a bootstrap interval over documents."""
    documents, by_figure = values.shape[0], values.T.tocsr()
    mean = by_figure.sum(1) / documents
    low, high, used = mean.copy(), mean.copy(), np.flatnonzero(np.diff(by_figure.indptr))
    if documents > 1 and len(used):
        low[used], high[used] = _bootstrap(by_figure[used])
    wider = 1 + _FEW / np.maximum(np.diff(by_figure.indptr), 1)
    low, high = mean + wider * (low - mean), mean + wider * (high - mean)
    bounds = zip(mean.tolist(), np.fmin(low, mean).tolist(), np.fmax(high, mean).tolist(), strict=True)
    return [{"value": value, "low": least, "high": most} for value, least, most in bounds]


def _bootstrap(by_figure: sparse.csr_array) -> tuple[Float[np.ndarray, " figures"], Float[np.ndarray, " figures"]]:
    """NaN for a figure that is the same in every document."""
    figures, documents = by_figure.shape

    def resampled(drawn: np.ndarray, axis: int) -> np.ndarray:
        """Counts how often each document was drawn, so that all the means are one sparse product."""
        lines = np.atleast_2d(drawn)
        places = lines * len(lines) + np.arange(len(lines))[:, None]
        times = np.bincount(places.ravel(), minlength=documents * len(lines)).reshape(documents, len(lines))
        return (by_figure @ times / lines.shape[1]).reshape(figures, *drawn.shape[:-1])

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        low, high = stats.bootstrap(
            (np.arange(documents),),
            resampled,
            n_resamples=_RESAMPLES,
            batch=max(_CELLS_A_BATCH // documents, 8),
            method="BCa" if documents in _CORRECTED else "percentile",
            rng=np.random.default_rng(0),
        ).confidence_interval
    return low, high


def corrected(counted: Estimate, correction: Correction) -> Estimate:
    """A share as a person would have counted it. Its margins are the sample's and the checks', added in squares."""
    share = counted["value"]
    value = min(share * correction["ratio"], 1.0)
    low = value - math.hypot(share - counted["low"], share * correction["below"])
    high = value + math.hypot(counted["high"] - share, share * correction["above"])
    return {"value": value, "low": max(low, 0.0), "high": min(high, 1.0)}


def p_values(
    count: Int[np.ndarray, "*#shape"],
    size: Int[np.ndarray, "*#shape"],
    count_in_all: Int[np.ndarray, "*#shape"],
    documents: int,
) -> Float[np.ndarray, "*shape"]:
    """Fisher's exact test of `count` of a group's `size` documents against the rest, as twice the smaller tail."""
    above = count * documents > count_in_all * size
    tail_count = np.where(above, count, size - count)  # too few with the topic is too many without it
    tail_in_all = np.where(above, count_in_all, documents - count_in_all)
    return np.minimum(2 * stats.hypergeom.sf(tail_count - 1, documents, tail_in_all, size), 1)


def significant(p: Float[np.ndarray, "*shape"]) -> np.ndarray:
    """By Bonferroni's correction: the chance that any one of all these tests passes by luck is at most 5%."""
    return p * p.size < 0.05
