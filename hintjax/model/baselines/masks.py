"""Learned word masks: VMASK (Chen and Ji, 2020), L2X (Chen et al., 2018) and IBA (Schulz et al., 2020)."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from hintjax.model.segments import segment_mean, segment_softmax

_SCORER_UNITS = 300
_INITIAL_LOGIT = 2.0  # a mask that starts mostly open does not wreck a pretrained encoder
_L2X_TEMPERATURE = 0.5


class Masked(NamedTuple):
    """`penalty` is each sequence's information cost, averaged over its words."""

    inputs: Float[Array, "*slots width"]
    importance: Float[Array, "*slots"]
    penalty: Float[Array, " sequences"]


class WordMask(nn.Module):
    """Scores each word from its vector alone, and lets through as much of it as the score allows."""

    kind: str
    words: int  # how many L2X keeps

    @nn.compact
    def __call__(
        self,
        vectors: Float[Array, "distinct width"],
        slot_vector: Int[Array, "*slots"],
        inputs: Float[Array, "*slots width"],
        sequence: Int[Array, "*slots"],
        sequences: int,
        train: bool,
    ) -> Masked:
        """Masks `inputs`, which is `vectors[slot_vector]` after any dropout. A slot of no sequence passes unchanged."""
        # BERT's vectors are a tenth the size of GloVe's. Standardised, both suit one learning rate.
        centre = self.variable("constants", "centre", jnp.zeros, vectors.shape[1]).value
        spread = self.variable("constants", "spread", jnp.ones, vectors.shape[1]).value
        standard = (vectors - centre[None]) / spread[None]
        hidden = jnp.tanh(nn.Dense(_SCORER_UNITS, name="hidden")(standard / 3))
        score = nn.Dense(1, kernel_init=nn.initializers.normal(0.01), name="score")(hidden)[:, 0]
        logit = (score + _INITIAL_LOGIT)[slot_vector]  # keep against drop: the difference of VMASK's two logits

        importance, cost = jax.nn.sigmoid(logit), jnp.zeros_like(logit)
        if self.kind == "vmask":
            keep = _hard_sample(self.make_rng("noise"), logit) if train else importance
            masked, cost = keep[..., None] * inputs, bernoulli_kl(logit)
        elif self.kind == "l2x":
            importance = segment_softmax(logit, sequence, sequences)
            if train:
                keep = _subset_sample(self.make_rng("noise"), logit, sequence, sequences, self.words)
            else:
                keep = top_words(logit, sequence, self.words)
            masked = keep[..., None] * inputs
        else:
            noise = jax.random.normal(self.make_rng("noise"), inputs.shape) if train else jnp.zeros_like(inputs)
            filler = jnp.broadcast_to(centre, inputs.shape) + jnp.broadcast_to(spread, inputs.shape) * noise
            masked = importance[..., None] * inputs + (1 - importance[..., None]) * filler
            cost = gaussian_kl(logit, jnp.mean(standard**2, -1)[slot_vector])
        masked = jnp.where((sequence < sequences)[..., None], masked, inputs)
        return Masked(masked, importance, segment_mean(cost, sequence, sequences))


def bernoulli_kl(logit: Float[Array, "*slots"]) -> Float[Array, "*slots"]:
    """KL(Bernoulli(p) || Bernoulli(1/2)): log 2 less the mask's entropy."""
    keep = jax.nn.sigmoid(logit)
    return jnp.log(2) + keep * jax.nn.log_sigmoid(logit) + (1 - keep) * jax.nn.log_sigmoid(-logit)


def gaussian_kl(logit: Float[Array, "*slots"], mean_square: Float[Array, "*slots"]) -> Float[Array, "*slots"]:
    """KL(N(lambda x, (1 - lambda)^2) || N(0, 1)) for standardised x, averaged over its dimensions."""
    keep = jax.nn.sigmoid(logit)
    return 0.5 * (keep**2 * mean_square + (1 - keep) ** 2 - 1) - jax.nn.log_sigmoid(-logit)


def top_words(logit: Float[Array, "*slots"], sequence: Int[Array, "*slots"], count: int) -> Float[Array, "*slots"]:
    """One for the `count` best slots of each sequence. Of equals, the earlier slot wins."""
    order = jnp.lexsort((-logit.ravel(), sequence.ravel()))
    ordered = sequence.ravel()[order]
    rank = jnp.arange(len(order)) - jnp.searchsorted(ordered, ordered)
    return jnp.zeros(logit.size, logit.dtype).at[order].set(rank < count).reshape(logit.shape)


def _hard_sample(key: Array, logit: Float[Array, "*slots"]) -> Float[Array, "*slots"]:
    """A two-way Gumbel-softmax sample of zeros and ones, with the soft sample's gradient."""
    soft = jax.nn.sigmoid(logit + jax.random.logistic(key, logit.shape))
    return soft + jax.lax.stop_gradient(jnp.round(soft) - soft)


def _subset_sample(
    key: Array, logit: Float[Array, "*slots"], sequence: Int[Array, "*slots"], sequences: int, count: int
) -> Float[Array, "*slots"]:
    """The element-wise maximum of `count` Gumbel-softmax samples over each sequence's slots."""
    noisy = (logit[None] + jax.random.gumbel(key, (count, *logit.shape))) / _L2X_TEMPERATURE
    return jax.vmap(segment_softmax, (0, None, None))(noisy, sequence, sequences).max(0)
