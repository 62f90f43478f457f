"""Who may write a workdir: one run at a time, and only the run that it belongs to."""

import contextlib
import logging
import math
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
from ml_collections import ConfigDict

from hintjax.config import LIMITS, flatten, from_saved
from hintjax.errors import InputError
from hintjax.workdir.storage import MANIFEST, read_json, read_manifest

_log = logging.getLogger(__name__)

_LOCK = ".hintjax.lock"
_CONTENTS = (
    *(MANIFEST, "checkpoints", "config.json", "vocabulary.json", "trained_on.npy", "weights.safetensors"),
    *("topics.json", "metrics.json", "report.html", "history.jsonl", "tensorboard"),
    *("words.json", "transformer.json", "tokenizer.json"),
)
_MAY_GROW = ("train.epochs", "train.max_steps", "train.patience")
_MAY_DIFFER = ("recipe", "data.source", *LIMITS)  # the data is compared by its content, so it may move


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds the workdir, and creates it if need be. The system frees the lock when a process dies."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. A workdir is a folder.")
    ours = (path / MANIFEST).exists() or (path / _LOCK).exists()
    if not ours and (clashes := [name for name in (*_CONTENTS, "cache") if (path / name).exists()]):
        raise InputError(f"{path} is not a hintjax workdir, and its {clashes[0]} would be replaced. Name another.")
    path.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another run is writing {path}. Wait for it, or choose another --workdir.") from None
    try:
        for leftover in path.glob(".*.partial"):
            leftover.unlink()
        yield
    finally:
        lock.release()


def clear(path: Path) -> None:
    """Removes a run's own files, and leaves any others and the cache of tokenised text."""
    for name in _CONTENTS:
        if (path / name).is_dir():
            shutil.rmtree(path / name)
        (path / name).unlink(missing_ok=True)


def has_run(path: Path) -> bool:
    """Whether `path` holds anything trained, which a new run would lose."""
    checkpoints = (entry.name.isdigit() for entry in (path / "checkpoints").glob("*"))
    return (path / MANIFEST).exists() and (read_manifest(path)["finished"] or any(checkpoints))


def check_config(path: Path, config: ConfigDict, default_epochs: int) -> bool:
    """Refuses a config other than the run's own. Returns whether it asks for a longer run."""
    before = dict(flatten(from_saved(read_json(path / "config.json")).to_dict()))
    now = dict(flatten(config.to_dict()))
    changed = [key for key in {**before, **now} if before.get(key) != now.get(key) and key not in _MAY_DIFFER]

    def length(key: str, value: Any) -> float:
        return value or (default_epochs if key == "train.epochs" else math.inf)

    refused = [key for key in changed if key not in _MAY_GROW or length(key, now[key]) < length(key, before[key])]
    if refused:
        differences = "; ".join(f"{key} was {before.get(key)!r} and is now {now.get(key)!r}" for key in refused)
        raise InputError(f"{path} holds a run with other settings: {differences}. Use a new --workdir, or --overwrite.")
    if changed:
        _log.info(
            "Raising %s. The learning rate is constant, so the run goes on as if this had been asked from the start.",
            " and ".join(changed),
        )
    return bool(changed)


def check_data(path: Path, fingerprints: dict[str, str]) -> None:
    before = read_manifest(path)["data"]
    if before is None:
        raise InputError(f"{path} holds a saved model, not a run to resume. Use a new --workdir, or --overwrite.")
    if changed := [name for name in fingerprints if before.get(name, fingerprints[name]) != fingerprints[name]]:
        differences = "; ".join(f"{name} was {before[name]} and is now {fingerprints[name]}" for name in changed)
        raise InputError(f"{path} holds a run on other data: {differences}. Use a new --workdir, or --overwrite.")
