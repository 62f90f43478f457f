"""Many documents as three flat arrays, so that memory stays near four bytes a word."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import scipy.sparse
from jaxtyping import Bool, Int


def starts_of(lengths: Int[np.ndarray, " n"]) -> Int[np.ndarray, " n+1"]:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: Int[np.ndarray, " n"], lengths: Int[np.ndarray, " n"]) -> Int[np.ndarray, " total"]:
    """`arange(start, start + length)` for each pair, end to end."""
    offsets = starts_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


@dataclasses.dataclass(frozen=True)
class Documents:
    """Word ids; where each sentence starts among the words; where each document starts among the sentences."""

    tokens: Int[np.ndarray, " words"]
    sentence_starts: Int[np.ndarray, " sentence_edges"]
    document_starts: Int[np.ndarray, " document_edges"]

    @classmethod
    def join(cls, tokens: Sequence[np.ndarray], sentence_lengths: Sequence[np.ndarray]) -> "Documents":
        """From each document's word ids and sentence lengths."""
        none = np.zeros(0, np.int32)
        return cls(
            np.concatenate([none, *tokens], dtype=np.int32),
            starts_of(np.concatenate([none, *sentence_lengths])),
            starts_of(np.array([len(lengths) for lengths in sentence_lengths], np.int64)),
        )

    def __len__(self) -> int:
        return len(self.document_starts) - 1

    @property
    def sentence_lengths(self) -> Int[np.ndarray, " sentences"]:
        return np.diff(self.sentence_starts)

    @property
    def sentence_counts(self) -> Int[np.ndarray, " documents"]:
        return np.diff(self.document_starts)

    @property
    def word_counts(self) -> Int[np.ndarray, " documents"]:
        return np.diff(self.sentence_starts[self.document_starts])

    def select(self, documents: Int[np.ndarray, " chosen"]) -> "Documents":
        counts = self.document_starts[documents + 1] - self.document_starts[documents]
        return self._gather(ranges(self.document_starts[documents], counts), starts_of(counts))

    def keep_sentences(self, keep: Bool[np.ndarray, " sentences"]) -> "Documents":
        return self._gather(np.flatnonzero(keep), starts_of(keep.astype(np.int64))[self.document_starts])

    def _gather(self, sentences: np.ndarray, document_starts: np.ndarray) -> "Documents":
        lengths = self.sentence_starts[sentences + 1] - self.sentence_starts[sentences]
        tokens = self.tokens[ranges(self.sentence_starts[sentences], lengths)]
        return Documents(tokens, starts_of(lengths), document_starts)

    def word_matrix(self, vocabulary_size: int) -> scipy.sparse.csr_array:
        """How often each word stands in each sentence: [sentences, vocabulary]."""
        parts = (np.ones(len(self.tokens), np.float32), self.tokens.copy(), self.sentence_starts.copy())
        matrix = scipy.sparse.csr_array(parts, shape=(len(self.sentence_starts) - 1, vocabulary_size))
        matrix.sum_duplicates()
        return matrix

    def sample(self, max_words: int, seed: int) -> "Documents":
        """All documents, or a seeded sample of about `max_words` words where there are more."""
        if len(self.tokens) <= max_words:
            return self
        order = np.random.default_rng(seed).permutation(len(self))
        enough = int(np.searchsorted(np.cumsum(self.word_counts[order]), max_words)) + 1
        return self.select(np.sort(order[:enough]))
