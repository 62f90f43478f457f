"""From a workdir to an estimator."""

import os
from pathlib import Path
from typing import Any

from hintjax.api.estimators.base import HintEstimator
from hintjax.api.estimators.classifier import HintClassifier
from hintjax.api.estimators.regressor import HintRegressor
from hintjax.api.estimators.topics import HintTopics
from hintjax.api.read import open_model

_BY_TARGET: dict[str, type[HintEstimator]] = {
    "class": HintClassifier,
    "tags": HintClassifier,
    "rating": HintRegressor,
    "none": HintTopics,
}


def load(path: str | os.PathLike) -> Any:
    """The model that `hintjax train` or `save` wrote: a `HintClassifier`, `HintRegressor` or `HintTopics`.

    >>> import hintjax, tempfile
    >>> model = hintjax.HintClassifier(config={"model.name": "linear"}).fit(["Good soup.", "Bad soup."] * 4, [1, 0] * 4)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     model.save(folder)
    ...     hintjax.load(folder).predict(["Good bread."]).tolist()
    [1]
    """
    fitted = open_model(Path(path))
    return _BY_TARGET[fitted.model.target.read_as]._around(fitted)
