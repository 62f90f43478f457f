"""A bidirectional LSTM over rows of sentences, whose state starts afresh at each sentence (HINT Eq. 1)."""

import functools
from typing import Any, NamedTuple

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

_State = Float[Array, "rows units"]


def _dot(left: Array, right: Array, dtype: str) -> Array:
    narrow = left.dtype if dtype == "float32" else dtype  # so that a gradient check can run in float64
    return jnp.dot(left.astype(narrow), right.astype(narrow), preferred_element_type=left.dtype)


def _sigmoid(x: Array) -> Array:
    return 0.5 * jnp.tanh(0.5 * x) + 0.5  # on CPU, tanh is much faster than exp and a division


def _cell(gates: Float[Array, "rows gates"], memory: _State) -> tuple[_State, _State]:
    write, forget, candidate, read = jnp.split(gates, 4, axis=-1)
    memory = _sigmoid(forget) * memory + _sigmoid(write) * jnp.tanh(candidate)
    return _sigmoid(read) * jnp.tanh(memory), memory


class _Direction(NamedTuple):
    """One direction's projected words and recurrent kernel, and its slots in the order in which it reads them."""

    inputs: Float[Array, "words gates"]
    kernel: Float[Array, "units gates"]
    slot_word: Int[Array, "length rows"]
    carries_on: Float[Array, "length rows 1"]


def _forward(directions: list[_Direction], dtype: str) -> tuple[list[Float[Array, "length rows units"]], tuple]:
    """Both directions share one scan, so that one's matrix product overlaps the other's gates."""

    def one(own: _Direction, carry: tuple[_State, _State], slots: tuple[Array, Array]) -> tuple[tuple, tuple]:
        word, keep = slots
        state, memory = carry[0] * keep, carry[1] * keep
        gates = own.inputs[word] + _dot(state, own.kernel, dtype)
        new = _cell(gates, memory)
        return new, (new[0], (gates, state, memory))

    def step(carries: tuple, slots: list) -> tuple:
        return tuple(zip(*map(one, directions, carries, slots), strict=True))

    zeros = jnp.zeros((directions[0].slot_word.shape[1], len(directions[0].kernel)), directions[0].inputs.dtype)
    outputs: Any = jax.lax.scan(step, ((zeros, zeros),) * len(directions), [own[2:] for own in directions])[1]
    return [states for states, _ in outputs], (directions, [saved for _, saved in outputs])


def _backward(dtype: str, residuals: tuple, d_states: list[Array]) -> tuple[list[Any]]:
    """The scan's gradient, with each step's share added up while it is still in the cache.

    Autodiff would keep a dozen [length, rows, units] arrays and is a fifth slower. `_cell` is still differentiated
    by JAX, so it can be changed freely.
    """
    directions, saved = residuals
    transposed = [own.kernel.T for own in directions]

    def one(kernel: Float[Array, "gates units"], carry: tuple, slots: tuple) -> tuple:
        d_state, d_memory, d_inputs, d_kernel = carry
        (gates, state, memory), d_output, (word, keep) = slots
        d_gates, d_memory = jax.vjp(_cell, gates, memory)[1]((d_state + d_output, d_memory))
        d_kernel += _dot(state.T, d_gates, dtype)
        return _dot(d_gates, kernel, dtype) * keep, d_memory * keep, d_inputs.at[word].add(d_gates), d_kernel

    def step(carries: list, slots: list) -> tuple[list, None]:
        return list(map(one, transposed, carries, slots)), None

    zeros = jnp.zeros_like(d_states[0][0])
    start = [(zeros, zeros, jnp.zeros_like(own.inputs), jnp.zeros_like(own.kernel)) for own in directions]
    slots = list(zip(saved, d_states, [own[2:] for own in directions], strict=True))
    totals, _ = jax.lax.scan(step, start, slots, reverse=True)
    return ([_Direction._make([*total[2:], None, None]) for total in totals],)


@functools.partial(jax.custom_vjp, nondiff_argnums=(1,))
def _scan(directions: list[_Direction], dtype: str) -> list[Float[Array, "length rows units"]]:
    return _forward(directions, dtype)[0]


_scan.defvjp(_forward, _backward)


def _forget_gate_open(key: Array, shape: tuple[int]) -> Float[Array, " gates"]:
    return jnp.repeat(jnp.array([0.0, 1.0, 0.0, 0.0]), shape[0] // 4)


class BiLSTM(nn.Module):
    """Reads `vectors[slot_word]`. The input projection is computed once for each distinct word, outside the scan.

    >>> batch = make_batch([[[5, 9, 2], [7, 3]], [[4, 4, 8]]], labels=[1, 0])
    >>> found, _ = jax.eval_shape(lambda: BiLSTM(3).init_with_output(key, jnp.ones((16, 5)), *batch[1:3]))
    >>> found.shape  # the slots, and both directions
    (64, 1, 6)
    """

    units: int
    dtype: str = "float32"

    @nn.compact
    def __call__(
        self,
        vectors: Float[Array, "words width"],
        slot_word: Int[Array, "length rows"],
        slot_sentence: Int[Array, "length rows"],
    ) -> Float[Array, "length rows states"]:
        chex.assert_equal_shape([slot_word, slot_sentence])
        gates = 4 * self.units
        joined = (slot_sentence[1:] == slot_sentence[:-1]).astype(vectors.dtype)[..., None]
        directions = []
        for name, order in (("forward", 1), ("backward", -1)):
            kernel = self.param(f"{name}_input", nn.initializers.glorot_uniform(), (vectors.shape[1], gates))
            recurrent = self.param(f"{name}_recurrent", nn.initializers.glorot_uniform(), (self.units, gates))
            bias = self.param(f"{name}_bias", _forget_gate_open, (gates,))
            carries_on = jnp.pad(joined[::order], ((1, 0), (0, 0), (0, 0)))
            inputs = _dot(vectors, kernel, self.dtype) + bias[None]
            directions.append(_Direction(inputs, recurrent, slot_word[::order], carries_on))
        forward, backward = _scan(directions, self.dtype)
        return jnp.concatenate([forward, backward[::-1]], axis=-1)
