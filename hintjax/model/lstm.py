"""A bidirectional LSTM over rows of sentences, whose state starts afresh at each sentence (HINT Eq. 1)."""

import functools

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

_State = Float[Array, "rows units"]


def _dot(left: Array, right: Array, dtype: str) -> Array:
    return jnp.dot(left.astype(dtype), right.astype(dtype), preferred_element_type=left.dtype)


def _sigmoid(x: Array) -> Array:
    return 0.5 * jnp.tanh(0.5 * x) + 0.5  # on CPU, tanh is much faster than exp and a division


def _cell(gates: Float[Array, "rows gates"], memory: _State) -> tuple[_State, _State]:
    write, forget, candidate, read = jnp.split(gates, 4, axis=-1)
    memory = _sigmoid(forget) * memory + _sigmoid(write) * jnp.tanh(candidate)
    return _sigmoid(read) * jnp.tanh(memory), memory


def _forward(
    inputs: Float[Array, "words gates"],
    kernel: Float[Array, "units gates"],
    slot_word: Int[Array, "length rows"],
    carries_on: Float[Array, "length rows 1"],
    reverse: bool,
    dtype: str,
) -> tuple[Float[Array, "length rows units"], tuple]:
    def step(carry: tuple[_State, _State], slots: tuple[Array, Array]) -> tuple[tuple[_State, _State], tuple]:
        word, keep = slots
        state, memory = carry[0] * keep, carry[1] * keep
        gates = inputs[word] + _dot(state, kernel, dtype)
        new = _cell(gates, memory)
        return new, (new[0], (gates, state, memory))

    zeros = jnp.zeros((slot_word.shape[1], kernel.shape[0]), inputs.dtype)
    states, saved = jax.lax.scan(step, (zeros, zeros), (slot_word, carries_on), reverse=reverse)[1]
    return states, (inputs, kernel, slot_word, carries_on, saved)


def _backward(reverse: bool, dtype: str, residuals: tuple, d_states: Array) -> tuple[Array, Array, None, None]:
    """The scan's gradient, with each step's share added up while it is still in the cache.

    Autodiff would keep a dozen [length, rows, units] arrays and is a fifth slower. `_cell` is still differentiated
    by JAX, so it can be changed freely.
    """
    inputs, kernel, slot_word, carries_on, saved = residuals
    transposed = kernel.T

    def step(carry: tuple, slots: tuple) -> tuple[tuple, None]:
        d_state, d_memory, d_inputs, d_kernel = carry
        (gates, state, memory), d_output, word, keep = slots
        d_gates, d_memory = jax.vjp(_cell, gates, memory)[1]((d_state + d_output, d_memory))
        d_state = _dot(d_gates, transposed, dtype)
        d_kernel += _dot(state.T, d_gates, dtype)
        return (d_state * keep, d_memory * keep, d_inputs.at[word].add(d_gates), d_kernel), None

    zeros = jnp.zeros_like(d_states[0])
    start = (zeros, zeros, jnp.zeros_like(inputs), jnp.zeros_like(kernel))
    totals, _ = jax.lax.scan(step, start, (saved, d_states, slot_word, carries_on), reverse=not reverse)
    return totals[2], totals[3], None, None


@functools.partial(jax.custom_vjp, nondiff_argnums=(4, 5))
def _scan(inputs: Array, kernel: Array, slot_word: Array, carries_on: Array, reverse: bool, dtype: str) -> Array:
    return _forward(inputs, kernel, slot_word, carries_on, reverse, dtype)[0]


_scan.defvjp(_forward, _backward)


def _forget_gate_open(key: Array, shape: tuple[int]) -> Float[Array, " gates"]:
    return jnp.repeat(jnp.array([0.0, 1.0, 0.0, 0.0]), shape[0] // 4)


class BiLSTM(nn.Module):
    """Reads `vectors[slot_word]`. The input projection is computed once for each distinct word, outside the scan."""

    units: int
    dtype: str = "float32"

    @nn.compact
    def __call__(
        self,
        vectors: Float[Array, "words width"],
        slot_word: Int[Array, "length rows"],
        slot_sentence: Int[Array, "length rows"],
    ) -> Float[Array, "length rows states"]:
        gates = 4 * self.units
        joined = (slot_sentence[1:] == slot_sentence[:-1]).astype(vectors.dtype)[..., None]
        states = []
        for name, reverse in (("forward", False), ("backward", True)):
            kernel = self.param(f"{name}_input", nn.initializers.glorot_uniform(), (vectors.shape[1], gates))
            recurrent = self.param(f"{name}_recurrent", nn.initializers.glorot_uniform(), (self.units, gates))
            bias = self.param(f"{name}_bias", _forget_gate_open, (gates,))
            carries_on = jnp.pad(joined, ((0, 1) if reverse else (1, 0), (0, 0), (0, 0)))
            inputs = _dot(vectors, kernel, self.dtype) + bias[None]
            states.append(_scan(inputs, recurrent, slot_word, carries_on, reverse, self.dtype))
        return jnp.concatenate(states, axis=-1)
