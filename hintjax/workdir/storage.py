"""Saves and opens a model. docs/workdir.md describes the format."""

import contextlib
import dataclasses
import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from flax import traverse_util
from ml_collections import ConfigDict

from hintjax import __version__
from hintjax.config import from_saved
from hintjax.errors import InputError
from hintjax.files import MANIFEST, Blob
from hintjax.predictor import TrainedModel
from hintjax.targets import load_target
from hintjax.text.vocabulary import Vocabulary
from hintjax.training.session import Checkpoint
from hintjax.workdir import checkpoints, format_1, ownership, sources
from hintjax.workdir.commit import NEXT, commit
from hintjax.workdir.manifest import (
    COLUMN_KEYS,
    FORMAT,
    MALFORMED,
    Manifest,
    columns_of,
    damaged,
    digest,
    open_file,
    read_json,
    read_manifest,
)
from hintjax.workdir.results import Refresh, open_results, readable_results

__all__ = ["FORMAT", "editing", "load_model", "read_json", "save"]

WEIGHTS = "weights.safetensors"

_log = logging.getLogger(__name__)
_ALWAYS = ("config.json", "vocabulary.json", "trained_on.npy")


def save(path: Path, model: TrainedModel, overwrite: bool = False) -> None:
    """Writes a workdir that holds this model, and no run to resume."""
    with ownership.locked(path):
        if ownership.has_run(path) and not overwrite:
            raise InputError(f"{path} already holds a model. Name another folder, or pass overwrite=True.")
        write(path, model, None, afresh=True)


@contextlib.contextmanager
def editing(path: Path, refresh: Refresh | None = None) -> Iterator[TrainedModel]:
    """Holds the workdir and yields its model. If the block ends without an error, its `results` are saved."""
    read_manifest(path)  # before the lock makes the folder
    with ownership.locked(path):
        manifest = read_manifest(path)
        if not manifest["finished"]:
            raise InputError(f"The run in {path} has not finished. Run `hintjax train` again to finish it.")
        model, config = load_model(path, refresh), load_config(path)
        yield model
        write(path, dataclasses.replace(model, config=config), manifest["data"])


def write(
    path: Path,
    model: TrainedModel,
    data: dict[str, str] | None,
    *,
    finished: bool = True,
    afresh: bool = False,
    home: Path | None = None,
) -> None:
    """Commits the files that differ from those in `path`, which the caller holds.

    Args:
        data: A run's fingerprints.
        finished: If not, the model's weights are those of its checkpoints, and it has no results yet.
        afresh: Whether the checkpoints and logs that are there belong to another run.
        home: The folder that these files will end up in, if not `path`.
    """
    config, paths = sources.without_paths(model.config, home or path)
    trained_on = io.BytesIO()
    np.save(trained_on, model.trained_on)
    own = Blob.of_json(config.to_dict()), Blob.of_json(model.vocabulary.words), Blob(trained_on.getvalue())
    files, results = dict(zip(_ALWAYS, own, strict=True)) | model.files, {}
    if finished:
        files[WEIGHTS], results = _weights_file(model.variables), readable_results(model)
        for name in sorted(model.results.keys() - results.keys()):
            _log.warning("Saving the model without its %s, which is missing or damaged.", name)
    manifest = Manifest(
        format=FORMAT,
        hintjax=__version__,
        finished=finished,
        target=model.target.saved(),
        class_values=model.class_values,
        columns={key: getattr(model.columns, key) for key in COLUMN_KEYS},
        data=data,
        paths=paths,
        files={name: digest(blob) for name, blob in files.items()},
        results={name: digest(blob) for name, blob in results.items()},
    )
    if data is not None and not afresh:
        checkpoints.forget_paths(path / "checkpoints")
    commit(path, manifest | format_1.kept_fields(model.target), files | results, afresh)


def load_model(path: Path, refresh: Refresh | None = None) -> TrainedModel:
    """A finished model, or the best weights so far of a run that was stopped or is still going. Writes nothing."""
    while True:
        manifest = read_manifest(path)
        try:
            model = _load(path, manifest, refresh)
        except InputError:
            if _is_current(path, manifest):
                raise
        else:
            if _is_current(path, manifest):
                return model


def load_config(path: Path) -> ConfigDict:
    """The settings, with each path as it is from where the workdir lies now."""
    manifest = read_manifest(path)
    with _parsing(path / "config.json"):
        settings = checked_file(path, manifest, "config.json").json()
        config = format_1.config_of(settings) if manifest["format"] == 1 else from_saved(settings)
        return sources.with_paths(config, path.parent if path.name == NEXT else path, manifest["paths"])


