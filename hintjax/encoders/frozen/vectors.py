"""A frozen model's clause vectors, each made once, and how they are pooled into documents."""

import logging
from pathlib import Path

import numpy as np
import scipy.sparse
from jaxtyping import Float

from hintjax.encoders.frozen.cache import Keyed
from hintjax.encoders.frozen.group import Clauses, Encoders
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners

_log = logging.getLogger(__name__)
_SLOW_SECONDS = 1800
_SURELY_QUICK = 500_000  # pieces


class ClauseVectors:
    """Remembers those of the training corpus, by their pieces, and those of the last documents that it was given."""

    def __init__(self, encoders: Encoders) -> None:
        self.encoders = encoders
        self._rows: dict[bytes, int] = {}
        self._corpus: tuple[Documents, Clauses] | None = None
        self._last: tuple[Documents, Clauses] | None = None

    def of_corpus(self, documents: Documents, cache: Path | None) -> Clauses:
        """Every host must call it."""
        if self._corpus and documents is self._corpus[0]:
            return self._corpus[1]
        folder = cache and cache / "sentences"
        assert documents.pieces is not None
        if len(documents.pieces.ids) > _SURELY_QUICK:
            seconds = self.encoders.seconds_for(documents, folder)
            if seconds > _SLOW_SECONDS:
                message = "Encoding this text will take about %d minutes, once. --config=lstm is quicker."
                _log.warning(message, round(seconds / 60))
        self._corpus = documents, self.encoders.clauses(documents, folder, across_hosts=True)
        self._rows = Keyed.of(documents).first_of
        return self._corpus[1]

    def of(self, documents: Documents) -> Clauses:
        """Do not change the result."""
        for known in (self._corpus, self._last):
            if known and documents is known[0]:
                return known[1]
        self._last = last = documents, self._find(documents)
        return last[1]

    def of_words(self, documents: Documents) -> Float[np.ndarray, "words width"]:
        """Each word's share of its sentence's vector. `of` then costs nothing more."""
        words, shares = self.encoders.words(documents), self._shares(documents)
        vectors = documents.by_clause().sum_sentences(words)
        for block, own in zip(self.encoders.blocks, shares.T, strict=True):
            vectors[:, block] /= own[:, None]
        self._last = documents, Clauses(vectors, shares)
        return words

    def _find(self, documents: Documents) -> Clauses:
        if self._corpus and len(documents.tokens):
            rows = [self._rows.get(key, -1) for key in Keyed.of(documents).keys]
            if min(rows) >= 0:
                return Clauses(self._corpus[1].vectors[rows], self._shares(documents))
        return self.encoders.clauses(documents)

    def _shares(self, documents: Documents) -> Float[np.ndarray, "clauses blocks"]:
        return documents.by_clause().sum_sentences(self.encoders.word_shares(documents))


def sentence_weights(documents: Documents) -> Float[np.ndarray, " sentences"]:
    """Each sentence's share of its document, by the root of its length."""
    roots, document = np.sqrt(documents.sentence_lengths), owners(documents.sentence_counts)
    return (roots / np.bincount(document, roots)[document]).astype(np.float32)


def weighted_sums(
    documents: Documents, values: Float[np.ndarray, "sentences width"]
) -> Float[np.ndarray, "documents width"]:
    parts = sentence_weights(documents), np.arange(len(values)), documents.document_starts
    return scipy.sparse.csr_array(parts, (len(documents), len(values))) @ values
