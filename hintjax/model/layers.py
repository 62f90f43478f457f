"""Dropout and batch normalisation for packed batches."""

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from hintjax.text.vocabulary import UNKNOWN


def dropout(values: Float[Array, "*shape"], rate: float, train: bool) -> Float[Array, "*shape"]:
    """For use in a compact module. All of the model's randomness comes from the one stream, "noise"."""
    return nn.Dropout(rate, deterministic=not train, rng_collection="noise")(values)


def word_dropout(module: nn.Module, slot_word: Int[Array, "*slots"], rate: float, train: bool) -> Int[Array, "*slots"]:
    """Replaces words by the unknown word, at random."""
    if not (train and rate):
        return slot_word
    return jnp.where(jax.random.bernoulli(module.make_rng("noise"), rate, slot_word.shape), UNKNOWN, slot_word)


class MaskedBatchNorm(nn.Module):
    """Batch normalisation over the real sentences of all devices.

    `nn.BatchNorm` averages the devices' means, which is wrong when they hold different numbers of sentences.
    """

    initial_scale: float = 1.0
    axis_name: str | None = None
    momentum: float = 0.9
    learn_scale: bool = True

    @nn.compact
    def __call__(
        self, values: Float[Array, "sentences width"], real: Bool[Array, " sentences"], train: bool
    ) -> Float[Array, "sentences width"]:
        chex.assert_shape(real, values.shape[:1])
        width = values.shape[1]
        running_mean = self.variable("batch_stats", "mean", jnp.zeros, width)
        running_variance = self.variable("batch_stats", "variance", jnp.ones, width)
        mean, variance = running_mean.value, running_variance.value
        if train:
            weights = real.astype(values.dtype)[:, None]
            count = jnp.maximum(self._total(weights), 1)
            mean = self._total(weights * values) / count
            variance = self._total(weights * (values - mean[None]) ** 2) / count
            if not self.is_initializing():
                running_mean.value += (1 - self.momentum) * (mean - running_mean.value)
                running_variance.value += (1 - self.momentum) * (variance - running_variance.value)
        scale = jnp.full(width, self.initial_scale)
        if self.learn_scale:
            scale = self.param("scale", nn.initializers.constant(self.initial_scale), (width,))
        bias = self.param("bias", nn.initializers.zeros, (width,))
        # Padding is far from the mean where the variance is near zero, and would overflow an exp further on.
        centred = jnp.where(real[:, None], values - mean[None], 0)
        return centred * (scale * jax.lax.rsqrt(variance + 1e-5))[None] + bias[None]

    def _total(self, values: Float[Array, "sentences width"]) -> Float[Array, " width"]:
        return jax.lax.psum(values.sum(0), self.axis_name) if self.axis_name else values.sum(0)
