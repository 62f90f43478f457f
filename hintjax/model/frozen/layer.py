"""One layer of `Transformer` for weights that never train, written for speed and for repeatable values.

A slot's result must not depend on where its sentence lies in a row, or on what lies beside it: low precision turns
a last-bit difference into one of 1e-3. So every sum along a row is a float32 matrix product, which adds its terms
in order, and for which the slots of other sentences are exact zeros.
"""

from collections.abc import Mapping
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

_HIGHEST = jax.lax.Precision.HIGHEST

LayerParams = Mapping[str, Mapping[str, np.ndarray | Array]]


def freeze(params: LayerParams, precision: str) -> LayerParams:
    """The parameters of `FrozenLayer`, from those of a layer of `Transformer`. Kernels become [outputs, inputs]."""
    frozen = dict(params)
    for name, dense in params.items():
        if "kernel" in dense:
            frozen[name] = {"bias": dense["bias"], "kernel": np.asarray(dense["kernel"], jnp.dtype(precision)).T}
    return frozen


class _Dense(nn.Module):
    """Rounds its inputs to the kernel's type, and adds up in 32 bits."""

    def __call__(self, inputs: Float[Array, "slots inputs"]) -> Float[Array, "slots outputs"]:
        params = self.variables["params"]
        kernel, bias = params["kernel"], params["bias"][None]
        if kernel.dtype == jnp.bfloat16:
            return jnp.einsum("si,oi->so", _to_bfloat16(inputs), kernel, preferred_element_type=jnp.float32) + bias
        return jnp.einsum("si,oi->so", inputs, kernel, precision=_HIGHEST) + bias


def _to_bfloat16(values: Float[Array, "slots units"]) -> Float[Array, "slots units"]:
    """Keeps the upper 16 bits, rounded. `astype` also looks after ties and NaN, which takes three times as long."""
    bits = jax.lax.bitcast_convert_type(values, jnp.uint32) + jnp.uint32(0x8000)
    return jax.lax.bitcast_convert_type((bits >> 16).astype(jnp.uint16), jnp.bfloat16)


class FrozenLayer(nn.Module):
    """Takes rows in which sequences lie end to end, and each slot's sequence. Its parameters come from `freeze`."""

    heads: int
    epsilon: float

    @nn.compact
    def __call__(
        self, states: Float[Array, "rows length width"], sequence: Int[Array, "rows length"]
    ) -> Float[Array, "rows length width"]:
        flat = states.reshape(-1, states.shape[-1])
        by_head = (*sequence.shape, self.heads, -1)
        query, key, value = (_Dense(name=name)(flat).reshape(by_head) for name in ("query", "key", "value"))
        attended = _attend(query, key, value, sequence).reshape(flat.shape)
        flat = nn.LayerNorm(self.epsilon, name="attention_norm")(flat + _Dense(name="attended")(attended))
        hidden = _gelu(_Dense(name="hidden")(flat))
        flat = nn.LayerNorm(self.epsilon, name="output_norm")(flat + _Dense(name="output")(hidden))
        return flat.reshape(states.shape)


def _gelu(x: Float[Array, "slots units"]) -> Float[Array, "slots units"]:
    return 0.5 * x * (1 + jax.lax.erf(x * 0.5**0.5))


_ByHead = Float[Array, "rows length heads size"]


def _attend(query: _ByHead, key: _ByHead, value: _ByHead, sequence: Int[Array, "rows length"]) -> _ByHead:
    scores = jnp.einsum("rqhd,rkhd->rhqk", query * query.shape[-1] ** -0.5, key, precision=_HIGHEST)
    scores = jnp.where(sequence[:, None, :, None] == sequence[:, None, None, :], scores, -jnp.inf)
    weights = jnp.exp(scores - scores.max(-1, keepdims=True))
    with_ones = jnp.concatenate([value, jnp.ones_like(value[..., :1])], -1)  # the last column sums the weights
    sums = jnp.einsum("rhqk,rkhd->rqhd", weights, with_ones, precision=_HIGHEST)
    return sums[..., :-1] / sums[..., -1:]


_States = Float[Array, "rows length width"]


def first_token_parts(
    layer: FrozenLayer, params: LayerParams, states: _States, sequence: Int[Array, "rows length"], parts: _States
) -> _States:
    """Each slot's part of its sequence's first state after a layer, given the layer's inputs and the parts before it.

    A slot's part grows by what the first token's attention reads from it. With each norm's scale and GELU's gate held
    at the first token's own values, the rest of the layer is linear, and takes each part alone. Biases are left out.
    """

    def dense(name: str, inputs: Array) -> Array:
        outputs: Any = _Dense().apply({"params": params[name]}, inputs.reshape(-1, inputs.shape[-1]))
        return outputs.reshape(*sequence.shape, -1)

    def linear(name: str, inputs: Array) -> Array:
        return dense(name, inputs) - params[name]["bias"][None, None]

    def norm(name: str, whole: Array, part: Array) -> Array:
        gain = params[name]["scale"][None, None] * jax.lax.rsqrt(whole.var(-1, keepdims=True) + layer.epsilon)
        return (part - part.mean(-1, keepdims=True)) * gain

    together = sequence[:, :, None] == sequence[:, None, :]
    first = jnp.take_along_axis(states, together.argmax(-1)[..., None], 1)  # in every slot of its sequence
    by_head = (*sequence.shape, layer.heads, -1)
    query = dense("query", first).reshape(by_head)
    key, value = (dense(name, states).reshape(by_head) for name in ("key", "value"))
    scores = (query * key).sum(-1) * query.shape[-1] ** -0.5
    totals = jax.nn.logsumexp(jnp.where(together[..., None], scores[:, None], -jnp.inf), 2)
    read = jnp.exp(scores - totals)[..., None] * value

    first += dense("attended", _attend(query, key, value, sequence).reshape(states.shape))
    parts = norm("attention_norm", first, parts + linear("attended", read.reshape(states.shape)))
    first = norm("attention_norm", first, first) + params["attention_norm"]["bias"][None, None]
    hidden = dense("hidden", first)
    gate = jax.scipy.special.ndtr(hidden)
    first += dense("output", gate * hidden)
    return norm("output_norm", first, parts + linear("output", gate * linear("hidden", parts)))
