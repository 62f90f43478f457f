"""Changes a workdir's files all at once, or not at all. The caller holds the lock.

New files are written to a folder of their own, and renaming that to `WHOLE` commits them. Only then do the old files
go and the new ones move into place. If that is cut short, `settle` finishes it, and until then readers look in both.
"""

import contextlib
import itertools
import logging
import os
import re
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypedDict

from hintjax.files import LOGS, MANIFEST, Blob
from hintjax.workdir.manifest import WHOLE, Manifest, digest, is_workdir, open_file, read_json, read_manifest

NEXT = ".hintjax-next"
"""The workdir of a run that will replace this one when it has finished."""

_log = logging.getLogger(__name__)
_WRITING, _PLAN = ".hintjax-writing", ".hintjax-plan.json"
_IN_LOG_FOLDERS = {"checkpoints": r"\d+(\.orbax-checkpoint-tmp.*)?", "tensorboard": r"events\.out\.tfevents\..*"}


class _Plan(TypedDict):
    """What is to go: these files, by their digests, and perhaps the old run's checkpoints and logs."""

    files: dict[str, str | None]
    logs: bool


def commit(path: Path, manifest: Manifest, blobs: Mapping[str, Blob], afresh: bool) -> None:
    """`blobs` are the files that `manifest` lists, but for any that are there already.

    With `afresh`, the run that was there goes too.
    """
    path.mkdir(parents=True, exist_ok=True)
    digests, owned = manifest["files"] | manifest["results"], _listed(path)
    kept = [name for name in blobs if name in owned and _digest_at(path, name) == digests[name]]
    kept += [name for name in digests if name not in blobs and owned.get(name) == digests[name]]
    folder = path / _WRITING
    try:
        for name, blob in blobs.items():
            if name not in kept and not _linked(folder / name, blob, digests[name]):
                _write(folder / name, blob)
        _write(folder / MANIFEST, Blob.of_json(manifest))
        _switch(path, folder, kept, afresh)
    finally:
        _remove_folder(folder)
    if afresh:
        discard_next(path)


def promote(path: Path) -> None:
    """Puts the finished run in `NEXT` in the place of the workdir's own."""
    _switch(path, path / NEXT, (), afresh=True)


def discard_next(path: Path) -> None:
    (path / NEXT / MANIFEST).unlink(missing_ok=True)  # first, so that half of it is never taken for a run
    _remove_folder(path / NEXT)


def settle(path: Path) -> None:
    """Finishes what a killed process had committed, and removes what it had not."""
    _remove_folder(path / _WRITING)
    _move_into_place(path)
    if is_workdir(path / NEXT):
        settle(path / NEXT)
        if read_manifest(path / NEXT)["finished"]:
            promote(path)
    else:
        discard_next(path)


def _switch(path: Path, folder: Path, kept: Collection[str], afresh: bool) -> None:
    going = {name: found for name, found in _listed(path).items() if name not in kept}
    logs = afresh and is_workdir(path) and read_manifest(path)["data"] is not None
    _write(folder / _PLAN, Blob.of_json(_Plan(files=going, logs=logs)))
    _sync(folder)
    folder.rename(path / WHOLE)
    _sync(path)
    _move_into_place(path)


def _move_into_place(path: Path) -> None:
    """Each step may be done twice. The plan is removed before any new file could be mistaken for an old one."""
    whole = path / WHOLE
    if (whole / _PLAN).exists():
        plan: _Plan = read_json(whole / _PLAN)
        for name, expected in plan["files"].items():
            _remove_own(path, name, expected)
        if plan["logs"]:
            _remove_logs(path)
        (whole / _PLAN).unlink()
    for entry in sorted(whole.glob("[!.]*"), key=lambda entry: entry.name == MANIFEST):
        if entry.name == MANIFEST:
            entry.replace(path / MANIFEST)
        else:
            _move(entry, path / entry.name)
    _remove_folder(whole)


def _move(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for entry in list(source.iterdir()):
            _move(entry, target / entry.name)
        return
    if os.path.lexists(target):
        _set_aside(target)
    shutil.move(source, target)


def _remove_own(path: Path, name: str, expected: str | None) -> None:
    file = path / name
    if file.is_file() and expected in (None, digest(Blob.open(file))):
        file.unlink()
    elif os.path.lexists(file):
        _set_aside(file)
    for folder in Path(name).parents[:-1]:
        _remove_if_empty(path / folder)


def _remove_logs(path: Path) -> None:
    for name in LOGS:
        if name not in _IN_LOG_FOLDERS:
            (path / name).unlink(missing_ok=True)
            continue
        for entry in list((path / name).glob("*")):
            if re.fullmatch(_IN_LOG_FOLDERS[name], entry.name):
                shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
        _remove_if_empty(path / name)


def _set_aside(file: Path) -> None:
    names = (file.with_name(f"{file.stem}.kept-{number}{file.suffix}") for number in itertools.count(1))
    free = next(name for name in names if not os.path.lexists(name))
    file.rename(free)
    _log.warning("%s is not as hintjax wrote it, so it is kept as %s.", file, free.name)


def _listed(path: Path) -> dict[str, str | None]:
    if not is_workdir(path):
        return {}
    manifest = read_manifest(path)
    return manifest["files"] | manifest["results"]


def _digest_at(path: Path, name: str) -> str | None:
    file = open_file(path, name)
    return digest(file) if file else None


def _linked(target: Path, blob: Blob, expected: str | None) -> bool:
    """Hard-links the blob's origin, unless that is on another disk, or has gone or changed since it was opened."""
    if blob.origin is None:
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(OSError):
        os.link(blob.origin, target)
        if digest(Blob.open(target)) == expected:
            return True
    target.unlink(missing_ok=True)
    return False


def _write(target: Path, blob: Blob) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        file.write(blob.data)
        file.flush()
        os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    with contextlib.suppress(OSError):  # not every file system can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove_folder(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
