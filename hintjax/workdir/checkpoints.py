"""Orbax checkpoints. Each holds the latest training state and the best weights so far, so any one can resume a run."""

import asyncio
import contextlib
import logging
import shutil
import zlib
from collections.abc import Awaitable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp
from flax import traverse_util

from hintjax.errors import InputError, TrainingError
from hintjax.training.session import Checkpoint

_log = logging.getLogger(__name__)
_KEPT = 2  # the one before the newest is there in case the newest is damaged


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
            items = ocp.args.Composite(state=ocp.args.PyTreeSave(arrays), progress=ocp.args.JsonSave(record))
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
                items = ocp.args.Composite(state=ocp.args.PyTreeRestore(), progress=ocp.args.JsonRestore())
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


class _PatientHandler(ocp.type_handlers.NumpyHandler):
    """Lets every array's write or read end before it raises the first failure.

    Orbax's own gives up at once. The writes left running then print tracebacks and refill the abandoned folder.
    """

    async def serialize(self, values: Sequence[np.ndarray], infos: Sequence[Any], args: Any = None) -> list[Any]:
        writes = []
        for value, info, arg in zip(values, infos, args or [ocp.SaveArgs()] * len(infos), strict=True):
            writes += await super().serialize([value], [info], [arg])
        await _all_ended([asyncio.to_thread(write.result) for write in writes])
        return writes

    async def deserialize(self, infos: Sequence[Any], args: Any = None) -> list[np.ndarray]:
        read = super().deserialize
        pairs = zip(infos, args or [ocp.RestoreArgs()] * len(infos), strict=True)
        return [array for (array,) in await _all_ended([read([info], [arg]) for info, arg in pairs])]


async def _all_ended(tasks: Sequence[Awaitable[Any]]) -> list[Any]:
    results = await asyncio.gather(*tasks, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


@contextlib.contextmanager
def _checkpointer() -> Iterator[ocp.Checkpointer]:
    host = jax.process_index()
    alone = ocp.options.MultiprocessingOptions(
        primary_host=host, active_processes={host}, barrier_sync_key_prefix="own"
    )
    # Orbax's warnings are about arrays on devices, and these are NumPy arrays.
    orbax_log = logging.getLogger("absl")
    level = orbax_log.level
    orbax_log.setLevel(logging.CRITICAL)
    try:
        with ocp.Checkpointer(_handler(alone), multiprocessing_options=alone) as checkpointer:
            yield checkpointer
    finally:
        orbax_log.setLevel(level)


def _handler(alone: ocp.options.MultiprocessingOptions) -> ocp.CompositeCheckpointHandler:
    registry = ocp.handlers.DefaultCheckpointHandlerRegistry()
    types = ocp.type_handlers.create_type_handler_registry((np.ndarray, _PatientHandler()))
    arrays, record = (
        ocp.PyTreeCheckpointHandler(multiprocessing_options=alone, type_handler_registry=types),
        ocp.JsonCheckpointHandler(multiprocessing_options=alone),
    )
    for item, handler, kinds in (
        ("state", arrays, (ocp.args.PyTreeSave, ocp.args.PyTreeRestore)),
        ("progress", record, (ocp.args.JsonSave, ocp.args.JsonRestore)),
    ):
        for kind in kinds:
            registry.add(item, kind, handler)
    options = ocp.CompositeOptions(multiprocessing_options=alone)
    return ocp.CompositeCheckpointHandler(handler_registry=registry, composite_options=options)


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
