"""Orbax checkpoints. Each holds the latest training state and the best weights so far, so any one can resume a run."""

import contextlib
import logging
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import orbax.checkpoint as ocp
from flax import traverse_util

from hintjax.errors import InputError, TrainingError

_log = logging.getLogger(__name__)
_KEPT = 2  # the one before the newest is there in case the newest is damaged


class Checkpoint(NamedTuple):
    step: int
    arrays: dict[str, Any]
    progress: dict[str, Any]

    @property
    def best_variables(self) -> dict[str, Any]:
        return {**self.arrays["best"], "constants": self.arrays.get("constants", {})}


def saved_steps(folder: Path) -> list[int]:
    return sorted(int(path.name) for path in folder.glob("*") if path.name.isdigit())


def save_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    """Writes from this host alone: every host holds the same state. Old checkpoints go only once this one is whole."""
    arrays = traverse_util.flatten_dict(checkpoint.arrays, sep="/")
    record = {"progress": checkpoint.progress, "checksum": _checksum(arrays)}
    path = folder / str(checkpoint.step)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_unfinished(folder)
        if shutil.disk_usage(folder).free < 1.1 * sum(array.nbytes for array in arrays.values()):
            raise OSError("the disk is full")
        with _checkpointer() as checkpointer:
            items = ocp.args.Composite(state=ocp.args.StandardSave(arrays), progress=ocp.args.JsonSave(record))
            checkpointer.save(path.resolve(), items, force=True)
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
    steps = saved_steps(folder)
    for step in reversed(steps):
        try:
            with _checkpointer() as checkpointer:
                items = ocp.args.Composite(state=ocp.args.StandardRestore(), progress=ocp.args.JsonRestore())
                restored = checkpointer.restore((folder / str(step)).resolve(), items)
            arrays = {name: np.asarray(array) for name, array in restored["state"].items()}
            if _checksum(arrays) != restored["progress"]["checksum"]:
                raise ValueError("its checksum does not match")
        except Exception as error:  # damage surfaces as almost any kind of error
            _log.warning(
                "The checkpoint %s is damaged (%s). Trying the one before.", folder / str(step), _reason(error)
            )
        else:
            return Checkpoint(step, traverse_util.unflatten_dict(arrays, sep="/"), restored["progress"]["progress"])
    if steps:
        raise InputError(f"Every checkpoint in {folder} is damaged. Restore a backup, or train again with --overwrite.")
    return None


@contextlib.contextmanager
def _checkpointer() -> Iterator[ocp.Checkpointer]:
    host = jax.process_index()
    alone = ocp.options.MultiprocessingOptions(
        primary_host=host, active_processes={host}, barrier_sync_key_prefix="own"
    )
    registry = ocp.handlers.DefaultCheckpointHandlerRegistry()
    arrays, record = (
        ocp.StandardCheckpointHandler(multiprocessing_options=alone),
        ocp.JsonCheckpointHandler(multiprocessing_options=alone),
    )
    for item, handler, kinds in (
        ("state", arrays, (ocp.args.StandardSave, ocp.args.StandardRestore)),
        ("progress", record, (ocp.args.JsonSave, ocp.args.JsonRestore)),
    ):
        for kind in kinds:
            registry.add(item, kind, handler)
    options = ocp.CompositeOptions(multiprocessing_options=alone)
    handler = ocp.CompositeCheckpointHandler(handler_registry=registry, composite_options=options)
    # Orbax warns that a restore without a target may not suit the devices. These are NumPy arrays, which always do.
    orbax_log = logging.getLogger("absl")
    level = orbax_log.level
    orbax_log.setLevel(logging.CRITICAL)
    try:
        with ocp.Checkpointer(handler, multiprocessing_options=alone) as checkpointer:
            yield checkpointer
    finally:
        orbax_log.setLevel(level)


def _checksum(arrays: dict[str, np.ndarray]) -> int:
    total = 0
    for name in sorted(arrays):
        total = zlib.crc32(np.ascontiguousarray(arrays[name]).data, zlib.crc32(name.encode(), total))
    return total


def _remove_unfinished(folder: Path) -> None:
    for path in folder.glob("*.orbax-checkpoint-tmp*"):
        shutil.rmtree(path, ignore_errors=True)


def _reason(error: Exception) -> str:
    text = str(error)
    known = [cause for cause in ("No space left on device", "File too large", "Disk quota exceeded") if cause in text]
    return known[0].lower() if known else text.partition("\n")[0][:120] or type(error).__name__
