"""HINT (Yan, Gui and He) in JAX: a document classifier that explains itself by words, sentences and topics."""

import importlib
from typing import TYPE_CHECKING, Any

from hintjax.errors import InputError, TrainingError

if TYPE_CHECKING:
    from hintjax.estimators.classifier import HintClassifier, load

__version__ = "0.1.0"
__all__ = ["HintClassifier", "InputError", "TrainingError", "load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `hintjax --help` and `hintjax inspect` load no JAX.
    if name in ("HintClassifier", "load"):
        return getattr(importlib.import_module("hintjax.estimators.classifier"), name)
    raise AttributeError(f"module 'hintjax' has no attribute {name!r}")
