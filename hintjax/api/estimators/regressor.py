"""Ratings, as a scikit-learn regressor."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from jaxtyping import Float
from sklearn.base import RegressorMixin

from hintjax.api.estimators.base import HintPredictor
from hintjax.api.estimators.inputs import Columns, rating_labels
from hintjax.data import Label
from hintjax.errors import InputError


class HintRegressor(RegressorMixin, HintPredictor):
    """Predicts a rating, and says in the rating's own units what each word, sentence and topic adds to it.

    >>> texts = ["The soup was lovely.", "A rude waiter.", "Wonderful bread!", "An awful wait.", "Great pasta."]
    >>> model = HintRegressor().fit(texts + ["Terrible service."], [5, 1, 5, 2, 4, 1])
    >>> (why,) = model.explain(["Lovely pasta. A rude host."])
    >>> parts = [sentence["contribution"]["rating"] for sentence in why["sentences"]]
    >>> abs(sum(parts) + why["base"]["rating"] - why["rating"]) < 1e-4
    True

    Its arguments are `HintClassifier`'s. With `config={"data.target": "nps"}`, `y` runs from 0 to 10.
    """

    def fit(self, X: Iterable[str], y: Any, *, columns: Columns = None) -> Self:
        """`y` has a number for each text, or None or NaN where it has none."""
        if y is None:
            raise InputError("HintRegressor requires y to be passed, but the target y is None. See HintTopics.")
        return self._train(*self._corpus(X, rating_labels(y), columns, "rating"))

    def predict(self, X: Iterable[str]) -> Float[np.ndarray, " documents"]:
        """Ratings, between the lowest and the highest that `fit` saw. For NPS, points from -100 to 100."""
        return self._predictions(X)[:, 0]

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """R², in the units of `predict`."""
        target = self._opened().model.target
        return super().score(X, target.matrix(target.encode(rating_labels(y)))[:, 0], sample_weight)

    def _labels(self, y: Any) -> Sequence[Label]:
        return rating_labels(y)
