"""Context representation: what a sentence says about the label (HINT §3.1.1)."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float

from hintjax.model.batching.packing import Batch
from hintjax.model.layers import dropout, word_dropout
from hintjax.model.lstm import BiLSTM
from hintjax.model.segments import segment_softmax, segment_sum
from hintjax.model.settings import HintSettings
from hintjax.model.transformer import Transformer, word_means


class Context(NamedTuple):
    """The paper's h, alpha and s."""

    word_states: Float[Array, "length rows states"]
    label_attention: Float[Array, "length rows"]
    sentence_states: Float[Array, "sentences states"]


class ContextEncoder(nn.Module):
    """A biLSTM (Eq. 1) or a pretrained transformer, and attention over its states (Eq. 2).

    >>> batch = make_batch([[[5, 9, 2], [7, 3]], [[4, 4, 8]]], labels=[1, 0])
    >>> module = ContextEncoder(HintSettings(vocabulary=10, classes=2, topics=4))
    >>> found, _ = jax.eval_shape(lambda: module.init_with_output(key, jnp.ones((16, 5)), batch))
    >>> found.sentence_states.shape
    (4, 300)
    """

    settings: HintSettings

    @nn.compact
    def __call__(self, vectors: Float[Array, "words width"], batch: Batch, train: bool = False) -> Context:
        settings, sentences = self.settings, len(batch.sentence_document)
        slot_sentence = jnp.asarray(batch.slot_sentence)
        if settings.transformer and batch.pieces:
            transformer = Transformer(settings.transformer, settings.dtype, settings.chunk_pieces, name="transformer")
            states = word_means(transformer(vectors[batch.pieces.slot_id], batch.pieces, train), batch)
        else:
            states = self._lstm_states(vectors, batch, train)

        dtype = None if settings.dtype == "float32" else settings.dtype
        keys = nn.Dense(settings.attention_units, dtype=dtype, name="keys")(states.reshape(slot_sentence.size, -1))
        logits = nn.Dense(1, use_bias=False, name="query")(jnp.tanh(keys.astype(states.dtype)))
        attention = segment_softmax(logits.reshape(slot_sentence.shape), slot_sentence, sentences)
        return Context(states, attention, segment_sum(attention[..., None] * states, slot_sentence, sentences))

    @nn.nowrap
    def _lstm_states(
        self, vectors: Float[Array, "words width"], batch: Batch, train: bool
    ) -> Float[Array, "length rows states"]:
        settings = self.settings
        slot_word = word_dropout(self, jnp.asarray(batch.slot_word), settings.word_dropout, train)
        vectors = dropout(vectors, settings.vector_dropout, train)
        if train and settings.dropout:  # every occurrence has its own mask, so none can share a projection
            vectors = dropout(vectors[slot_word.ravel()], settings.dropout, train)
            slot_word = jnp.arange(slot_word.size).reshape(slot_word.shape)
        lstm = BiLSTM(settings.lstm_units, settings.dtype, name="lstm")
        return dropout(lstm(vectors, slot_word, jnp.asarray(batch.slot_sentence)), settings.dropout, train)
