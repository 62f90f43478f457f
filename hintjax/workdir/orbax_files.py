"""Writes and reads one checkpoint with orbax, from this host alone. It is slow to import."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp


def write(path: Path, arrays: dict[str, np.ndarray], record: dict[str, Any]) -> None:
    """Orbax refuses an array with no elements, so the record keeps its shape and type."""
    empty = {name: (array.shape, array.dtype.name) for name, array in arrays.items() if not array.size}
    arrays, record = {name: array for name, array in arrays.items() if array.size}, record | {"empty": empty}
    with _checkpointer() as checkpointer:
        items = ocp.args.Composite(state=ocp.args.PyTreeSave(arrays), progress=ocp.args.JsonSave(record))
        checkpointer.save(path.resolve(), items, force=True)


def read(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    with _checkpointer() as checkpointer:
        items = ocp.args.Composite(state=ocp.args.PyTreeRestore(), progress=ocp.args.JsonRestore())
        restored = checkpointer.restore(path.resolve(), items)
    record = restored["progress"]
    empty = {name: np.zeros(*form) for name, form in record.pop("empty", {}).items()}
    return {name: np.asarray(array) for name, array in restored["state"].items()} | empty, record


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
