"""Saves and opens a model. docs/workdir.md describes the format."""

import contextlib
import dataclasses
import functools
import hashlib
import io
import logging
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from flax import traverse_util
from ml_collections import ConfigDict

from hintjax import __version__
from hintjax.analysis.result import Analysis
from hintjax.config.keys import from_saved
from hintjax.data.targets import load_target, saved_target
from hintjax.errors import InputError, StaleError
from hintjax.families.trained import TrainedModel
from hintjax.files import MANIFEST, Blob
from hintjax.text.vocabulary import Vocabulary
from hintjax.training.session import Checkpoint
from hintjax.workdir import checkpoints, ownership, sources
from hintjax.workdir.commit import NEXT, commit
from hintjax.workdir.manifest import (
    COLUMN_KEYS,
    FORMAT,
    MALFORMED,
    Manifest,
    columns_of,
    damaged,
    digest,
    is_workdir,
    open_file,
    parse_manifest,
    read_manifest,
)
from hintjax.workdir.migrations import format_1
from hintjax.workdir.results import REPORT, Fitted, StoredResults, report_file, result_files, topic_files

WEIGHTS = "weights.safetensors"

_log = logging.getLogger(__name__)
_UNDRAWN = "to be drawn"
_ALWAYS = ("config.json", "vocabulary.json", "trained_on.npy")


def save(path: Path, fitted: Fitted, overwrite: bool = False) -> None:
    """Writes a workdir that holds this model and its analysis, and no run to resume."""
    with ownership.locked(path):
        if ownership.has_run(path) and not overwrite:
            raise InputError(f"{path} already holds a model. Name another folder, or pass overwrite=True.")
        write(path, fitted.model, fitted.analysis, None, afresh=True)


def revise(path: Path, change: Callable[[Fitted], Analysis]) -> Fitted:
    """Holds the workdir while `change` makes a new analysis of its model, and saves that."""
    read_manifest(path)  # before the lock makes the folder
    with ownership.locked(path):
        manifest = read_manifest(path)
        if not manifest["finished"]:
            raise InputError(f"The run in {path} has not finished. Run `hintjax train` again to finish it.")
        fitted = open_workdir(path)
        analysis = change(fitted)
        write(path, fitted.model, analysis, manifest["data"])
        return Fitted(fitted.model, analysis)


def version_of(path: Path) -> str:
    """Differs whenever the model, its table or its topics do."""
    manifest = read_manifest(path)
    results = {name: found for name, found in manifest["results"].items() if name != REPORT}
    return hashlib.sha256(Blob.of_json([manifest["files"], sorted(results.items())]).data).hexdigest()[:16]


def check_version(now: str, seen: str) -> None:
    if now != seen:
        raise StaleError("The topics were changed elsewhere since this page was opened, so this change was not made.")


def save_topics(path: Path, fitted: Fitted, seen: str) -> str:
    """Saves an edit of the workdir as it was at the version `seen`, and returns the new version.

    It is quick, since the report is left to `save_report`. Until then that counts as missing, and so is made again.
    """
    with ownership.locked(path):
        check_version(version_of(path), seen)
        if (manifest := read_manifest(path))["format"] != FORMAT:
            write(path, fitted.model, fitted.analysis, manifest["data"])
        else:
            blobs = topic_files(fitted.analysis)
            results = manifest["results"] | {name: digest(blob) for name, blob in blobs.items()} | {REPORT: _UNDRAWN}
            commit(path, manifest | {"results": results}, blobs, afresh=False)
        return version_of(path)


def lacks_report(path: Path) -> bool:
    """Whether `save_topics` was the last to write."""
    return is_workdir(path) and read_manifest(path)["results"].get(REPORT) == _UNDRAWN


def save_report(path: Path, analysis: Analysis, version: str, turn: contextlib.AbstractContextManager) -> None:
    """Draws the report that `save_topics` left out, unless a later writer has taken over. It saves within `turn`."""
    report = report_file(analysis)
    with turn, ownership.locked(path):
        if version_of(path) == version:
            manifest = read_manifest(path)
            results = manifest["results"] | {REPORT: digest(report)}
            commit(path, manifest | {"results": results}, {REPORT: report}, afresh=False)


def write(
    path: Path,
    model: TrainedModel,
    analysis: Analysis | None,
    data: dict[str, str] | None,
    *,
    afresh: bool = False,
    home: Path | None = None,
) -> None:
    """Commits the files that differ from those in `path`, which the caller holds.

    Args:
        analysis: None for a run that has not finished, whose weights are those of its checkpoints.
        data: A run's fingerprints.
        afresh: Whether the checkpoints and logs that are there belong to another run.
        home: The folder that these files will end up in, if not `path`.
    """
    config, paths = sources.without_paths(model.config, home or path)
    manifest, blobs = _contents(model, config, None if analysis is None else result_files(analysis))
    if data is not None and not afresh:
        checkpoints.forget_paths(path / "checkpoints")
    commit(path, manifest | {"data": data, "paths": paths}, blobs, afresh)


