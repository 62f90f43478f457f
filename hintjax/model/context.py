"""Context representation: what a sentence says about the label (HINT §3.1.1)."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from hintjax.data.packing import Batch
from hintjax.model.layers import dropout
from hintjax.model.lstm import BiLSTM
from hintjax.model.segments import segment_softmax, segment_sum
from hintjax.model.settings import HintSettings
from hintjax.text.vocabulary import UNKNOWN


class Context(NamedTuple):
    """The paper's h, alpha and s."""

    word_states: Float[Array, "length rows states"]
    label_attention: Float[Array, "length rows"]
    sentence_states: Float[Array, "sentences states"]


class ContextEncoder(nn.Module):
    """A biLSTM (Eq. 1) and attention over its states (Eq. 2)."""

    settings: HintSettings

    @nn.compact
    def __call__(self, vectors: Float[Array, "words width"], batch: Batch, train: bool = False) -> Context:
        settings, sentences = self.settings, len(batch.sentence_document)
        slot_word, slot_sentence = jnp.asarray(batch.slot_word), jnp.asarray(batch.slot_sentence)
        if train and settings.word_dropout:
            hidden = jax.random.bernoulli(self.make_rng("noise"), settings.word_dropout, slot_word.shape)
            slot_word = jnp.where(hidden, UNKNOWN, slot_word)
        vectors = dropout(vectors, settings.vector_dropout, train)
        if train and settings.dropout:  # every occurrence has its own mask, so none can share a projection
            vectors = dropout(vectors[slot_word.ravel()], settings.dropout, train)
            slot_word = jnp.arange(slot_word.size).reshape(slot_word.shape)

        states = BiLSTM(settings.lstm_units, settings.dtype, name="lstm")(vectors, slot_word, slot_sentence)
        states = dropout(states, settings.dropout, train)

        dtype = None if settings.dtype == "float32" else settings.dtype
        keys = nn.Dense(settings.attention_units, dtype=dtype, name="keys")(states.reshape(slot_word.size, -1))
        logits = nn.Dense(1, use_bias=False, name="query")(jnp.tanh(keys.astype(states.dtype)))
        attention = segment_softmax(logits.reshape(slot_word.shape), slot_sentence, sentences)
        return Context(states, attention, segment_sum(attention[..., None] * states, slot_sentence, sentences))
