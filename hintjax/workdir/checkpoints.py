"""Orbax checkpoints. Each holds the latest training state and the best weights so far, so any one can resume a run."""

import logging
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from flax import traverse_util

from hintjax.errors import InputError, TrainingError
from hintjax.training.session import Checkpoint

_log = logging.getLogger(__name__)
_KEPT = 2  # the one before the newest is there in case the newest is damaged


def saved_steps(folder: Path) -> list[int]:
    return sorted(int(path.name) for path in folder.glob("*") if path.name.isdigit())


def save_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    """Writes from this host alone: every host holds the same state. Old checkpoints go only once this one is whole."""
    from hintjax.workdir import orbax_files

    arrays = traverse_util.flatten_dict(checkpoint.arrays, sep="/")
    record = {"progress": checkpoint.progress, "checksum": _checksum(arrays)}
    path = folder / str(checkpoint.step)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_unfinished(folder)
        if shutil.disk_usage(folder).free < 1.1 * sum(array.nbytes for array in arrays.values()):
            raise OSError("the disk is full")
        orbax_files.write(path, arrays, record)
        forget_paths(folder)
    except Exception as error:  # tensorstore reports a failed write as a ValueError
        _remove_unfinished(folder)
        earlier = saved_steps(folder)
        kept = f"The one of step {earlier[-1]} is intact. " if earlier else ""
        raise TrainingError(
            f"Cannot write the checkpoint {path}: {_reason(error)}. {kept}Mend the cause and run this again."
        ) from error
    for step in saved_steps(folder):
        if step > checkpoint.step:  # damaged, or the run would have resumed from it
            shutil.rmtree(folder / str(step))
    for step in saved_steps(folder)[:-_KEPT]:
        shutil.rmtree(folder / str(step))


def load_checkpoint(folder: Path) -> Checkpoint | None:
    """The newest checkpoint that is intact, as NumPy arrays, or None if none was ever saved."""
    checkpoint = next(intact(folder), None)
    if checkpoint is None and saved_steps(folder):
        raise InputError(f"Every checkpoint in {folder} is damaged. Restore a backup, or train again with --overwrite.")
    return checkpoint


def intact(folder: Path, only: int | None = None) -> Iterator[Checkpoint]:
    """The checkpoints whose checksum is right, newest first, or just that of one step."""
    for step in reversed(saved_steps(folder)):
        if only not in (None, step):
            continue
        from hintjax.workdir import orbax_files

        try:
            arrays, record = orbax_files.read(folder / str(step))
            if _checksum(arrays) != record["checksum"]:
                raise ValueError("its checksum does not match")
        except Exception as error:  # damage surfaces as almost any kind of error
            _log.warning("The checkpoint %s is damaged (%s), and is not used.", folder / str(step), _reason(error))
        else:
            yield Checkpoint(step, traverse_util.unflatten_dict(arrays, sep="/"), record["progress"])


def forget_paths(folder: Path) -> None:
    """Empties the marks in which orbax writes a checkpoint's absolute path. It needs only their presence."""
    for step in saved_steps(folder):
        for mark in (folder / str(step)).rglob("commit_success.txt"):
            mark.write_bytes(b"")


def _checksum(arrays: dict[str, np.ndarray]) -> int:
    total = 0
    for name in sorted(arrays):
        total = zlib.crc32(np.ascontiguousarray(arrays[name]).data, zlib.crc32(name.encode(), total))
    return total


def _remove_unfinished(folder: Path) -> None:
    for path in folder.glob("[0-9]*.orbax-checkpoint-tmp*"):
        shutil.rmtree(path, ignore_errors=True)


def _reason(error: Exception) -> str:
    text = str(error)
    known = [cause for cause in ("No space left on device", "File too large", "Disk quota exceeded") if cause in text]
    return known[0].lower() if known else text.partition("\n")[0][:120] or type(error).__name__
