"""From a workdir to an estimator."""

import os
from pathlib import Path
from typing import Any

from hintjax.estimators.base import HintEstimator
from hintjax.estimators.classifier import HintClassifier
from hintjax.estimators.regressor import HintRegressor
from hintjax.estimators.topics import HintTopics
from hintjax.publish import refresh
from hintjax.workdir import storage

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
    model = storage.load_model(Path(path).expanduser(), refresh)
    return _BY_TARGET[model.target.kind]._around(model)
