"""Ways to compile a function: for exact sums, for a recurrent network, for the least memory."""

import functools
from collections.abc import Callable
from typing import Any

import jax

from hintjax.training.compute.process import release_freed_memory

# XLA's YNNPACK kernels repack a matrix at every call, which costs a recurrent network more than they save.
_RECURRENT_ON_CPU = {"xla_cpu_experimental_ynn_fusion_type": ""}


def exact(function: Callable[..., Any]) -> Callable[..., Any]:
    """With true float32 matrix products. An accelerator's default, TF32 or bfloat16, spoils a sum's third digit."""

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        with jax.default_matmul_precision("highest"):
            return function(*arguments)

    return call


def tuned(function: Any, recurrent: bool) -> Callable[..., Any]:
    """For inference: a training step is faster without. Like `function`, it compiles once for each shape."""
    if not recurrent or jax.default_backend() != "cpu":
        return function
    compiled: dict[Any, Any] = {}

    def call(*arguments: Any) -> Any:
        if (key := _shapes(arguments)) not in compiled:
            lowered = function.lower(*arguments)
            try:
                compiled[key] = lowered.compile(_RECURRENT_ON_CPU)
            except jax.errors.JaxRuntimeError:  # a release without the option
                compiled[key] = lowered.compile()
        return compiled[key](*arguments)

    return call


def frugal(function: Any) -> Callable[..., Any]:
    """On a CPU, holds on to neither the compiler's memory nor a call's. For calls that take seconds and gigabytes."""
    if jax.default_backend() != "cpu" or jax.process_count() > 1:
        return function
    compiled: dict[Any, Any] = {}

    def call(*arguments: Any) -> Any:
        if (key := _shapes(arguments)) not in compiled:
            compiled[key] = function.lower(*arguments).compile()
        release_freed_memory()
        result = jax.block_until_ready(compiled[key](*arguments))
        release_freed_memory()
        return result

    return call


def _shapes(arguments: Any) -> Any:
    leaves, structure = jax.tree.flatten(arguments)
    return structure, tuple((leaf.shape, leaf.dtype) for leaf in leaves)
