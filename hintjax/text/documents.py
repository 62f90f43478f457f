"""Many documents as three flat arrays, so that memory stays near four bytes a word."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse
from jaxtyping import Bool, Float, Int, Shaped

from hintjax.text.pieces import Pieces
from hintjax.text.ragged import owners, ranges, starts_of


@dataclasses.dataclass(frozen=True)
class Documents:
    """Word ids; where each sentence starts among the words; where each document starts among the sentences.

    `forms` has each word's normalised spelling, for a model that reads words outside its vocabulary too.
    `clause_starts` has where each clause starts among the words, and so holds all of `sentence_starts`. Where it is
    None, each sentence is one clause.
    """

    tokens: Int[np.ndarray, " words"]
    sentence_starts: Int[np.ndarray, " sentence_edges"]
    document_starts: Int[np.ndarray, " document_edges"]
    pieces: Pieces | None = None
    forms: Shaped[np.ndarray, " words"] | None = None
    clause_starts: Int[np.ndarray, " clause_edges"] | None = None

    @classmethod
    def join(
        cls,
        tokens: Sequence[np.ndarray],
        sentence_lengths: Sequence[np.ndarray],
        pieces: Sequence[Pieces] = (),
        clause_lengths: Sequence[np.ndarray] = (),
    ) -> "Documents":
        """Documents made from each one's word ids and sentence lengths."""
        none = np.zeros(0, np.int32)
        return cls(
            np.concatenate([none, *tokens], dtype=np.int32),
            starts_of(np.concatenate([none, *sentence_lengths])),
            starts_of(np.array([len(lengths) for lengths in sentence_lengths], np.int64)),
            Pieces.join(pieces) if pieces else None,
            clause_starts=starts_of(np.concatenate(clause_lengths)) if clause_lengths else None,
        )

    @classmethod
    def of_ids(cls, documents: Sequence[Sequence[Sequence[int]]]) -> "Documents":
        """Documents made from lists of sentences, which are lists of word ids."""
        tokens = [np.array([word for sentence in document for word in sentence], np.int32) for document in documents]
        return cls.join(tokens, [np.array(list(map(len, document)), np.int32) for document in documents])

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

    @property
    def clause_edges(self) -> Int[np.ndarray, " clause_edges"]:
        """`clause_starts`, or `sentence_starts` where there are no cuts."""
        return self.sentence_starts if self.clause_starts is None else self.clause_starts

    @property
    def clause_lengths(self) -> Int[np.ndarray, " clauses"]:
        return np.diff(self.clause_edges)

    @property
    def first_clauses(self) -> Int[np.ndarray, " sentence_edges"]:
        """Where each sentence starts among the clauses."""
        return np.searchsorted(self.clause_edges, self.sentence_starts)

    def by_clause(self) -> "Documents":
        """The same documents, with each clause as a sentence of its own."""
        starts = self.first_clauses[self.document_starts]
        return dataclasses.replace(self, sentence_starts=self.clause_edges, document_starts=starts)

    def select(self, documents: Int[np.ndarray, " chosen"]) -> "Documents":
        if len(documents) == len(self) and np.array_equal(documents, np.arange(len(self))):
            return self
        counts = self.document_starts[documents + 1] - self.document_starts[documents]
        return self._gather(self.sentences_of(documents), starts_of(counts))

    def sentences_of(self, documents: Int[np.ndarray, " chosen"]) -> Int[np.ndarray, " sentences"]:
        starts = self.document_starts[documents]
        return ranges(starts, self.document_starts[documents + 1] - starts)

    def pieces_of(self, words: int) -> Iterator[Int[np.ndarray, " piece"]]:
        """The numbers of consecutive documents, in runs of about so many words."""
        if len(self):
            piece = np.cumsum(self.word_counts + 1) // words
            yield from np.split(np.arange(len(self)), np.flatnonzero(np.diff(piece)) + 1)

    def sum_sentences(self, values: Float[np.ndarray, "words width"]) -> Float[np.ndarray, "sentences width"]:
        return np.add.reduceat(values, self.sentence_starts[:-1])

    def copies(self) -> Int[np.ndarray, " documents"]:
        """A number for each distinct run of words, from 0 in order of appearance."""
        words = self.tokens if self.forms is None else self.forms
        numbers: dict[tuple[object, ...], int] = {}
        edges = itertools.pairwise(self.sentence_starts[self.document_starts].tolist())
        return np.array([numbers.setdefault(tuple(words[a:b].tolist()), len(numbers)) for a, b in edges], np.int64)

    def keep_sentences(self, keep: Bool[np.ndarray, " sentences"]) -> "Documents":
        return self._gather(np.flatnonzero(keep), starts_of(keep.astype(np.int64))[self.document_starts])

    def only(self, sentences: Int[np.ndarray, " chosen"]) -> "Documents":
        """These sentences, in this order, as one document."""
        return self._gather(sentences, np.array([0, len(sentences)]))

    def _gather(self, sentences: np.ndarray, document_starts: np.ndarray) -> "Documents":
        lengths = self.sentence_starts[sentences + 1] - self.sentence_starts[sentences]
        words = ranges(self.sentence_starts[sentences], lengths)
        return self._of_words(words, starts_of(lengths), document_starts)

    def keep_words(self, keep: Bool[np.ndarray, " words"]) -> "Documents":
        """Deletes the other words, and the sentences that are left empty."""
        lengths = np.bincount(owners(self.sentence_lengths)[keep], minlength=len(self.sentence_starts) - 1)
        document_starts = starts_of(lengths > 0)[self.document_starts]
        return self._of_words(np.flatnonzero(keep), starts_of(lengths[lengths > 0]), document_starts)

    def as_sentences(self) -> "Documents":
        """Each sentence as a document of its own."""
        return dataclasses.replace(self, document_starts=np.arange(len(self.sentence_starts)))

    def merged(self) -> "Documents":
        """Each document as a single sentence, for models that read straight through."""
        counts = self.word_counts
        sentence_starts, document_starts = starts_of(counts[counts > 0]), starts_of(counts > 0)
        return dataclasses.replace(self, sentence_starts=sentence_starts, document_starts=document_starts)

    def _of_words(self, words: np.ndarray, sentence_starts: np.ndarray, document_starts: np.ndarray) -> "Documents":
        pieces = None if self.pieces is None else self.pieces.of_words(words)
        forms = None if self.forms is None else self.forms[words]
        clause_starts = None
        if self.clause_starts is not None:
            clause = np.searchsorted(self.clause_starts, words, "right")
            clause_starts = np.union1d(sentence_starts, np.flatnonzero(np.diff(clause)) + 1)
        return Documents(self.tokens[words], sentence_starts, document_starts, pieces, forms, clause_starts)

    def word_matrix(self, vocabulary_size: int) -> scipy.sparse.csr_array:
        """How often each word stands in each sentence: [sentences, vocabulary]."""
        parts = (np.ones(len(self.tokens), np.float32), self.tokens.copy(), self.sentence_starts.copy())
        matrix = scipy.sparse.csr_array(parts, shape=(len(self.sentence_starts) - 1, vocabulary_size))
        matrix.sum_duplicates()
        return matrix

    def sample(self, max_words: int, seed: int) -> "Documents":
        """All documents, or a seeded sample of about `max_words` words where there are more."""
        return self if len(self.tokens) <= max_words else self.select(self.sample_indices(max_words, seed))

    def sample_indices(self, max_words: int, seed: int) -> Int[np.ndarray, " chosen"]:
        order = np.random.default_rng(seed).permutation(len(self))
        enough = int(np.searchsorted(np.cumsum(self.word_counts[order]), max_words)) + 1
        return np.sort(order[:enough])
