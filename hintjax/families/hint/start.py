"""What HINT's topic module starts from: TF-IDF weights, and topics from k-means."""

import logging
import warnings

import numpy as np
from jaxtyping import Bool, Float
from ml_collections import ConfigDict
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from hintjax.text.documents import Documents
from hintjax.text.vocabulary import PADDING, UNKNOWN, inverse_document_frequency

_log = logging.getLogger(__name__)

_CLUSTERED_WORDS = 1_000_000
_UNKNOWN_TFIDF = 1e-4  # HINT Appendix C


def word_weights(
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


def centroids(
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
