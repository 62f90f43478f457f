"""A frozen model's sentence vectors, each made once, and how they are pooled into documents."""

import logging
from pathlib import Path

import numpy as np
import scipy.sparse
from jaxtyping import Float

from hintjax.encoders.frozen.cache import Keyed
from hintjax.encoders.frozen.group import Encoders
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners

_log = logging.getLogger(__name__)
_SLOW_SECONDS = 1800
_SURELY_QUICK = 500_000  # pieces


class SentenceVectors:
    """Remembers those of the training corpus, by their pieces, and those of the last documents that it was given."""

    def __init__(self, encoders: Encoders) -> None:
        self.encoders = encoders
        self._rows: dict[bytes, int] = {}
        self._corpus = np.zeros((0, encoders.width), np.float32)
        self._corpus_documents: Documents | None = None
        self._last: tuple[Documents | None, np.ndarray] = None, self._corpus

    def of_corpus(self, documents: Documents, cache: Path | None) -> Float[np.ndarray, "sentences width"]:
        """Every host must call it."""
        if documents is self._corpus_documents:
            return self._corpus
        folder = cache and cache / "sentences"
        assert documents.pieces is not None
        if len(documents.pieces.ids) > _SURELY_QUICK:
            seconds = self.encoders.seconds_for(documents, folder)
            if seconds > _SLOW_SECONDS:
                message = "Encoding this text will take about %d minutes, once. --config=lstm is quicker."
                _log.warning(message, round(seconds / 60))
        self._corpus = self.encoders.sentences(documents, folder, across_hosts=True)
        self._corpus_documents = documents
        self._rows = {key: row for row, key in enumerate(Keyed.of(documents).keys)}
        return self._corpus

    def of(self, documents: Documents) -> Float[np.ndarray, "sentences width"]:
        """Do not change the result."""
        if documents is self._corpus_documents:
            return self._corpus
        last = self._last
        if documents is not last[0]:
            self._last = last = documents, self._find(documents)
        return last[1]

    def _find(self, documents: Documents) -> Float[np.ndarray, "sentences width"]:
        if self._rows and len(documents.tokens):
            rows = [self._rows.get(key, -1) for key in Keyed.of(documents).keys]
            if min(rows) >= 0:
                return self._corpus[rows]
        return self.encoders.sentences(documents)

    def of_words(self, documents: Documents) -> Float[np.ndarray, "words width"]:
        """Each word's share of its sentence's vector. `of` then costs nothing more."""
        words = self.encoders.words(documents)
        self._last = documents, documents.sum_sentences(words)
        return words

    def word_shares(self, documents: Documents) -> Float[np.ndarray, "words blocks"]:
        """Each word's share of the pieces that are pooled, with an equal part of the marks and the prefix."""
        if documents.pieces is None or not len(documents.tokens):
            return np.zeros((0, len(self.encoders.blocks)), np.float32)
        records = [record for record in self.encoders.manifest["encoders"] for _ in record["layers"]]
        extra = np.array([2 + len(record["prefix_ids"]) - record.get("skipped", 0) for record in records])
        by_mean = np.array([not record.get("first_token") for record in records])
        sentence = owners(documents.sentence_lengths)
        own = documents.pieces.counts[:, None] * by_mean + extra / documents.sentence_lengths[sentence, None]
        return (own / documents.sum_sentences(own)[sentence]).astype(np.float32)


def sentence_weights(documents: Documents) -> Float[np.ndarray, " sentences"]:
    """Each sentence's share of its document, by the root of its length."""
    roots, document = np.sqrt(documents.sentence_lengths), owners(documents.sentence_counts)
    return (roots / np.bincount(document, roots)[document]).astype(np.float32)


def weighted_sums(
    documents: Documents, values: Float[np.ndarray, "sentences width"]
) -> Float[np.ndarray, "documents width"]:
    parts = sentence_weights(documents), np.arange(len(values)), documents.document_starts
    return scipy.sparse.csr_array(parts, (len(documents), len(values))) @ values
