"""Topics without labels, as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from jaxtyping import Float, Int
from sklearn.base import TransformerMixin

from hintjax.analysis.mentions import NO_TOPIC
from hintjax.api.estimators.base import HintEstimator
from hintjax.api.estimators.inputs import Columns, rows_of


class HintTopics(TransformerMixin, HintEstimator):
    """Finds what texts are about, with no labels at all.

    >>> food = ["The soup was cold.", "We ordered pasta.", "Fresh bread and salad.", "The steak was tough."]
    >>> bags = ["They lost my luggage.", "My suitcase never arrived.", "The bag was damaged.", "No baggage came."]
    >>> model = HintTopics(2).fit(food + bags)
    >>> soup, pasta, suitcase = model.predict(["Hot soup.", "A plate of pasta.", "A lost suitcase."]).tolist()
    >>> soup == pasta != suitcase
    True

    Its arguments are `HintClassifier`'s.
    """

    def fit(self, X: Iterable[str], y: Any = None, *, columns: Columns = None) -> Self:
        """`y` is not read. It is there because a scikit-learn pipeline passes its labels to every step."""
        return self._train(*self._corpus(X, None, columns, "none"))

    def predict(self, X: Iterable[str]) -> Int[np.ndarray, " documents"]:
        """The id of each text's main topic, or -1 where it has none."""
        found = [record["main_topic"] for _, record in self._opened().explain(rows_of(X)[0], words=False)]
        return np.array([NO_TOPIC if topic is None else topic for topic in found], int)

    def transform(self, X: Iterable[str]) -> Float[np.ndarray, "documents topics"]:
        """Each topic's share of each text's sentences, with the topics in the order of `describe_topics()`."""
        place = {topic["topic"]: number for number, topic in enumerate(self.describe_topics())}
        rows, _ = rows_of(X)
        shares = np.zeros((len(rows), len(place)))
        for line, (_, record) in zip(shares, self._opened().explain(rows, words=False), strict=True):
            for group in record["topics"]:
                if group["topic"] in place:
                    line[place[group["topic"]]] = len(group["sentences"]) / len(record["sentences"])
        return shares

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The topics' names."""
        return np.array([topic["name"] for topic in self.describe_topics()], object)
