"""Sums and softmaxes over the words of each sentence or the sentences of each document.

An element whose segment equals the number of segments is padding, and counts for nothing.
"""

import chex
import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int

_NEGLIGIBLE = -1e30  # not minus infinity, which turns an empty segment into NaN


def segment_sum(values: Float[Array, "..."], segment: Int[ArrayLike, "..."], segments: int) -> Float[Array, "..."]:
    """Sums over the leading axes of `values`, which are those of `segment`."""
    chex.assert_shape(values, (*jnp.shape(segment), ...))
    return jnp.zeros((segments, *values.shape[jnp.ndim(segment) :]), values.dtype).at[segment].add(values, mode="drop")


def segment_mean(values: Float[Array, "..."], segment: Int[ArrayLike, "..."], segments: int) -> Float[Array, "..."]:
    """Zero for an empty segment."""
    counts = jnp.maximum(segment_sum(jnp.ones(jnp.shape(segment), values.dtype), segment, segments), 1)
    return segment_sum(values, segment, segments) / counts.reshape(-1, *[1] * (values.ndim - jnp.ndim(segment)))


def segment_max(values: Float[Array, "..."], segment: Int[ArrayLike, "..."], segments: int) -> Float[Array, "..."]:
    """Zero for an empty segment."""
    chex.assert_shape(values, (*jnp.shape(segment), ...))
    top = jnp.full((segments, *values.shape[jnp.ndim(segment) :]), _NEGLIGIBLE, values.dtype)
    top = top.at[segment].max(values, mode="drop")
    return jnp.where(top > _NEGLIGIBLE, top, 0)


def segment_softmax(
    logits: Float[Array, "*items"], segment: Int[ArrayLike, "*items"], segments: int
) -> Float[Array, "*items"]:
    """Weights that sum to one within each segment, and are zero on padding."""
    chex.assert_shape(logits, jnp.shape(segment))
    top = jnp.full(segments + 1, _NEGLIGIBLE, logits.dtype).at[segment].max(jax.lax.stop_gradient(logits))
    weights = jnp.where(jnp.asarray(segment) < segments, jnp.exp(logits - top[segment]), 0)
    return weights / jnp.maximum(segment_sum(weights, segment, segments + 1), 0.5)[segment]


def masked_softmax(logits: Float[Array, "... n"], mask: Bool[Array, "... n"]) -> Float[Array, "... n"]:
    return jnp.where(mask, jax.nn.softmax(jnp.where(mask, logits, _NEGLIGIBLE)), 0)


def unit(vectors: Float[Array, "... width"]) -> Float[Array, "... width"]:
    """Scales to length one. Zero stays zero, with a finite gradient."""
    return vectors * jax.lax.rsqrt(jnp.sum(vectors**2, -1, keepdims=True) + 1e-12)
