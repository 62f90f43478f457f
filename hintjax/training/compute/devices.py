"""What the devices and hosts of a run share."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from hintjax.errors import InputError

AXIS = "devices"
_Tree = TypeVar("_Tree")
_left = threading.Event()


def is_writer() -> bool:
    """Whether this host is the one that writes the outputs."""
    return jax.process_index() == 0


def host_count() -> int:
    """How many hosts work together: one, once they have parted."""
    return 1 if _left.is_set() else jax.process_count()


def leave_hosts() -> None:
    """Every host calls it after its last exchange, or JAX would end the job five minutes after the first one exits."""
    if host_count() > 1:
        multihost_utils.sync_global_devices("leaving")
        _left.set()
        jax.distributed.shutdown()


def own_devices() -> range:
    """The places of this host's devices along the axis of all devices."""
    count = jax.local_device_count()
    return range(jax.process_index() * count, (jax.process_index() + 1) * count)


def on_local_devices(tree: _Tree, devices: Sequence[Any] | None = None) -> _Tree:
    """A copy on each local device, as `pmap` wants an argument that is not mapped."""
    return jax.device_put(tree, NamedSharding(Mesh(np.array(devices or jax.local_devices()), (AXIS,)), PartitionSpec()))


def to_host(tree: _Tree) -> _Tree:
    """Copies, which stay valid after a step has reused the device's buffers."""
    return jax.tree.map(_copied, tree)


def _copied(array: Any) -> np.ndarray:
    """JAX cannot fetch an array with no elements from several devices, as a model with no labels gives."""
    return np.array(array) if np.size(array) else np.zeros(array.shape, array.dtype)


def from_writer(tree: _Tree) -> _Tree:
    """The writing host's values, on every host."""
    return to_host(multihost_utils.broadcast_one_to_all(tree)) if host_count() > 1 else tree


def sum_over_hosts(values: np.ndarray) -> np.ndarray:
    return np.asarray(multihost_utils.process_allgather(values)).sum(0) if host_count() > 1 else values


def writer_does(action: Callable[[], object]) -> None:
    """Runs `action` on the writing host while the others wait. If it fails there, all stop."""
    failed = np.ones(1, np.int32) * is_writer()
    try:
        if is_writer():
            action()
        failed[0] = 0
    finally:
        failed = sum_over_hosts(failed)
    if failed[0]:
        raise InputError("Host 0 has stopped. Its output says why.")
