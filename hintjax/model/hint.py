"""HINT: the four parts joined (Figure 2)."""

import flax.linen as nn
import flax.struct
import jax.numpy as jnp
from jaxtyping import Array, Float

from hintjax.model.autoencoder import Autoencoder, TopicCode
from hintjax.model.batching.packing import Batch
from hintjax.model.context import Context, ContextEncoder
from hintjax.model.graph import DocumentHead
from hintjax.model.settings import HintSettings
from hintjax.model.topic_attention import TopicAttention, TopicWords


@flax.struct.dataclass
class Output:
    """What the model makes of one device's batch, and what a loss term may read. docs/model.md lists every array.

    >>> batch = make_batch([[[5, 9, 2], [7, 3]], [[4, 4, 8]]], labels=[1, 0])
    >>> output, _ = jax.jit(Hint(HintSettings(vocabulary=10, classes=2, topics=4)).init_with_output)(key, batch)
    >>> output.topics.mixture.sum(-1).round(3).tolist()  # three sentences, and one of padding
    [1.0, 1.0, 1.0, 0.0]

    Attributes:
        scores: For each document, one for each class or tag, or one standardised rating.
        logits: What the label's loss reads: the printed head's tanh of `scores`, or else `scores`.
        context: The words' states, the attention over them, and each sentence's state.
        topic_words: The attention that picks topic words, and each sentence's topic vector.
        topics: Each sentence's mixture of topics, its reconstruction, and the topics' own vectors.
        printed: Whether `model.topic_form` is "printed".
    """

    scores: Float[Array, "documents classes"]
    logits: Float[Array, "documents classes"]
    context: Context
    topic_words: TopicWords
    topics: TopicCode
    printed: bool = flax.struct.field(pytree_node=False)


def squash(scores: Float[Array, "... classes"], settings: HintSettings) -> Float[Array, "... classes"]:
    """The logits that `scores` give."""
    return jnp.tanh(scores) if settings.head == "printed" else scores


class Hint(nn.Module):
    """Classifies a packed batch.

    Besides "params" and "batch_stats" it has "constants": each word's weight in the topic attention, and the topic
    module's own word vectors. Training needs the random stream "noise". Under `pmap`, set `axis_name`.

    >>> batch = make_batch([[[5, 9, 2], [7, 3]], [[4, 4, 8]]], labels=[1, 0])
    >>> output, variables = jax.jit(Hint(HintSettings(vocabulary=10, classes=2, topics=4)).init_with_output)(key, batch)
    >>> output.logits.shape, sorted(variables)
    ((2, 2), ['batch_stats', 'constants', 'params'])
    """

    settings: HintSettings
    axis_name: str | None = None

    def setup(self) -> None:
        settings = self.settings
        rows = settings.transformer.pieces if settings.transformer else settings.vocabulary
        self.vectors = self.param("vectors", nn.initializers.normal(0.3), (rows, settings.vector_width))
        self.word_weights = self.variable("constants", "word_weights", jnp.ones, settings.vocabulary)
        if settings.topic_width is not None:
            shape = (settings.vocabulary, settings.topic_width)
            self.topic_vectors = self.variable("constants", "topic_vectors", jnp.zeros, shape)
        self.context = ContextEncoder(settings)
        self.topic_attention = TopicAttention(settings, self.axis_name)
        self.autoencoder = Autoencoder(settings)
        self.head = DocumentHead(settings)

    def __call__(self, batch: Batch, train: bool = False, vectors: Float[Array, "words width"] | None = None) -> Output:
        """`vectors` stands in for the embeddings of `batch.vector_rows`, for gradients with respect to those alone."""
        words, slot_word, slot_sentence, sentence_document, labels = map(jnp.asarray, batch[:5])
        if vectors is None:
            vectors = jnp.asarray(self.vectors)[batch.vector_rows]
        context = self.context(vectors, batch, train)

        shared = self.settings.topic_width is None
        topic_vectors = vectors if shared else jnp.asarray(self.topic_vectors.value)[words]
        weights = jnp.asarray(self.word_weights.value)[words][slot_word]
        topic_words = self.topic_attention(
            topic_vectors[slot_word], weights, slot_sentence, len(sentence_document), train
        )
        topics = self.autoencoder(topic_words.attended, topic_words.has_topic, train)

        scores = self.head(context.sentence_states, topics.mixture, sentence_document, len(labels), train)
        printed = self.settings.topic_form == "printed"
        return Output(scores, squash(scores, self.settings), context, topic_words, topics, printed)
