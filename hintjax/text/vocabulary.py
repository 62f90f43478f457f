"""The words that a model knows, counted on the training split alone."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable

import numpy as np
from jaxtyping import Bool, Float, Int

from hintjax.text.documents import Documents
from hintjax.text.segment import Segments, normalise

PADDING, UNKNOWN = 0, 1
_RESERVED = ("<padding>", "<unknown>")


def _by_spelling(look_up: Callable[[str], int]) -> Callable[[str], int]:
    """`look_up` for words as they are spelled. Normalising is the slow part of encoding, so its results are cached."""
    return functools.lru_cache(200_000)(lambda spelling: look_up(normalise(spelling)))


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Normalised words, commonest first, after the two reserved entries for padding and unknown words."""

    words: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.words)

    def __getstate__(self) -> dict[str, tuple[str, ...]]:
        return {"words": self.words}

    @functools.cached_property
    def _index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @functools.cached_property
    def _id_of(self) -> Callable[[str], int]:
        index = self._index
        return _by_spelling(lambda word: index.get(word, UNKNOWN))

    @functools.cached_property
    def is_word(self) -> Bool[np.ndarray, " vocabulary"]:
        """Which entries are words: all but the reserved ones, ! and ?."""
        return np.array([word not in (*_RESERVED, "!", "?", "؟") for word in self.words])

    def encode(self, words: list[str]) -> Int[np.ndarray, " words"]:
        return np.fromiter(map(self._id_of, words), np.int32, len(words))

    def encode_all(self, documents: Iterable[Segments], spells: bool = False) -> Documents:
        """The documents as word ids. With `spells`, they keep each word's spelling too, in `forms`."""
        if not spells:
            return _encode_all(documents, self._id_of)
        forms, encoded = _spelled(documents)
        ids = np.array([self._index.get(form, UNKNOWN) for form in forms], np.int32)
        return dataclasses.replace(encoded, tokens=ids[encoded.tokens], forms=forms[encoded.tokens])

    def best(
        self, scores: Float[np.ndarray, " vocabulary"], usable: Bool[np.ndarray, " vocabulary"], count: int
    ) -> list[str]:
        """The `count` usable words that score highest."""
        order = np.argsort(-scores, kind="stable")
        return [self.words[word] for word in order[usable[order]][:count]]


def _encode_all(documents: Iterable[Segments], id_of: Callable[[str], int]) -> Documents:
    tokens, lengths, pieces, clause_lengths = [], [], [], []
    for document in documents:
        tokens.append(np.fromiter(map(id_of, document.words), np.int32, len(document.words)))
        lengths.append(document.sentence_lengths)
        if document.pieces is not None:
            pieces.append(document.pieces)
        if document.clause_starts is not None:
            clause_lengths.append(np.diff(document.clause_starts))
    return Documents.join(tokens, lengths, pieces, clause_lengths)


def _spelled(documents: Iterable[Segments]) -> tuple[np.ndarray, Documents]:
    """The distinct words in order of appearance, and the documents with their numbers for tokens."""
    seen: dict[str, int] = {}
    encoded = _encode_all(documents, _by_spelling(lambda word: seen.setdefault(word, len(seen))))
    return np.array(list(seen), object), encoded


def build_vocabulary(
    documents: Iterable[Segments], size: int, counted: int | None = None, spells: bool = False
) -> tuple[Vocabulary, Documents]:
    """The `size` commonest words of the first `counted` documents, and all the documents encoded with them."""
    forms, encoded = _spelled(documents)
    counts = np.bincount(encoded.tokens[: encoded.word_counts[:counted].sum()])
    commonest = np.argsort(-counts, kind="stable")[:size]
    renumbered = np.full(len(forms), UNKNOWN, np.int32)
    renumbered[commonest] = np.arange(len(commonest)) + len(_RESERVED)
    spelled = forms[encoded.tokens] if spells else None
    vocabulary = Vocabulary((*_RESERVED, *forms[commonest]))
    return vocabulary, dataclasses.replace(encoded, tokens=renumbered[encoded.tokens], forms=spelled)


def inverse_document_frequency(documents: Documents, size: int) -> Float[np.ndarray, " vocabulary"]:
    """log((1 + documents) / (1 + documents with the word)) + 1."""
    holding = np.zeros(size)
    edges = documents.sentence_starts[documents.document_starts]
    for start, end in itertools.pairwise(edges):
        holding[documents.tokens[start:end]] += 1  # a repeated index adds once
    return (np.log((1 + len(documents)) / (1 + holding)) + 1).astype(np.float32)
