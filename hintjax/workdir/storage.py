"""The files of a saved model. docs/workdir.md describes the format."""

import contextlib
import dataclasses
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from flax import traverse_util

from hintjax import __version__
from hintjax.config import from_saved
from hintjax.data import ReadOptions
from hintjax.errors import InputError
from hintjax.files import Blob, replacing, write_json
from hintjax.predictor import TrainedModel
from hintjax.targets import Calibration, Classes, load_target
from hintjax.targets.order import better_classes
from hintjax.text.vocabulary import Vocabulary
from hintjax.training.session import Checkpoint

_log = logging.getLogger(__name__)

FORMAT = 1
MANIFEST = "hintjax.json"
_RESULTS = ("topics.json", "words.json", "metrics.json", "report.html")
_COLUMN_KEYS = ("text_columns", "label_column", "id_column", "sheet", "encoding", "label_separator", "tag_columns")


def save_model(path: Path, model: TrainedModel, finished: bool = True, data: dict[str, str] | None = None) -> None:
    """Writes the manifest last, so that a model counts as finished only when all of it is there.

    While a run is not `finished`, its weights are those of its checkpoints. `data` is its splits' fingerprints.
    """
    write_json(path / "config.json", model.config.to_dict())
    write_json(path / "vocabulary.json", model.vocabulary.words)
    with replacing(path / "trained_on.npy") as temporary, temporary.open("wb") as file:
        np.save(file, model.trained_on)
    written = model.files | (model.results if finished else {})
    if finished:
        arrays = traverse_util.flatten_dict(model.variables, sep="/")
        written["weights.safetensors"] = Blob(
            safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()})
        )
    for name, blob in written.items():
        with replacing(path / name) as temporary:
            temporary.write_bytes(blob.data)
    manifest = {
        "format": FORMAT,
        "hintjax": __version__,
        "finished": finished,
        "target": model.target.saved(),
        "files": list(model.files),
        "results": list(model.results),
        "class_values": model.class_values,
        "columns": {key: getattr(model.columns, key) for key in _COLUMN_KEYS},
        "data": data,
    }
    write_json(path / MANIFEST, manifest)


def read_manifest(path: Path) -> dict[str, Any]:
    if not (path / MANIFEST).is_file():
        problem = f"{path} is not a hintjax workdir: it has no {MANIFEST}" if path.exists() else f"There is no {path}"
        near = sorted(str(found.parent) for folder in (path, path.parent) for found in folder.glob(f"*/{MANIFEST}"))
        examples = f", such as {' or '.join(near[:3])}" if near else ""
        raise InputError(f"{problem}. Name the folder that `hintjax train` wrote{examples}.")
    manifest = read_json(path / MANIFEST)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
        raise InputError(f"{path / MANIFEST} is damaged: it names no format.")
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{path} has format {manifest['format']}, and hintjax {__version__} reads formats up to {FORMAT}. "
            "Upgrade hintjax."
        )
    return manifest


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Copy the whole workdir again.") from error


def load_model(path: Path, checkpoint: Checkpoint | None = None) -> TrainedModel:
    """A finished model, or the best weights so far of a run that was stopped or is still going."""
    manifest = read_manifest(path)
    columns = {key: tuple(value) if isinstance(value, list) else value for key, value in manifest["columns"].items()}
    finished = manifest["finished"] and not checkpoint
    if "target" in manifest:
        target = load_target(manifest["target"])
    else:
        names = tuple(manifest["classes"])
        target = Classes(
            names, tuple(manifest["prior"]), Calibration((manifest["temperature"],)), better_classes(names, None)
        )

    def blobs(names: list[str]) -> dict[str, Blob]:
        return {name: Blob.open(path / name) for name in names if (path / name).exists()}

    try:
        trained_on = np.load(path / "trained_on.npy")
        arrays = safetensors.numpy.load_file(path / "weights.safetensors") if finished else {}
    except (OSError, ValueError, EOFError, safetensors.SafetensorError) as error:
        raise InputError(f"A file of {path} is missing or damaged ({error}). Copy the whole workdir again.") from error
    model = TrainedModel(
        config=from_saved(read_json(path / "config.json")),
        vocabulary=Vocabulary(tuple(read_json(path / "vocabulary.json"))),
        target=target,
        variables=traverse_util.unflatten_dict(arrays, sep="/"),
        files=blobs(manifest.get("files", ["transformer.json", "tokenizer.json"])),
        results=blobs(manifest.get("results", _RESULTS)) if finished else {},
        columns=ReadOptions(**columns),
        class_values=manifest["class_values"],
        trained_on=trained_on,
    )
    if finished:
        return model
    checkpoint = checkpoint or _newest_checkpoint(path)
    return dataclasses.replace(
        model, variables=checkpoint.best_variables, target=target.calibrated(checkpoint.calibration)
    )


def _newest_checkpoint(path: Path) -> Checkpoint:
    from hintjax.workdir.checkpoints import load_checkpoint  # orbax is slow to import

    checkpoint = load_checkpoint(path / "checkpoints")
    if checkpoint is None:
        raise InputError(f"The run in {path} has saved no checkpoint yet. Run `hintjax train` again to finish it.")
    step = checkpoint.progress["best_step"]
    _log.warning("The run in %s has not finished. Using its best weights so far, from step %d.", path, step)
    return checkpoint


def save(path: Path, model: TrainedModel, overwrite: bool = False) -> None:
    """Writes a workdir that holds this model, and no run to resume."""
    from hintjax.workdir import ownership

    with ownership.locked(path):
        if ownership.has_run(path) and not overwrite:
            raise InputError(f"{path} already holds a model. Name another folder, or pass overwrite=True.")
        ownership.clear(path)
        save_model(path, model)


@contextlib.contextmanager
def editing(path: Path) -> Iterator[TrainedModel]:
    """Holds the workdir and yields its model. If the block ends without an error, its `results` are saved."""
    from hintjax.workdir import ownership

    if not (manifest := read_manifest(path))["finished"]:
        raise InputError(f"The run in {path} has not finished. Run `hintjax train` again to finish it.")
    with ownership.locked(path):
        model = load_model(path)
        yield model
        save_model(path, model, data=manifest["data"])
