"""Scholar, a supervised neural topic model (Card, Tan and Smith, 2018)."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from hintjax.model.baselines.readers import slot_document
from hintjax.model.baselines.settings import SCHOLAR_WORDS, BaselineSettings
from hintjax.model.batching.packing import Batch
from hintjax.model.layers import MaskedBatchNorm, dropout
from hintjax.model.segments import segment_sum

GAIN = 10.0
"""Multiplies the mixture before the layers that read it. Its entries are near 1/K, so they would learn too slowly."""


class Mixture(NamedTuple):
    """The paper's theta, and the two terms of each document's negative ELBO, over the mean document's words."""

    theta: Float[Array, "documents topics"]
    reconstruction: Float[Array, " documents"]
    kl: Float[Array, " documents"]


class Scholar(nn.Module):
    """A logistic-normal mixture of topics, from which words are drawn by softmax(background + theta B).

    It sees the commonest content words alone. The constant "place" gives each word's column of B, or `SCHOLAR_WORDS`.
    """

    settings: BaselineSettings
    axis_name: str | None = None

    @nn.compact
    def __call__(self, vectors: Float[Array, "words width"], batch: Batch, train: bool) -> Mixture:
        settings, documents = self.settings, len(batch.labels)
        place = self.variable("constants", "place", jnp.zeros, settings.vocabulary, jnp.int32).value
        background = self.variable("constants", "background", jnp.zeros, SCHOLAR_WORDS).value
        length = self.variable("constants", "length", jnp.ones, 1).value[0]
        column = jnp.asarray(place)[batch.words][batch.slot_word]
        document = jnp.where(column < SCHOLAR_WORDS, slot_document(batch), documents)
        counts = jnp.zeros((documents, SCHOLAR_WORDS), vectors.dtype).at[document, column].add(1, mode="drop")

        total = segment_sum(vectors[batch.slot_word], document, documents)
        words = jnp.maximum(counts.sum(-1), 1)
        hidden = nn.softplus(total * jax.lax.rsqrt(words)[:, None])
        hidden, real = dropout(hidden, settings.sentence_dropout, train), jnp.asarray(batch.labels) >= 0

        def infer(name: str) -> Float[Array, "documents topics"]:
            # A scale that could learn would shrink to meet the prior, and every document would get the same mixture.
            norm = MaskedBatchNorm(1.0, self.axis_name, learn_scale=False, name=f"{name}_norm")
            return norm(nn.Dense(settings.topics, use_bias=False, name=name)(hidden), real, train)

        mean, log_variance = infer("mean"), infer("log_variance")
        noise = jax.random.normal(self.make_rng("noise"), mean.shape) if train else 0
        theta = jax.nn.softmax(mean + jnp.exp(0.5 * log_variance) * noise)
        topics = self.param("topics", nn.initializers.normal(0.05), (settings.topics, SCHOLAR_WORDS))
        log_words = jax.nn.log_softmax(background[None] + GAIN * theta @ topics)
        kl = 0.5 * jnp.sum(mean**2 + jnp.expm1(log_variance) - log_variance, -1)
        return Mixture(theta, -jnp.sum(counts * log_words, -1) / length, kl / length)