def to_bytes(fitted: Fitted) -> dict[str, bytes]:
    """The files of a saved model by their names, but for the report, which saving draws. A pickle holds these."""
    manifest, blobs = _contents(fitted.model, fitted.model.config, result_files(fitted.analysis, with_report=False))
    return {name: bytes(blob.data) for name, blob in (blobs | {MANIFEST: Blob.of_json(manifest)}).items()}


def from_bytes(files: Mapping[str, bytes]) -> Fitted:
    blobs, place = {name: Blob(data) for name, data in files.items()}, Path("the pickle")
    manifest = parse_manifest(blobs[MANIFEST], place)
    model = _without_weights(place, manifest, from_saved(blobs["config.json"].json()), blobs.__getitem__)
    model = dataclasses.replace(model, variables=_tree(safetensors.numpy.load(files[WEIGHTS])))
    results = {name: blobs[name] for name in manifest["results"]}
    return Fitted(model, StoredResults(model, results, manifest["results"], place, manifest["format"]))


def _contents(
    model: TrainedModel, config: ConfigDict, results: dict[str, Blob] | None
) -> tuple[Manifest, dict[str, Blob]]:
    trained_on = io.BytesIO()
    np.save(trained_on, model.trained_on)
    own = Blob.of_json(config.to_dict()), Blob.of_json(model.vocabulary.words), Blob(trained_on.getvalue())
    files = dict(zip(_ALWAYS, own, strict=True)) | model.files
    if results is not None:
        files[WEIGHTS] = _weights_file(model.variables)
    manifest = Manifest(
        format=FORMAT,
        hintjax=__version__,
        finished=results is not None,
        target=saved_target(model.target),
        class_values=model.class_values,
        columns={key: getattr(model.columns, key) for key in COLUMN_KEYS},
        data=None,
        paths={},
        files={name: digest(blob) for name, blob in files.items()},
        results={name: digest(blob) for name, blob in (results or {}).items()},
    )
    return manifest, files | (results or {})


def open_workdir(path: Path, being_replaced: bool = False) -> Fitted[StoredResults]:
    """A finished model, or the best weights so far of a run that was stopped or is still going. Writes nothing."""
    if ownership.has_run(path / NEXT) and not being_replaced:
        _log.warning(
            "Using the model from before: the run that is to replace it has not finished. To give that run up, "
            "delete %s.",
            path / NEXT,
        )
    while True:
        manifest = read_manifest(path)
        try:
            model = _load(path, manifest)
            files = {name: open_file(path, name) for name in manifest["results"] if manifest["finished"]}
        except InputError:
            if _is_current(path, manifest):
                raise
        else:
            if _is_current(path, manifest):
                return Fitted(model, StoredResults(model, files, manifest["results"], path, manifest["format"]))


def load_config(path: Path) -> ConfigDict:
    """The settings, with each path as it is from where the workdir lies now."""
    manifest = read_manifest(path)
    with _parsing(path / "config.json"):
        settings = checked_file(path, manifest, "config.json").json()
        config = format_1.config_of(settings) if manifest["format"] == 1 else from_saved(settings)
        return sources.with_paths(config, path.parent if path.name == NEXT else path, manifest["paths"])


def at_checkpoint(path: Path, checkpoint: Checkpoint) -> TrainedModel:
    model = _stored_model(path, manifest := read_manifest(path))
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


def _load(path: Path, manifest: Manifest) -> TrainedModel:
    if not manifest["finished"]:
        if (checkpoint := checkpoints.load_checkpoint(path / "checkpoints")) is None:
            raise InputError(f"The run in {path} has saved no checkpoint yet. Run `hintjax train` again to finish it.")
        step = checkpoint.progress["best_step"]
        _log.warning("The run in %s has not finished. Using its best weights so far, from step %d.", path, step)
        return at_checkpoint(path, checkpoint)
    return _checked(
        path, manifest, dataclasses.replace(_stored_model(path, manifest), variables=_weights(path, manifest))
    )


def _stored_model(path: Path, manifest: Manifest) -> TrainedModel:
    return _without_weights(path, manifest, load_config(path), functools.partial(checked_file, path, manifest))


def _without_weights(path: Path, manifest: Manifest, config: ConfigDict, file: Callable[[str], Blob]) -> TrainedModel:
    with _parsing(path / "vocabulary.json"):
        vocabulary = Vocabulary(tuple(file("vocabulary.json").json()))
    with _parsing(path / "trained_on.npy"):
        trained_on = np.load(io.BytesIO(file("trained_on.npy").data))
    files = {name: file(name) for name in manifest["files"] if name not in (*_ALWAYS, WEIGHTS)}
    if manifest["format"] == 1:
        for name, blob in files.items():
            with _parsing(path / name):
                blob.json()
    target, columns = load_target(manifest["target"]), columns_of(manifest)
    return TrainedModel(config, vocabulary, target, None, files, columns, manifest["class_values"], trained_on)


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
    return _tree(arrays)


def _tree(arrays: dict[str, np.ndarray]) -> Any:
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
