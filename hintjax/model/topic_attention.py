"""The sampled attention that picks a sentence's topic words (HINT Eqs. 4-7, as set out in Table A2)."""

from typing import NamedTuple

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from hintjax.model.layers import MaskedBatchNorm, dropout
from hintjax.model.segments import segment_softmax, segment_sum, unit
from hintjax.model.settings import HintSettings


class TopicWords(NamedTuple):
    """The paper's beta and r, the TF-IDF vector that omega is inferred from, and omega's posterior."""

    attention: Float[Array, "length rows"]
    attended: Float[Array, "sentences width"]
    tfidf_vector: Float[Array, "sentences width"]
    mean: Float[Array, "sentences width"]
    log_variance: Float[Array, "sentences width"]
    has_topic: Bool[Array, " sentences"]


class TopicAttention(nn.Module):
    """Samples a query omega for each sentence, and attends with it. At inference omega is its mean.

    As printed, beta = softmax(relu(softmax(omega) . x)), which is close to uniform whatever omega is. The cosine form
    has beta = softmax(omega . x + log tfidf), so that omega corrects TF-IDF.

    >>> module = TopicAttention(HintSettings(vocabulary=10, classes=2, topic_attention="fixed"))
    >>> weights, sentence = jnp.array([[1.0], [3.0], [0.0]]), jnp.zeros((3, 1), int)
    >>> found = jax.jit(lambda: module.apply({}, jnp.ones((3, 1, 5)), weights, sentence, 1))()
    >>> found.attention[:, 0].round(2).tolist()
    [0.25, 0.75, 0.0]
    """

    settings: HintSettings
    axis_name: str | None = None

    @nn.compact
    def __call__(
        self,
        vectors: Float[Array, "length rows width"],
        weights: Float[Array, "length rows"],
        slot_sentence: Int[Array, "length rows"],
        sentences: int,
        train: bool = False,
    ) -> TopicWords:
        """`weights` is each word's IDF; repeats supply the TF. A word of weight zero takes no part."""
        settings, printed = self.settings, self.settings.topic_form == "printed"
        chex.assert_shape([weights, slot_sentence], vectors.shape[:2])
        if settings.topic_vector_dropout:  # Flax numbers its dropouts, so an idle one would change the others' noise
            vectors = dropout(vectors, settings.topic_vector_dropout, train)
        sentence = jnp.where(weights > 0, slot_sentence, sentences)
        log_weights = jnp.log(jnp.where(weights > 0, weights, 1))
        has_topic = segment_sum(weights, sentence, sentences) > 0
        tfidf = segment_softmax(log_weights, sentence, sentences)
        weighted = segment_sum(tfidf[..., None] * vectors, sentence, sentences)
        start = weighted if printed else unit(weighted)
        if settings.topic_attention == "fixed":
            return TopicWords(tfidf, weighted, start, jnp.zeros_like(start), jnp.zeros_like(start), has_topic)

        def infer(name: str) -> Float[Array, "sentences width"]:
            # The cosine form starts at the prior, so that a short run's attention is TF-IDF and not noise.
            norm = MaskedBatchNorm(1.0 if printed else 0.1, self.axis_name, name=f"{name}_norm")
            return norm(nn.Dense(start.shape[1], use_bias=False, name=name)(start), has_topic, train)

        mean, log_variance = infer("mean"), infer("log_variance")
        omega = mean
        if train and settings.topic_noise:
            noise = jax.random.normal(self.make_rng("noise"), mean.shape, mean.dtype)
            omega += settings.topic_noise * jnp.exp(0.5 * log_variance) * noise
        omega = dropout(jax.nn.softmax(omega) if printed else omega, settings.dropout, train)
        match = jnp.sum(omega[jnp.minimum(sentence, sentences - 1)] * vectors, axis=-1)
        attention = segment_softmax(nn.relu(match) if printed else match + log_weights, sentence, sentences)
        attended = segment_sum(attention[..., None] * vectors, sentence, sentences)
        return TopicWords(attention, attended, start, mean, log_variance, has_topic)
