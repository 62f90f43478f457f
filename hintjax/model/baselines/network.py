"""Every neural baseline: word vectors, an optional mask, a reader and a linear classifier."""

import flax.linen as nn
import flax.struct
import jax.numpy as jnp
from jaxtyping import Array, Float

from hintjax.model.baselines.masks import WordMask
from hintjax.model.baselines.readers import Read, first_states
from hintjax.model.baselines.scholar import GAIN, Scholar
from hintjax.model.baselines.settings import BaselineSettings
from hintjax.model.batching.packing import NOWHERE, Batch
from hintjax.model.layers import dropout, word_dropout
from hintjax.model.transformer import Transformer, word_means


@flax.struct.dataclass
class BaselineOutput:
    """`terms` are the model's own loss terms, by document. `mixture` is Scholar's."""

    scores: Float[Array, "documents classes"]
    terms: dict[str, Float[Array, " documents"]]
    importance: Float[Array, "length rows"] | None = None
    mixture: Float[Array, "documents topics"] | None = None

    @property
    def logits(self) -> Float[Array, "documents classes"]:
        return self.scores


class Baseline(nn.Module):
    """Called as `Hint` is. All but HAN and Scholar want each document packed as one sentence."""

    settings: BaselineSettings
    axis_name: str | None = None

    @nn.compact
    def __call__(
        self, batch: Batch, train: bool = False, vectors: Float[Array, "words width"] | None = None
    ) -> BaselineOutput:
        settings = self.settings
        table = self.param("vectors", nn.initializers.normal(0.3), (settings.vocabulary, settings.vector_width))
        if vectors is None:
            vectors = jnp.asarray(table)[batch.vector_rows]
        classify = nn.Dense(settings.classes, kernel_init=nn.initializers.normal(0.02), name="classes")
        return self._classify(classify, vectors, batch, train)

    @nn.nowrap
    def _classify(
        self, classify: nn.Module, vectors: Float[Array, "words width"], batch: Batch, train: bool
    ) -> BaselineOutput:
        read, terms = self._read(vectors, batch, train)
        features = dropout(read.features, self.settings.sentence_dropout, train)
        return BaselineOutput(classify(features), terms, read.importance)

    @nn.nowrap
    def _read(self, vectors: Float[Array, "words width"], batch: Batch, train: bool) -> tuple[Read, dict[str, Array]]:
        settings, pieces, documents = self.settings, batch.pieces, len(batch.labels)
        if pieces is None:
            slots = word_dropout(self, jnp.asarray(batch.slot_word), settings.word_dropout, train)
            inputs, sentence = dropout(vectors, settings.vector_dropout, train), jnp.asarray(batch.slot_sentence)
        else:
            slots, inputs = jnp.asarray(pieces.slot_id), vectors
            sentence = jnp.where(pieces.word == NOWHERE, len(batch.sentence_document), pieces.sentence)

        masked = None
        if settings.mask != "none":
            document = jnp.append(batch.sentence_document, documents)[sentence]
            mask = WordMask(settings.mask, settings.mask_words, name="mask")
            masked = mask(vectors, slots, inputs[slots], document, documents, train)
            inputs, slots = masked.inputs.reshape(slots.size, -1), jnp.arange(slots.size).reshape(slots.shape)

        if pieces and settings.transformer:
            transformer = Transformer(settings.transformer, settings.dtype, settings.chunk_pieces, name="transformer")
            read = first_states(transformer(inputs[slots], pieces, train), batch)
        else:
            assert settings.reader is not None
            read = settings.reader(settings, name="reader")(inputs, slots, batch)
        if masked is None:
            return read, {}
        importance = masked.importance if pieces is None else word_means(masked.importance, batch)
        return read._replace(importance=importance), {"mask": masked.penalty}


class ScholarNetwork(Baseline):
    """Classifies a document's mixture of topics."""

    @nn.nowrap
    def _classify(
        self, classify: nn.Module, vectors: Float[Array, "words width"], batch: Batch, train: bool
    ) -> BaselineOutput:
        theta, reconstruction, kl = Scholar(self.settings, self.axis_name, name="scholar")(vectors, batch, train)
        return BaselineOutput(classify(GAIN * theta), {"reconstruction": reconstruction, "kl": kl}, mixture=theta)
