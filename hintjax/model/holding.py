"""Marks the values through which, by design, no gradient passes."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator, Sequence

import jax
from jaxtyping import Array, Float

_HOLD: contextvars.ContextVar[Callable[[Array], Array]] = contextvars.ContextVar("hold", default=jax.lax.stop_gradient)


def held(values: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """`jax.lax.stop_gradient`, in a form that `hintjax gradcheck` knows to be meant. Not for use inside a scan.

    >>> float(jax.grad(lambda x: x * held(x))(jnp.array(3.0)))
    3.0
    """
    return _HOLD.get()(values)


@contextlib.contextmanager
def holding(earlier: Sequence[Array] | None = None) -> Iterator[list[Array]]:
    """Yields a list of what is held meanwhile. Given an `earlier` list, `held` returns its values in turn.

    A function run at moved weights with the list from unmoved ones has the slope that autodiff should find.
    """
    found: list[Array] = []

    def hold(values: Array) -> Array:
        found.append(values if earlier is None else earlier[len(found)])
        return jax.lax.stop_gradient(found[-1])

    token = _HOLD.set(hold)
    try:
        yield found
    finally:
        _HOLD.reset(token)