def at_checkpoint(path: Path, checkpoint: Checkpoint) -> TrainedModel:
    model = _without_weights(path, manifest := read_manifest(path))
    target = model.target.calibrated(checkpoint.calibration)
    return _checked(path, manifest, dataclasses.replace(model, variables=checkpoint.best_variables, target=target))


def checked_file(path: Path, manifest: Manifest, name: str) -> Blob:
    if name not in manifest["files"]:
        raise damaged(path / MANIFEST, f"it does not list {name}")
    if (file := open_file(path, name)) is None:
        raise damaged(path / name, "there is no such file")
    if manifest["files"][name] is not None and manifest["files"][name] != digest(file):
        raise damaged(path / name, "it has changed since it was written")
    return file


def weights_are_whole(path: Path, model: TrainedModel) -> bool:
    """False if the model's weights had to be taken from a checkpoint."""
    file = open_file(path, WEIGHTS)
    return file is not None and digest(file) == digest(_weights_file(model.variables))


def _is_current(path: Path, manifest: Manifest) -> bool:
    """False if another process has committed since `manifest` was read."""
    now = read_manifest(path)
    return (now["files"], now["results"]) == (manifest["files"], manifest["results"])


def _load(path: Path, manifest: Manifest, refresh: Refresh | None) -> TrainedModel:
    if ownership.has_run(path / NEXT):
        _log.warning(
            "Using the model from before: the run that is to replace it has not finished. To give that run up, "
            "delete %s.",
            path / NEXT,
        )
    if not manifest["finished"]:
        if (checkpoint := checkpoints.load_checkpoint(path / "checkpoints")) is None:
            raise InputError(f"The run in {path} has saved no checkpoint yet. Run `hintjax train` again to finish it.")
        step = checkpoint.progress["best_step"]
        _log.warning("The run in %s has not finished. Using its best weights so far, from step %d.", path, step)
        return at_checkpoint(path, checkpoint)
    model = _without_weights(path, manifest)
    model.variables = _weights(path, manifest)
    open_results(path, manifest, model, refresh)
    return _checked(path, manifest, model)


def _without_weights(path: Path, manifest: Manifest) -> TrainedModel:
    with _parsing(path / "vocabulary.json"):
        vocabulary = Vocabulary(tuple(checked_file(path, manifest, "vocabulary.json").json()))
    with _parsing(path / "trained_on.npy"):
        trained_on = np.load(io.BytesIO(checked_file(path, manifest, "trained_on.npy").data))
    files = {name: checked_file(path, manifest, name) for name in manifest["files"] if name not in (*_ALWAYS, WEIGHTS)}
    if manifest["format"] == 1:
        for name, file in files.items():
            with _parsing(path / name):
                file.json()
    target, columns = load_target(manifest["target"]), columns_of(manifest)
    config, values = load_config(path), manifest["class_values"]
    return TrainedModel(config, vocabulary, target, None, files, {}, columns, values, trained_on)


def _checked(path: Path, manifest: Manifest, model: TrainedModel) -> TrainedModel:
    if manifest["format"] == 1:
        with _parsing(f"A file of {path}"):
            format_1.check_weights(dataclasses.replace(model))
    return model


def _weights(path: Path, manifest: Manifest) -> Any:
    """From their file, or else from a checkpoint that can be shown to hold what that file held."""
    folder, step = path / "checkpoints", format_1.last_step(path) if manifest["format"] == 1 else None
    try:
        with _parsing(path / WEIGHTS):
            arrays = safetensors.numpy.load(bytes(checked_file(path, manifest, WEIGHTS).data))
    except InputError:
        for checkpoint in checkpoints.intact(folder, step):
            if step or digest(_weights_file(checkpoint.best_variables)) == manifest["files"].get(WEIGHTS):
                return _instead_of_file(path, checkpoint)
        raise
    if step in checkpoints.saved_steps(folder) and not format_1.is_in_checkpoint(arrays, folder / str(step)):
        for checkpoint in checkpoints.intact(folder, step):  # or else it is the checkpoint that is damaged
            return _instead_of_file(path, checkpoint)
    return traverse_util.unflatten_dict(arrays, sep="/")


def _instead_of_file(path: Path, checkpoint: Checkpoint) -> Any:
    _log.warning(
        "%s is missing or damaged. Using the same weights from a checkpoint. The same `hintjax train` mends the file.",
        path / WEIGHTS,
    )
    return checkpoint.best_variables


def _weights_file(variables: Any) -> Blob:
    arrays = traverse_util.flatten_dict(variables, sep="/")
    return Blob(safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in arrays.items()}))


@contextlib.contextmanager
def _parsing(file: Path | str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*MALFORMED, EOFError, safetensors.SafetensorError) as error:
        raise damaged(file, error) from error
