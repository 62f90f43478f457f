"""The autoencoder whose code is a sentence's mixture of topics (HINT Eq. 8)."""

from typing import NamedTuple

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from hintjax.model.layers import dropout
from hintjax.model.segments import unit
from hintjax.model.settings import HintSettings


class TopicCode(NamedTuple):
    """The paper's z, r' and W'. A sentence with no topic word has a mixture of zeros."""

    mixture: Float[Array, "sentences topics"]
    reconstruction: Float[Array, "sentences width"]
    decoder: Float[Array, "topics width"]


class Autoencoder(nn.Module):
    """As printed, z = softmax(W r + b) and r' = tanh(W' z + b').

    In the cosine form, z = softmax(sharpness * cos(W, r)) and r' = W' z, with topics of unit length. Without that
    length, Eq. 15 merges all topics.

    >>> module = Autoencoder(HintSettings(vocabulary=10, classes=2, topics=4))
    >>> found, _ = jax.jit(module.init_with_output)(key, jnp.ones((2, 6)), jnp.array([True, False]))
    >>> found.mixture.sum(-1).round(3).tolist()
    [1.0, 0.0]
    """

    settings: HintSettings

    @nn.compact
    def __call__(
        self, attended: Float[Array, "sentences width"], has_topic: Bool[Array, " sentences"], train: bool = False
    ) -> TopicCode:
        chex.assert_shape(has_topic, attended.shape[:1])
        settings, printed = self.settings, self.settings.topic_form == "printed"
        shape = (settings.topics, attended.shape[1])
        encoder = self.param("encoder", nn.initializers.glorot_uniform(), shape)
        decoder = self.param("decoder", nn.initializers.glorot_uniform(), shape)
        if printed:
            logits = attended @ encoder.T + self.param("encoder_bias", nn.initializers.zeros, shape[:1])[None]
        else:
            logits, decoder = settings.topic_sharpness * unit(attended) @ unit(encoder).T, unit(decoder)
        mixture = jnp.where(has_topic[:, None], jax.nn.softmax(logits), 0)
        reconstruction = dropout(mixture, settings.dropout, train) @ decoder
        if printed:
            bias = self.param("decoder_bias", nn.initializers.zeros, shape[1:])
            reconstruction = jnp.tanh(reconstruction + bias[None])
        return TopicCode(mixture, reconstruction, decoder)
