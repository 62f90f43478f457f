"""HINT's regularisers, as functions of plain arrays (§3.1.2). Norms are Frobenius, on the K x K matrix."""

import chex
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from hintjax.model.segments import unit

EPSILON = 1e-12  # under each square root, so that the gradient is finite at zero
OCCURRENCE_FLOOR = 1e-4  # or 1 / (g_a g_b) overflows float32 once it is squared
ALPHA = 0.5


def _norm(matrices: Float[Array, "*batch topics topics"]) -> Float[Array, "*batch"]:
    return jnp.sqrt(jnp.sum(matrices**2, axis=(-2, -1)) + EPSILON)


def _outer(occurrence: Float[Array, "documents topics"]) -> Float[Array, "documents topics topics"]:
    """P (Eq. 16)."""
    return occurrence[:, :, None] * occurrence[:, None, :]


def widen(vectors: Float[Array, "n width"], width: int) -> Float[Array, "n wider"]:
    """Appends zeros, which embeds the narrower of the topic and context spaces in the wider, keeping all angles."""
    return jnp.pad(vectors, ((0, 0), (0, max(width - vectors.shape[1], 0))))


def orthogonality(
    reconstruction: Float[Array, "sentences width"], states: Float[Array, "sentences states"], printed: bool
) -> Float[Array, " sentences"]:
    """Eq. 10: |r' . s| as printed, otherwise cos(r', s) squared, which shrinking s cannot satisfy.

    >>> orthogonality(jnp.array([[1.0, 0.0]]), jnp.array([[3.0, 3.0]]), printed=False).round(3).tolist()
    [0.5]
    """
    chex.assert_equal_shape_prefix([reconstruction, states], 1)
    reconstruction, states = widen(reconstruction, states.shape[1]), widen(states, reconstruction.shape[1])
    if printed:
        return jnp.sqrt(jnp.sum(reconstruction * states, axis=-1) ** 2 + EPSILON)
    return jnp.sum(unit(reconstruction) * unit(states), axis=-1) ** 2


def uniqueness(decoder: Float[Array, "topics width"]) -> Float[Array, ""]:
    """Eq. 11: ||W' W'^T - I||.

    >>> round(float(uniqueness(jnp.eye(2))), 3), round(float(uniqueness(jnp.array([[1.0, 0], [1, 0]]))), 3)
    (0.0, 1.414)
    """
    return _norm(decoder @ decoder.T - jnp.eye(len(decoder), dtype=decoder.dtype))


def discrepancy(
    decoder: Float[Array, "topics width"], occurrence: Float[Array, "documents topics"]
) -> Float[Array, " documents"]:
    """Eq. 15: ||1 - P * W' W'^T||, with `occurrence` the paper's g.

    >>> round(float(discrepancy(jnp.eye(2), jnp.array([[1.0, 0.0]]))[0]) ** 2, 3)
    3.0
    """
    chex.assert_shape(occurrence, (None, len(decoder)))
    return _norm(1 - _outer(occurrence) * (decoder @ decoder.T)[None])


def scaled_discrepancy(
    decoder: Float[Array, "topics width"], occurrence: Float[Array, "documents topics"]
) -> Float[Array, " documents"]:
    """Eq. 13's 1 - cos between two topics drawn from a document's g, on average: 1 - |g W'|^2 for unit topics.

    To first order it is 1 + K (Eq. 15 - K): the same pull, at a strength that does not fall with K.
    """
    chex.assert_shape(occurrence, (None, len(decoder)))
    return 1 - jnp.sum((occurrence @ unit(decoder)) ** 2, -1)


def combined(
    decoder: Float[Array, "topics width"], occurrence: Float[Array, "documents topics"]
) -> Float[Array, " documents"]:
    """Eq. 17: ||W' W'^T - (alpha I + (1 - alpha) / P)||, with P inverted element by element.

    >>> round(float(combined(jnp.eye(2), jnp.array([[0.5, 0.5]]))[0]) ** 2, 3)
    12.5
    """
    chex.assert_shape(occurrence, (None, len(decoder)))
    inverse = jax.lax.reciprocal(_outer(jnp.maximum(occurrence, OCCURRENCE_FLOOR)))
    residual = decoder @ decoder.T - ALPHA * jnp.eye(len(decoder), dtype=decoder.dtype)
    return _norm(residual[None] - (1 - ALPHA) * inverse)
