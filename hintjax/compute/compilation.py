"""Compiles inference with the options that suit the model. A training step is faster without them."""

import functools
from collections.abc import Callable
from typing import Any

import jax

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
    """Like `function`, it compiles once for each shape of its arguments."""
    if not recurrent or jax.default_backend() != "cpu":
        return function
    compiled: dict[Any, Any] = {}

    def call(*arguments: Any) -> Any:
        leaves, structure = jax.tree.flatten(arguments)
        key = structure, tuple((leaf.shape, leaf.dtype) for leaf in leaves)
        if key not in compiled:
            lowered = function.lower(*arguments)
            try:
                compiled[key] = lowered.compile(_RECURRENT_ON_CPU)
            except jax.errors.JaxRuntimeError:  # a release without the option
                compiled[key] = lowered.compile()
        return compiled[key](*arguments)

    return call
