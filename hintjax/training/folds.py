"""Nested cross-validation: a fold's rows are judged by a fit whose own settings were tuned without them."""

import functools
from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float, Int

Scorer = Callable[[Bool[np.ndarray, " rows"], Bool[np.ndarray, " rows"]], Float[np.ndarray, "scored outputs"]]
"""Fits a model to the first rows, and returns its scores for the second."""

_FEW_ROWS = 200  # below this, a model that lacks a fifth of the rows is plainly worse, and more folds cost little


def deal(copies: Int[np.ndarray, " rows"], seed: int) -> Int[np.ndarray, " rows"]:
    """Each row's fold, by chance and never by its label. Rows with one number in `copies` share a fold."""
    distinct = copies.max(initial=-1) + 1
    folds = 10 if distinct < _FEW_ROWS else 5
    return (np.random.default_rng(seed).permutation(distinct) % folds)[copies]


class Folds:
    """The scores of models that lack one fold or two. Each is fitted once, and serves both of its folds."""

    def __init__(self, fold: Int[np.ndarray, " rows"], outputs: int, scorer: Scorer) -> None:
        self._fold, self._outputs, self._scorer = fold, outputs, scorer
        self._without = functools.cache(self._fit_without)

    def scores(self, outer: int | None = None) -> Float[np.ndarray, "rows outputs"]:
        """Each row's, from the model that saw neither its own fold nor the fold `outer`."""
        found = np.zeros((len(self._fold), self._outputs))
        for number in np.unique(self._fold).tolist():
            lacking = frozenset({number} if outer is None else {number, outer})
            found[self._fold == number] = self._without(lacking)[self._fold == number]
        return found

    def _fit_without(self, lacking: frozenset[int]) -> Float[np.ndarray, "rows outputs"]:
        outside = np.isin(self._fold, list(lacking))
        found = np.zeros((len(self._fold), self._outputs), np.float32)
        if not outside.all():
            found[outside] = self._scorer(~outside, outside)
        return found
