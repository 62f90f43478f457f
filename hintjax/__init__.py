"""HINT (Yan, Gui and He) in JAX: a document classifier that explains itself by words, sentences and topics."""

import importlib
from typing import TYPE_CHECKING, Any

from hintjax.errors import InputError, TrainingError

if TYPE_CHECKING:
    from hintjax.estimators.classifier import HintClassifier
    from hintjax.estimators.loading import load
    from hintjax.estimators.regressor import HintRegressor
    from hintjax.estimators.topics import HintTopics

__version__ = "0.2.0"
__all__ = ["HintClassifier", "HintRegressor", "HintTopics", "InputError", "TrainingError", "load"]

_LAZY = {"HintClassifier": "classifier", "HintRegressor": "regressor", "HintTopics": "topics", "load": "loading"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `hintjax --help` and `hintjax inspect` load no JAX.
    if name in _LAZY:
        return getattr(importlib.import_module(f"hintjax.estimators.{_LAZY[name]}"), name)
    raise AttributeError(f"module 'hintjax' has no attribute {name!r}")
