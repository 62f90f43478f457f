"""A saved model's results, each of which is read and checked only when it is used."""

import dataclasses
import functools
import logging
import mmap
from collections.abc import Callable
from pathlib import Path

from hintjax.errors import InputError
from hintjax.files import Blob
from hintjax.predictor import TrainedModel
from hintjax.workdir import format_1
from hintjax.workdir.manifest import Manifest, digest, open_file

Refresh = Callable[[TrainedModel], object]
"""Makes a model's topics and report from its other results."""

_log = logging.getLogger(__name__)
_DERIVED = ("topics.json", "report.html")


class _Result(Blob):
    """It has no origin, so that it is copied and never linked: people open these files, and save them."""

    origin = None

    def __init__(self, path: Path, name: str, expected: str | None, remade: Callable[[], dict[str, Blob]]) -> None:
        self._place, self._expected, self._remade = path / name, expected, remade
        self._name, self._file = name, open_file(path, name)

    @functools.cached_property
    def is_whole(self) -> bool:
        if self._file is None:
            return False
        mapped = self._file.data
        if isinstance(mapped, mmap.mmap) and mapped.size() != len(mapped):  # reading past its end would crash
            return False
        if self._expected is None:
            return format_1.is_readable(self._name, self._file)
        return digest(self._file) == self._expected

    @functools.cached_property
    def data(self) -> bytes:  # type: ignore[override]
        if self._file and self.is_whole:
            return bytes(self._file.data)
        if self._name not in self._remade():
            raise InputError(
                f"{self._place} is missing or damaged. Run the same `hintjax train` to make it again, or copy the "
                "whole workdir again."
            )
        _log.warning("%s is missing or damaged. Made it again from the model's other files.", self._place)
        return bytes(self._remade()[self._name].data)


def open_results(path: Path, manifest: Manifest, model: TrainedModel, refresh: Refresh | None) -> None:
    """Fills `model.results`. One that proves damaged is made again, in memory, if `refresh` can do so."""

    @functools.cache
    def remade() -> dict[str, Blob]:
        whole: dict[str, Blob] = {name: result for name, result in results.items() if result.is_whole}
        if refresh is None or not (results.keys() - whole.keys()).issubset(_DERIVED):
            return {}
        try:
            refresh(dataclasses.replace(model, results=whole))
        except InputError:
            return {}
        return whole

    results = {name: _Result(path, name, expected, remade) for name, expected in manifest["results"].items()}
    model.results.update(results)


def damaged_results(model: TrainedModel) -> list[str]:
    """Those whose file is not as it was written."""
    return [name for name, result in model.results.items() if isinstance(result, _Result) and not result.is_whole]


def readable_results(model: TrainedModel) -> dict[str, Blob]:
    """All but those that are damaged and cannot be made again."""
    readable = {}
    for name, result in model.results.items():
        try:
            readable[name] = Blob(result.data)
        except InputError:
            continue
    return readable
