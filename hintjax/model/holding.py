"""Marks the values through which, by design, no gradient passes."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
from jaxtyping import Array, Float

_Record = tuple[Sequence[Any] | None, list[Any]]
_RECORD: contextvars.ContextVar[_Record | None] = contextvars.ContextVar("record", default=None)


def held(values: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """`jax.lax.stop_gradient`, in a form that `hintjax gradcheck` knows to be meant. Not for use inside a scan.

    >>> float(jax.grad(lambda x: x * held(x))(jnp.array(3.0)))
    3.0
    """
    if record := _RECORD.get():
        earlier, found = record
        found.append(values := values if earlier is None else earlier[len(found)])
    return jax.lax.stop_gradient(values)


@contextlib.contextmanager
def holding(earlier: Sequence[Any] | None = None) -> Iterator[list[Any]]:
    """Yields a list of what is held meanwhile. Given an `earlier` list, `held` returns its values in turn.

    A function run at moved weights with the list from unmoved ones has the slope that autodiff should find.
    """
    found: list[Any] = []
    token = _RECORD.set((earlier, found))
    try:
        yield found
    finally:
        _RECORD.reset(token)


def vmapped(function: Callable[..., Any], *arguments: Any) -> Any:
    """`jax.vmap(function)(*arguments)`, with whatever it holds passed in and out for `holding`."""
    earlier, found = _RECORD.get() or (None, [])

    def one(own: Sequence[Any] | None, *arguments: Any) -> tuple[Any, list[Any]]:
        with holding(own) as values:
            return function(*arguments), values

    result, values = jax.vmap(one)(None if earlier is None else earlier[len(found)], *arguments)
    found.append(values)
    return result
