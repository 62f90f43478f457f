"""Settings of the whole process. Commands apply them; importing hintjax changes nothing."""

import contextlib
import ctypes
import os
import platform
from pathlib import Path

from hintjax.errors import InputError

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8
_NEVER = -1  # a transformer's step frees more than the largest threshold that can be given, 2 GiB
_MAPPING_LIMIT = Path("/proc/sys/vm/max_map_count")


def keep_freed_memory() -> None:
    """Stops glibc from returning each step's buffers to the kernel, and faulting them in again for the next."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        for option, value in ((_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, _NEVER), (_M_ARENA_MAX, 1)):
            libc.mallopt(option, value)


def release_freed_memory() -> None:
    """Returns to the kernel what `keep_freed_memory` has kept so far. It changes no setting."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def share_of_mappings() -> float:
    """How much of Linux's limit on a process's memory mappings is in use. Other systems give 0."""
    if not _MAPPING_LIMIT.exists():
        return 0.0
    return Path("/proc/self/maps").read_bytes().count(b"\n") / int(_MAPPING_LIMIT.read_text())


def cpu_has_bfloat16() -> bool:
    """Whether the processor multiplies in it."""
    described = Path("/proc/cpuinfo")
    return described.exists() and "avx512_bf16" in described.read_text()


def user_cache() -> Path:
    """The folder for what hintjax keeps between commands. It holds no text."""
    if own := os.environ.get("HINTJAX_CACHE_DIR"):
        return Path(own)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hintjax"


def start_jax(cpu_devices: int | None = None) -> None:
    """Call before any device is used. Compiled code is kept between runs; it holds no text."""
    keep_freed_memory()
    os.environ.setdefault("HF_HUB_DISABLE_SYMLINKS_WARNING", "1")  # few Windows accounts may link, and copies will do
    import jax

    if cpu_devices is not None:
        if cpu_devices < 1:
            raise InputError(f"--cpu_devices must be at least 1, not {cpu_devices}.")
        jax.config.update("jax_platforms", "cpu")
        jax.config.update("jax_num_cpu_devices", cpu_devices)
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        with contextlib.suppress(OSError, RuntimeError):  # no writable home: compile every time
            cache = user_cache() / "compiled"
            cache.mkdir(parents=True, exist_ok=True)
            jax.config.update("jax_compilation_cache_dir", str(cache))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)


def prepare_for_float64() -> None:
    """Two CPU devices, to set beside one. They are used on any machine, since a TPU has no true float64."""
    import jax

    with contextlib.suppress(RuntimeError):  # the process has chosen its devices already
        jax.config.update("jax_num_cpu_devices", 2)
        jax.config.update("jax_platforms", os.environ.get("JAX_PLATFORMS") or "cpu")


def join_hosts(coordinator: str | None, hosts: int | None, host_id: int | None, from_cluster: bool) -> None:
    """Joins the other hosts of a run. A cluster's settings are only looked for when `from_cluster` asks."""
    import jax

    given = [value is not None for value in (coordinator, hosts, host_id)]
    if from_cluster:
        try:
            jax.distributed.initialize(coordinator, hosts, host_id)
        except ValueError as error:
            raise InputError(f"--cluster found no Slurm, Open MPI, Kubernetes or TPU settings: {error}") from error
    elif coordinator is not None and hosts is not None and host_id is not None:
        if not 0 <= host_id < hosts:
            raise InputError(f"--host_id must be from 0 to {hosts - 1}, not {host_id}.")
        if not coordinator.rpartition(":")[2].isdigit():
            raise InputError(f"--coordinator must be ADDRESS:PORT, not {coordinator!r}.")
        jax.distributed.initialize(
            coordinator, hosts, host_id, cluster_detection_method="deactivate", coordinator_bind_address=coordinator
        )
    elif any(given):
        raise InputError("Several hosts need all of --coordinator, --hosts and --host_id, or else --cluster.")
    if jax.process_count() > 1 and jax.default_backend() == "cpu":
        # Only host 0 keeps compiled code. In JAX 0.12, a step hangs if it loads that while the others compile.
        jax.config.update("jax_enable_compilation_cache", False)
    if jax.process_count() > 1:
        _connect()


def _connect() -> None:
    """A group of CPU devices connects at its first exchange, and gives up after 30 s. From then on it waits 30 min."""
    import jax
    from jax.experimental import multihost_utils

    results = os.dup(1)
    os.dup2(2, 1)  # gloo announces each connection on standard output
    try:
        multihost_utils.sync_global_devices("joined")  # one device of each host
        ones = jax.numpy.ones(jax.local_device_count())
        jax.block_until_ready(jax.pmap(lambda one: jax.lax.psum(one, "all"), "all")(ones))
    finally:
        os.dup2(results, 1)
        os.close(results)
