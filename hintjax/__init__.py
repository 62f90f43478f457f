"""HINT (Yan, Gui and He) in JAX: a document classifier that explains itself by words, sentences and topics."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from hintjax.errors import InputError, TrainingError
from hintjax.workdir.migrations.names import OldModules

if TYPE_CHECKING:
    from hintjax.api.estimators.classifier import HintClassifier
    from hintjax.api.estimators.loading import load
    from hintjax.api.estimators.regressor import HintRegressor
    from hintjax.api.estimators.topics import HintTopics

__version__ = "0.3.0"
__all__ = ["HintClassifier", "HintRegressor", "HintTopics", "InputError", "TrainingError", "load"]

_LAZY = {"HintClassifier": "classifier", "HintRegressor": "regressor", "HintTopics": "topics", "load": "loading"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `hintjax --help` and `hintjax inspect` load no JAX.
    if name in _LAZY:
        return getattr(importlib.import_module(f"hintjax.api.estimators.{_LAZY[name]}"), name)
    raise AttributeError(f"module 'hintjax' has no attribute {name!r}")


def _unpickled(kind: Any, arguments: dict[str, Any], files: dict[str, bytes] | None) -> Any:
    """Pickles name this function, so it keeps its name and its arguments."""
    from hintjax.workdir.storage import from_bytes

    estimator = (__getattr__(kind) if isinstance(kind, str) else kind)(**arguments)
    return estimator._adopt(from_bytes(files)) if files else estimator


sys.meta_path.append(OldModules())
