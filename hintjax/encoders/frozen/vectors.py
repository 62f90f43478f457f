"""A frozen model's clause vectors, each made once, and how they are pooled into documents."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int

from hintjax.encoders.frozen.cache import Keyed
from hintjax.encoders.frozen.group import Clauses, Encoders
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.spool import Spool

_log = logging.getLogger(__name__)
_SLOW_SECONDS = 1800
_SURELY_QUICK = 500_000  # pieces
_PIECE_WORDS = 30_000


class ClauseVectors:
    """Keeps those of the training corpus on disk, and those of the last documents that it was given in memory."""

    def __init__(self, encoders: Encoders) -> None:
        self.encoders = encoders
        self._corpus: tuple[Documents, Keyed, Spool] | None = None
        self._last: tuple[Documents, Clauses] | None = None

    def of_corpus(self, documents: Documents, cache: Path | None = None) -> Spool:
        """Returns each clause's vector. Every host must make the first call."""
        if self._corpus and documents is self._corpus[0]:
            return self._corpus[2]
        folder = cache and cache / "sentences"
        assert documents.pieces is not None
        if len(documents.pieces.ids) > _SURELY_QUICK:
            seconds = self.encoders.seconds_for(documents, folder)
            if seconds > _SLOW_SECONDS:
                message = "Encoding this text will take about %d minutes, once. --config=lstm is quicker."
                _log.warning(message, round(seconds / 60))
        vectors = Spool(len(documents.clause_lengths), self.encoders.width)
        self.encoders.fill(vectors, documents, folder, across_hosts=True)
        self._corpus = documents, Keyed.of(documents), vectors
        return vectors

    def of(self, documents: Documents) -> Clauses:
        """Do not change the result."""
        if not (last := self._last) or documents is not last[0]:
            self._last = last = documents, self._find(documents)
        return last[1]

    def in_pieces(self, documents: Documents) -> Iterator[tuple[Int[np.ndarray, " piece"], Documents, Clauses]]:
        """Yields a few documents at a time: their numbers, themselves, and their clauses."""
        for numbers in documents.pieces_of(_PIECE_WORDS):
            yield numbers, (piece := documents.select(numbers)), self._find(piece)

    def of_words(self, documents: Documents) -> Float[np.ndarray, "words width"]:
        """Each word's share of its sentence's vector. `of` then costs nothing more."""
        words, shares = self.encoders.words(documents), self.encoders.clause_shares(documents)
        vectors = documents.by_clause().sum_sentences(words)
        for block, own in zip(self.encoders.blocks, shares.T, strict=True):
            vectors[:, block] /= own[:, None]
        self._last = documents, Clauses(vectors, shares)
        return words

    def _find(self, documents: Documents) -> Clauses:
        if self._corpus and len(documents.tokens):
            _, keyed, vectors = self._corpus
            if (rows := keyed.find(Keyed.of(documents).keys)).min() >= 0:
                return Clauses(vectors[rows], self.encoders.clause_shares(documents))
        return self.encoders.clauses(documents)


def sentence_weights(documents: Documents) -> Float[np.ndarray, " sentences"]:
    """Each sentence's share of its document, by the root of its length."""
    roots, document = np.sqrt(documents.sentence_lengths), owners(documents.sentence_counts)
    return (roots / np.bincount(document, roots)[document]).astype(np.float32)


def weighted_sums(
    documents: Documents, values: Float[np.ndarray, "sentences width"]
) -> Float[np.ndarray, "documents width"]:
    parts = sentence_weights(documents), np.arange(len(values)), documents.document_starts
    return scipy.sparse.csr_array(parts, (len(documents), len(values))) @ values
