"""The baselines that read a document as one sequence: a CNN, an LSTM and BERT (HINT §5.2)."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from hintjax.model.baselines.settings import BaselineSettings
from hintjax.model.batching.packing import Batch
from hintjax.model.lstm import BiLSTM
from hintjax.model.segments import segment_max, segment_mean, segment_softmax, segment_sum

_WIDTHS = (3, 4, 5)


class Read(NamedTuple):
    """What a baseline makes of each document, and the weight that it gave each word, if it has any."""

    features: Float[Array, "documents features"]
    importance: Float[Array, "length rows"] | None = None


def slot_document(batch: Batch) -> Int[Array, "length rows"]:
    return jnp.append(batch.sentence_document, len(batch.labels))[batch.slot_sentence]


class Attention(nn.Module):
    """softmax(u . tanh(W h + b)) within each segment (Yang et al., 2016)."""

    units: int

    @nn.compact
    def __call__(
        self, states: Float[Array, "*items width"], segment: Int[Array, "*items"], segments: int
    ) -> tuple[Float[Array, "segments width"], Float[Array, "*items"]]:
        keys = jnp.tanh(nn.Dense(self.units, name="keys")(states.reshape(segment.size, -1)))
        logits = nn.Dense(1, use_bias=False, name="query")(keys).reshape(segment.shape)
        weights = segment_softmax(logits, segment, segments)
        return segment_sum(weights[..., None] * states, segment, segments), weights


class Cnn(nn.Module):
    """Filters over 3, 4 and 5 words, and each one's largest response. Beyond a document's ends are zeros."""

    settings: BaselineSettings

    @nn.compact
    def __call__(
        self, vectors: Float[Array, "words width"], slot_word: Int[Array, "length rows"], batch: Batch
    ) -> Read:
        document, filters = slot_document(batch), self.settings.filters
        responses = []
        for width in _WIDTHS:
            shape = (width, vectors.shape[1], filters)
            kernel = self.param(f"kernel_{width}", nn.initializers.lecun_normal(), shape)
            total = self.param(f"bias_{width}", nn.initializers.zeros, (filters,))[None, None]
            for tap in range(width):
                offset = tap - width // 2
                same = _shift(document, offset, -1) == document
                total += jnp.where(same[..., None], (vectors @ kernel[tap])[_shift(slot_word, offset, 0)], 0)
            responses.append(total)
        return Read(nn.relu(segment_max(jnp.concatenate(responses, -1), document, len(batch.labels))))


def _shift(slots: Int[Array, "length rows"], offset: int, padding: int) -> Int[Array, "length rows"]:
    """For each slot, the value `offset` positions further along its row."""
    margin = abs(offset)
    return jnp.pad(slots, ((margin, margin), (0, 0)), constant_values=padding)[margin + offset :][: len(slots)]


class Lstm(nn.Module):
    """A biLSTM whose states are pooled by their maximum, their mean or attention."""

    settings: BaselineSettings

    @nn.compact
    def __call__(
        self, vectors: Float[Array, "words width"], slot_word: Int[Array, "length rows"], batch: Batch
    ) -> Read:
        settings, document = self.settings, slot_document(batch)
        states = BiLSTM(settings.lstm_units, settings.dtype, name="lstm")(vectors, slot_word, document)
        if settings.pooling == "attention":
            return Read(*Attention(settings.attention_units, name="attention")(states, document, len(batch.labels)))
        return Read((segment_max if settings.pooling == "max" else segment_mean)(states, document, len(batch.labels)))


def first_states(states: Float[Array, "piece_rows piece_length width"], batch: Batch) -> Read:
    """BERT's state at each document's [CLS]."""
    assert batch.pieces is not None
    documents = len(batch.labels)
    document = jnp.append(batch.sentence_document, documents)[batch.pieces.sentence]
    return Read(segment_sum(states, jnp.where(batch.pieces.position == 0, document, documents), documents))
