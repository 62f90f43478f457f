"""The hierarchical attention network (Yang et al., 2016)."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from hintjax.model.baselines.readers import Attention, Read
from hintjax.model.baselines.settings import BaselineSettings
from hintjax.model.batching.packing import Batch


class BiGru(nn.Module):
    """Reads `vectors[slot_vector]` along each row, and starts afresh wherever `segment` changes."""

    units: int

    @nn.compact
    def __call__(
        self,
        vectors: Float[Array, "n width"],
        slot_vector: Int[Array, "length rows"],
        segment: Int[Array, "length rows"],
    ) -> Float[Array, "length rows states"]:
        joined = (segment[1:] == segment[:-1]).astype(vectors.dtype)[..., None]
        states = []
        for name, reverse in (("forward", False), ("backward", True)):
            inputs = nn.Dense(3 * self.units, name=f"{name}_input")(vectors)[slot_vector]
            kernel = self.param(f"{name}_recurrent", nn.initializers.glorot_uniform(), (self.units, 3 * self.units))
            carries_on = jnp.pad(joined, ((0, 1) if reverse else (1, 0), (0, 0), (0, 0)))
            states.append(_scan(inputs, kernel, carries_on, reverse))
        return jnp.concatenate(states, -1)


def _scan(inputs: Array, kernel: Array, carries_on: Array, reverse: bool) -> Float[Array, "length rows units"]:
    def step(state: Array, slots: tuple[Array, Array]) -> tuple[Array, Array]:
        state *= slots[1]
        given, recalled = jnp.split(slots[0], 3, -1), jnp.split(state @ kernel, 3, -1)
        reset, update = nn.sigmoid(given[0] + recalled[0]), nn.sigmoid(given[1] + recalled[1])
        state = (1 - update) * state + update * jnp.tanh(given[2] + reset * recalled[2])
        return state, state

    zeros = jnp.zeros((inputs.shape[1], len(kernel)), inputs.dtype)
    return jax.lax.scan(step, zeros, (inputs, carries_on), reverse=reverse)[1]


class Han(nn.Module):
    """A biGRU with attention over each sentence's words, then another over the sentences.

    A word's importance is the product of its two attention weights, so a sentence's words sum to the sentence's own.
    """

    settings: BaselineSettings

    @nn.compact
    def __call__(
        self, vectors: Float[Array, "words width"], slot_word: Int[Array, "length rows"], batch: Batch
    ) -> Read:
        units, keys = self.settings.lstm_units, self.settings.attention_units
        slot_sentence, document = jnp.asarray(batch.slot_sentence), jnp.asarray(batch.sentence_document)
        states = BiGru(units, name="words")(vectors, slot_word, slot_sentence)
        sentences, word_weights = Attention(keys, name="word_attention")(states, slot_sentence, len(document))
        # The batch's sentences are in order, so they form one row.
        states = BiGru(units, name="sentences")(sentences, jnp.arange(len(document))[:, None], document[:, None])
        features, weights = Attention(keys, name="sentence_attention")(states[:, 0], document, len(batch.labels))
        return Read(features, word_weights * jnp.append(weights, 0)[slot_sentence])
