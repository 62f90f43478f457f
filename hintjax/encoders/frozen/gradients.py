"""Integrated gradients (Sundararajan et al., 2017) through a frozen encoder, to set beside the exact shares."""

import functools
from collections.abc import Iterator
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from hintjax.encoders.frozen.single import FrozenEncoder
from hintjax.model.frozen.layer import FrozenLayer, freeze
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners

_States = Float[Array, "rows length width"]


def integrated_gradients(
    encoder: FrozenEncoder, documents: Documents, slopes: Float[np.ndarray, "sentences tapped"], steps: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Words and their values, a batch at a time, by the midpoint rule."""
    layers = [freeze(encoder.weights.layer(number), "float32") for number in range(encoder.depth)]
    stacked = jax.device_put(jax.tree.map(lambda *arrays: np.stack(arrays), *layers))
    params, taps = encoder.embedding, tuple(encoder.record["layers"])
    normalised = encoder.record.get("normalised", False)
    gradient = functools.partial(_gradient, encoder.module, taps, normalised, params["input_norm"], stacked)
    sequences = encoder.sequences(documents)
    sentence = owners(documents.sentence_lengths)[sequences.sentence_starts[:-1]]
    slopes = slopes[sentence] * sequences.sum_sentences(encoder.word_shares(documents)[:, None]).astype(np.float32)
    for placed, elements in encoder.batches(documents, devices=1):
        vectors = encoder.weights.pieces[elements.ids].astype(np.float32)
        moving = vectors * elements.is_own[:, None]
        fixed = vectors - moving + params["positions"][elements.position] + params["segment"]
        is_pooled = encoder.is_pooled(elements)
        weights = placed.spread(is_pooled / np.bincount(elements.sequence, is_pooled)[elements.sequence])[0]
        sequence = placed.spread(elements.sequence, -1)[0]
        slot_slopes = placed.spread(slopes[placed.sequences][elements.sequence])[0]
        values = np.zeros(len(vectors))
        for step in range(steps):
            point = placed.spread(fixed + moving * ((step + 0.5) / steps))[0]
            found = np.asarray(gradient(point, sequence, weights, slot_slopes)).reshape(-1, vectors.shape[1])
            values += (found[placed.slots] * moving).sum(1) / steps
        yield elements.words, np.bincount(owners(elements.piece_counts), values[elements.is_own], len(elements.words))


@functools.partial(jax.jit, static_argnums=(0, 1, 2))
def _gradient(
    module: FrozenLayer,
    taps: tuple[int, ...],
    normalised: bool,
    input_norm: Any,
    layers: Any,
    vectors: _States,
    sequence: Int[Array, "rows length"],
    weights: Float[Array, "rows length"],
    slopes: Float[Array, "rows length tapped"],
) -> _States:
    def layer(states: Any, params: Any) -> tuple[Any, Any]:
        after = module.apply({"params": params}, states, sequence)
        return after, after

    def shares(states: Array) -> Array:
        """Each slot's share of its sentence's vector."""
        states *= weights[..., None]
        if not normalised:
            return states
        pooled = (sequence[:, :, None] == sequence[:, None, :]).astype(states.dtype) @ states
        return states * jax.lax.rsqrt(jnp.square(pooled).sum(-1, keepdims=True) + 1e-12)  # padding has no length

    def score(vectors: Array) -> Array:
        _, states = jax.lax.scan(layer, nn.LayerNorm(module.epsilon).apply({"params": input_norm}, vectors), layers)
        return (jnp.concatenate([shares(states[tap - 1]) for tap in taps], -1) * slopes).sum()

    return jax.grad(score)(vectors)
