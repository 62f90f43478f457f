"""The model's variables before the first step: word vectors, TF-IDF weights, and topics from k-means."""

import logging
import warnings
from typing import Any

import jax
import numpy as np
from flax import traverse_util
from jaxtyping import Bool, Float
from ml_collections import ConfigDict
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from hintjax.baselines.settings import SCHOLAR_WORDS
from hintjax.batching.packing import pack
from hintjax.compute.devices import to_host
from hintjax.families.networks import network_of, settings_of
from hintjax.features.pretrained import read_weights
from hintjax.features.word_vectors import TrainingText, word_vectors
from hintjax.model.settings import TransformerSettings
from hintjax.text.documents import Documents
from hintjax.text.function_words import topic_word_mask
from hintjax.text.vocabulary import PADDING, UNKNOWN, Vocabulary, inverse_document_frequency

_log = logging.getLogger(__name__)

_CO_OCCURRENCE_WORDS = 8_000_000
_CLUSTERED_WORDS = 1_000_000
_UNKNOWN_TFIDF = 1e-4  # HINT Appendix C


def initial_variables(
    config: ConfigDict,
    vocabulary: Vocabulary,
    documents: Documents,
    classes: int,
    transformer: TransformerSettings | None = None,
) -> dict[str, Any]:
    """Everything is estimated from `documents`, the training split, or read from a pretrained model."""
    name, counts = config.model.name, np.zeros(len(vocabulary), np.int64)
    np.add.at(counts, documents.tokens, 1)
    sample = documents.sample(_CO_OCCURRENCE_WORDS, config.seed)
    text = TrainingText(vocabulary, sample, counts, topic_word_mask(vocabulary, counts))
    constants: dict[str, Any] = {}
    if name != "bert":
        topic_source = config.model.topic_vectors if name == "hint" else "encoder"
        vectors, topic_vectors = word_vectors(config.data.vectors, topic_source, text, config.seed)
    if name == "hint":
        read_by_topics = vectors if topic_vectors is None else topic_vectors
        constants["word_weights"] = _word_weights(config, documents, text.topic_words & read_by_topics.any(axis=1))
        constants |= {} if topic_vectors is None else {"topic_vectors": topic_vectors}
    elif name == "scholar":
        constants["scholar"] = _bag_of_words(text, len(documents))
    if transformer:
        vectors, encoder = read_weights(config.model.pretrained, transformer)
    if config.model.mask != "none":
        # The floor is for the vectors of a small corpus, which leave some dimensions empty until training.
        constants["mask"] = {"centre": vectors.mean(0), "spread": np.maximum(vectors.std(0), vectors.std() / 2)}

    settings = settings_of(config, classes, {"params": {"vectors": vectors}, "constants": constants}, transformer)
    nothing = pack(documents.select(np.arange(0)))

    def draw(key: jax.Array) -> dict[str, Any]:
        """Leaves out what is replaced below, so that it is never computed."""
        drawn = traverse_util.flatten_dict(network_of(settings).init(key, nothing))
        unused = {"constants", "vectors", "transformer"}
        return traverse_util.unflatten_dict({path: leaf for path, leaf in drawn.items() if unused.isdisjoint(path)})

    variables = to_host(jax.jit(draw)(jax.random.key(config.seed)))
    params = variables["params"]
    variables["constants"], params["vectors"] = constants, vectors
    if transformer:
        params.get("context", params)["transformer"] = encoder
    if name == "hint" and config.model.topic_form != "printed":
        centroids = _centroids(sample, constants["word_weights"], read_by_topics, settings.topics, config.seed)
        for matrix in params["autoencoder"].values():
            matrix[: len(centroids)] = centroids
    return variables


def _word_weights(
    config: ConfigDict, documents: Documents, topic_words: Bool[np.ndarray, " vocabulary"]
) -> Float[np.ndarray, " vocabulary"]:
    """Each word's weight in the topic attention."""
    weights = np.ones(len(topic_words), np.float32)
    if config.model.word_weights == "tfidf":
        weights = inverse_document_frequency(documents, len(topic_words))
    if config.model.topic_form != "printed":
        return weights * topic_words
    weights[[PADDING, UNKNOWN]] = 0, _UNKNOWN_TFIDF
    return weights


def _bag_of_words(text: TrainingText, documents: int) -> dict[str, np.ndarray]:
    """Scholar's words, their log frequencies, and their mean number in a document. Empty columns are impossible."""
    words = np.flatnonzero(text.topic_words & (text.counts > 0))[:SCHOLAR_WORDS]
    place, background = np.full(len(text.counts), SCHOLAR_WORDS, np.int32), np.full(SCHOLAR_WORDS, -1e4, np.float32)
    place[words], background[: len(words)] = np.arange(len(words)), np.log(text.counts[words])
    length = np.array([max(text.counts[words].sum() / documents, 1)], np.float32)
    return {"place": place, "background": background, "length": length}


def _centroids(
    documents: Documents,
    weights: Float[np.ndarray, " vocabulary"],
    vectors: Float[np.ndarray, "vocabulary width"],
    topics: int,
    seed: int,
) -> Float[np.ndarray, "clusters width"]:
    """k-means centroids of the sentences' unit TF-IDF vectors; fewer than `topics` if the text has too few."""
    sentences = documents.sample(_CLUSTERED_WORDS, seed).word_matrix(len(weights)) @ (weights[:, None] * vectors)
    sentences = sentences[sentences.any(axis=1)]
    clusters = min(topics, int(np.count_nonzero(weights)), len(np.unique(sentences[:5000].round(5), axis=0)))
    if clusters < topics:
        _log.warning(
            "The text has too few distinct topic words or sentences for %d topics; at most %d will be used. "
            "Add text, or lower --config.model.topics.",
            topics,
            clusters,
        )
    if not clusters:
        return vectors[:0]
    # One thread, because k-means adds up its threads' sums in whichever order they finish.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return normalize(
            KMeans(clusters, n_init=1, max_iter=60, random_state=seed).fit(normalize(sentences)).cluster_centers_
        )
