"""The model's variables before the first step: word vectors, TF-IDF weights, and topics from k-means."""

import logging
import warnings
from typing import Any

import jax
import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from hintjax.data.packing import pack
from hintjax.model.hint import Hint
from hintjax.runtime.devices import to_host
from hintjax.runtime.trained import settings_of
from hintjax.text.documents import Documents
from hintjax.text.function_words import topic_word_mask
from hintjax.text.vocabulary import PADDING, UNKNOWN, Vocabulary, inverse_document_frequency
from hintjax.training.word_vectors import TrainingText, word_vectors

_log = logging.getLogger(__name__)

_CO_OCCURRENCE_WORDS = 8_000_000
_CLUSTERED_WORDS = 1_000_000
_UNKNOWN_TFIDF = 1e-4  # HINT Appendix C


def initial_variables(config: ConfigDict, vocabulary: Vocabulary, documents: Documents, classes: int) -> dict[str, Any]:
    """Everything is estimated from `documents`, the training split."""
    counts = np.zeros(len(vocabulary), np.int64)
    np.add.at(counts, documents.tokens, 1)
    sample = documents.sample(_CO_OCCURRENCE_WORDS, config.seed)
    text = TrainingText(vocabulary, sample, counts, topic_word_mask(vocabulary, counts))
    vectors, topic_vectors = word_vectors(config.data.vectors, config.model.topic_vectors, text, config.seed)
    read_by_topics = vectors if topic_vectors is None else topic_vectors

    uniform, printed = config.model.word_weights == "uniform", config.model.topic_form == "printed"
    weights = np.ones(len(vocabulary), np.float32) if uniform else inverse_document_frequency(documents, len(counts))
    if printed:
        weights[[PADDING, UNKNOWN]] = 0, _UNKNOWN_TFIDF
    else:
        weights *= text.topic_words & read_by_topics.any(axis=1)
    constants = {"word_weights": weights} | ({} if topic_vectors is None else {"topic_vectors": topic_vectors})

    settings = settings_of(config, classes, {"params": {"vectors": vectors}, "constants": constants})
    variables = to_host(jax.jit(Hint(settings).init)(jax.random.key(config.seed), pack(Documents.join([], []))))
    variables["constants"], variables["params"]["vectors"] = constants, vectors
    if not printed:
        centroids = _centroids(sample, weights, read_by_topics, settings.topics, config.seed)
        for matrix in variables["params"]["autoencoder"].values():
            matrix[: len(centroids)] = centroids
    return variables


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
    clusters = min(topics, np.count_nonzero(weights), len(np.unique(sentences[:5000].round(5), axis=0)))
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
