"""HINT with an encoder that is trained: the biLSTM, or a transformer."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict

from hintjax.analysis.mentions import NO_TOPIC, Codes
from hintjax.analysis.topics.rules import TopicMap
from hintjax.data.targets import target_of
from hintjax.encoders.words.tables import training_text, word_vectors
from hintjax.errors import InputError
from hintjax.families.network import NetworkFamily
from hintjax.families.protocol import Parts
from hintjax.model.batching.packing import Batch
from hintjax.model.contributions import contributions, sentence_scores
from hintjax.model.hint import Hint
from hintjax.model.regularisers import widen
from hintjax.model.segments import unit
from hintjax.model.settings import HintSettings
from hintjax.text.documents import Documents
from hintjax.training.compute.inference import Levels

_PAPER_WORDS = 10


class HintFamily(NetworkFamily):
    module, settings_type = Hint, HintSettings
    absent_terms = frozenset({"mask", "drift"})
    methods = ("contribution", "label_attention", "topic_attention")

    @classmethod
    def has_transformer(cls, config: ConfigDict) -> bool:
        return config.model.encoder == "transformer"

    @classmethod
    def check(cls, config: ConfigDict, resuming: bool = False) -> None:
        if cls.has_transformer(config) and config.model.topic_vectors == "encoder":
            raise InputError("A transformer has no word vectors to share. Set model.topic_vectors to corpus or a file.")
        if config.model.head == "printed" and target_of(config.data.target).read_as in ("rating", "tags"):
            raise InputError(
                f"The printed head predicts classes. For --target={config.data.target}, use another recipe."
            )
        cls.check_network(config, resuming)

    @classmethod
    def sources(cls, config: ConfigDict) -> list[str]:
        return ["data.vectors", "model.topic_vectors", *(["model.pretrained"] if cls.has_transformer(config) else [])]

    def settings_for(self, variables: Any, **own: Any) -> HintSettings:
        constants = variables["constants"]
        topic_width = constants["topic_vectors"].shape[1] if "topic_vectors" in constants else None
        return super().settings_for(variables, vocabulary=len(constants["word_weights"]), topic_width=topic_width)

    def initial_from(self, documents: Documents) -> Any:
        from hintjax.families.hint.start import centroids, word_weights  # scikit-learn is slow to import

        config, text = self.config, training_text(self.vocabulary, documents, self.config.seed)
        vectors, topic_vectors = word_vectors(
            config.data.vectors, config.model.topic_vectors, text, config.seed, config.data.rescale_vectors
        )
        read_by_topics = vectors if topic_vectors is None else topic_vectors
        constants = {"word_weights": word_weights(config, documents, text.topic_words & read_by_topics.any(axis=1))}
        if topic_vectors is not None:
            constants["topic_vectors"] = topic_vectors
        variables = self.drawn(documents, vectors, constants)
        if config.model.topic_form != "printed":
            found = centroids(
                text.documents, constants["word_weights"], read_by_topics, config.model.topics, config.seed
            )
            for matrix in variables["params"]["autoencoder"].values():
                matrix[: len(found)] = found
        return variables

    def logits(self, scores: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, "n outputs"]:
        return np.tanh(scores) if self.config.model.head == "printed" else scores

    def parts(self, documents: Documents, words: bool = True) -> Parts:
        found = self.run(_with_words if words else _without_words, documents)
        topics = Codes.certain(*(found.sentences[name] for name in ("topic", "largest_z", "fit", "vectors", "scores")))
        whole = Parts(
            found.documents["scores"], found.documents["base"], found.sentences["contribution"], topics=topics
        )
        return whole._replace(**found.words)

    def trained_topics(self) -> TopicMap:
        decoder = np.asarray(self.variables["params"]["autoencoder"]["decoder"])
        return TopicMap(decoder / np.linalg.norm(decoder, axis=1, keepdims=True))

    def paper_topics(self) -> tuple[list[list[str]], Float[np.ndarray, "topics outputs"]]:
        """The words are the vocabulary ranked by E W_c, which favours rare words."""
        params, constants = self.variables["params"], self.variables["constants"]
        encoder = params["autoencoder"]["encoder"]
        usable = self.vocabulary.is_word & (constants["word_weights"] > 0)
        matches = encoder @ constants.get("topic_vectors", params["vectors"]).T
        words = [self.vocabulary.best(line, usable, _PAPER_WORDS) for line in matches]
        width = len(params["head"]["project"]["kernel"])
        states = widen(jnp.asarray(encoder), width)[:, :width]
        return words, np.asarray(jax.jit(sentence_scores, static_argnums=0)(self.settings, params["head"], states))


def _with_words(network: Any, variables: Any, batch: Batch) -> Levels:
    output = network.apply(variables, batch)
    head, topics, words = variables["params"]["head"], output.topics, output.topic_words
    parts = contributions(network.settings, head, output, batch)
    topic = topics.mixture.argmax(-1)
    return Levels(
        documents={"scores": output.scores, "base": parts.base},
        sentences={
            "topic": jnp.where(words.has_topic, topic, NO_TOPIC),
            "largest_z": topics.mixture.max(-1),
            "fit": jnp.sum(topics.decoder[topic] * words.tfidf_vector, -1),
            "vectors": unit(words.attended),
            "scores": sentence_scores(network.settings, head, output.context.sentence_states),
            "contribution": parts.sentences,
        },
        words={
            "label_attention": output.context.label_attention,
            "topic_attention": words.attention,
            "words": parts.words,
        },
    )


def _without_words(network: Any, variables: Any, batch: Batch) -> Levels:
    """The compiler leaves out what is not returned."""
    return _with_words(network, variables, batch)._replace(words={})
