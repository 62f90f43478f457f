"""Who may write a workdir: one process at a time, and only where nothing of anyone else's is in the way."""

import contextlib
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import filelock

from hintjax.errors import InputError
from hintjax.files import LOGS, MANIFEST, WORKDIR_NAMES
from hintjax.workdir.commit import settle
from hintjax.workdir.manifest import is_workdir, read_manifest

_LOCK = ".hintjax.lock"
_CACHED = r"tokens\.npz|[0-9a-f]{16}-[0-9a-f]{16}\.npz"


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds the workdir, and creates it if need be. The system frees the lock when a process dies.

    The lock's file shows only that hintjax was started there. What it wrote is what the manifest lists.
    """
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. A workdir is a folder.")
    if is_workdir(path):
        read_manifest(path)  # refuses a newer format, and some other program's file of that name
    elif clash := _first_of(path, WORKDIR_NAMES) or _foreign_cache(path):
        raise InputError(
            f"{path} is not a hintjax workdir (it has no {MANIFEST}), and its {clash} would be replaced. Name another."
        )
    path.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another run is writing {path}. Wait for it, or choose another --workdir.") from None
    try:
        settle(path)
        for folder in (path / "cache", path / "cache/sentences"):
            _remove_partial(folder, _CACHED)
        if is_workdir(path):
            _remove_partial(path, "|".join(map(re.escape, WORKDIR_NAMES)))
        yield
    finally:
        lock.release()


def check_room_for_logs(path: Path) -> None:
    """A saved model has no checkpoints or logs, so any that lie beside it are someone else's."""
    if is_workdir(path) and read_manifest(path)["data"] is None and (clash := _first_of(path, LOGS)):
        raise InputError(f"hintjax did not write {path / clash}, and a run needs that name. Move it first.")


def has_run(path: Path) -> bool:
    """Whether `path` holds anything trained, which a new run would lose."""
    checkpoints = (entry.name.isdigit() for entry in (path / "checkpoints").glob("*"))
    return is_workdir(path) and (read_manifest(path)["finished"] or any(checkpoints))


def _first_of(path: Path, names: Sequence[str]) -> str | None:
    return next((name for name in names if os.path.lexists(path / name)), None)


def _foreign_cache(path: Path) -> str | None:
    """A run that was killed early leaves only its cache. All files there but one are named by their content."""
    if (path / "cache").is_file():
        return "cache"
    if not (path / "cache/tokens.npz").exists():
        return None
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path / "cache/tokens.npz") as archive:
        if "about.npy" in archive.namelist():
            return None
    return "cache/tokens.npz"


def _remove_partial(folder: Path, names: str) -> None:
    """What `files.replacing` left of these names when its process was killed."""
    for file in list(folder.glob(".*.partial")):
        if re.fullmatch(rf"\.({names})\.\d+\.partial", file.name):
            file.unlink()
