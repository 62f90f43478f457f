"""Classes or tags, as a scikit-learn classifier."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from jaxtyping import Float
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from hintjax.api.estimators.base import HintPredictor
from hintjax.api.estimators.inputs import Columns, class_labels, is_indicator, tag_labels
from hintjax.data import Label
from hintjax.errors import InputError
from hintjax.workdir.results import Fitted


class HintClassifier(ClassifierMixin, HintPredictor):
    """A document classifier that explains itself.

    >>> texts = ["The soup was lovely.", "A rude waiter.", "Wonderful bread!", "We waited an hour."] * 3
    >>> model = HintClassifier().fit(texts, ["good", "bad"] * 6)
    >>> model.predict(["Wonderful soup."]).tolist()
    ['good']
    >>> (why,) = model.explain(["Wonderful soup."])
    >>> parts = [word["contribution"]["good"] for word in why["sentences"][0]["words"]]
    >>> abs(sum(parts) + why["base"]["good"] - why["scores"]["good"]) < 1e-4
    True

    Its arguments are `topics`, `vectors`, `epochs`, `seed` and `config`; docs/python.md describes them.
    """

    def fit(self, X: Iterable[str], y: Any, *, columns: Columns = None) -> Self:
        """Trains on the texts `X`.

        Args:
            y: A class for each text, or None, NaN or "" where it has none. For tags, a table of 0 and 1 with a column
                for each tag, and a row of NaN where a text is not labelled.
            columns: The table's other columns, such as groups and dates, for `describe_topics(by=...)` and the report.
        """
        if y is None:
            raise InputError("HintClassifier requires y to be passed, but the target y is None. See HintTopics.")
        if is_indicator(y):
            labels, values = tag_labels(y)
            return self._train(*self._corpus(X, labels, columns, "tags"), values)
        labels, values = class_labels(y)
        config, corpus = self._corpus(X, labels, columns, "class")
        given = {str(value): value for value in values}  # spellings of one class have been merged
        return self._train(config, corpus, sorted(given.get(name, name) for name in corpus.classes))

    def predict_proba(self, X: Iterable[str]) -> Float[np.ndarray, "documents classes"]:
        """Probabilities, in the order of `classes_`. Each tag has its own, so a row of those need not sum to one."""
        return self._predictions(X)

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Labels, of the type that `fit` was given; or for tags, a table of 0 and 1."""
        predictions, target = self._predictions(X), self._fitted.model.target
        decided = target.decide(predictions)
        return self.classes_[decided] if target.has_one_class else decided.astype(int)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _adopt(self, fitted: Fitted) -> Self:
        model, values = fitted.model, fitted.model.class_values
        self.classes_ = np.array(model.target.names, object) if values is None else np.array(values)
        return super()._adopt(fitted)

    def _labels(self, y: Any) -> Sequence[Label]:
        target = self._fitted.model.target
        return (class_labels(y) if target.has_one_class else tag_labels(y, target.names))[0]
