"""Knows hintjax's own outputs by their content, wherever they have been moved to.

The ledger has an empty file, named by its SHA-256, for each output and for each table that a model was trained on.
Where it cannot be read or written, no file counts as an output.
"""

import contextlib
import hashlib
import os
from pathlib import Path

from hintjax.training.compute.process import user_cache

_OUTPUTS, _TABLES = "outputs", "tables"
_TABLE_OUTPUTS = (".csv", ".json", ".jsonl", ".xlsx")
_NO_LEDGER = (OSError, RuntimeError)  # the second is for a user with no home folder


def add_output(path: Path) -> None:
    _add(_OUTPUTS, path)


def add_training_data(source: Path) -> None:
    """From now on the table, or each table of the folder, is the user's, even if hintjax writes those bytes again."""
    for path in source.rglob("*") if source.is_dir() else [source]:
        if path.suffix.lower() in _TABLE_OUTPUTS and path.is_file():
            _add(_TABLES, path)


def is_output(path: Path) -> bool:
    """Whether hintjax wrote just these bytes, and has not been trained on them."""
    with contextlib.suppress(*_NO_LEDGER):
        ledger, digest = user_cache(), _digest(path)
        is_kept_up = os.access(ledger / _OUTPUTS, os.W_OK)  # or else training could not have entered its table
        return is_kept_up and (ledger / _OUTPUTS / digest).exists() and not (ledger / _TABLES / digest).exists()
    return False


def _add(kind: str, path: Path) -> None:
    with contextlib.suppress(*_NO_LEDGER):
        (user_cache() / kind).mkdir(parents=True, exist_ok=True)
        (user_cache() / kind / _digest(path)).touch()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
