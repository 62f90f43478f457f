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


class _Ids(dict[str, int]):
    """Ids by spelling. Normalising is the slow part of encoding, so each spelling goes through it once."""

    def __init__(self, look_up: Callable[[str], int]) -> None:
        self._look_up = look_up

    def __missing__(self, spelling: str) -> int:
        if len(self) > 200_000:  # an endless stream must not fill the memory
            self.clear()
        self[spelling] = found = self._look_up(normalise(spelling))
        return found

    def encode(self, words: list[str]) -> Int[np.ndarray, " words"]:
        return np.fromiter(map(self.__getitem__, words), np.int32, len(words))


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Normalised words, commonest first, after the two reserved entries for padding and unknown words."""

    words: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.words)

    def __getstate__(self) -> dict[str, tuple[str, ...]]:
        return {"words": self.words}

    @functools.cached_property
    def _ids(self) -> _Ids:
        index = {word: number for number, word in enumerate(self.words)}
        return _Ids(lambda word: index.get(word, UNKNOWN))

    @functools.cached_property
    def is_word(self) -> Bool[np.ndarray, " vocabulary"]:
        """False for the reserved entries and for ! and ?."""
        return np.array([word not in (*_RESERVED, "!", "?", "؟") for word in self.words])

    def encode(self, words: list[str]) -> Int[np.ndarray, " words"]:
        return self._ids.encode(words)

    def encode_all(self, documents: Iterable[Segments]) -> Documents:
        return _encode_all(documents, self._ids)


def _encode_all(documents: Iterable[Segments], ids: _Ids) -> Documents:
    tokens, lengths, pieces = [], [], []
    for document in documents:
        tokens.append(ids.encode(document.words))
        lengths.append(document.sentence_lengths)
        if document.pieces is not None:
            pieces.append(document.pieces)
    return Documents.join(tokens, lengths, pieces)


def build_vocabulary(documents: Iterable[Segments], size: int) -> tuple[Vocabulary, Documents]:
    """The `size` commonest words of `documents`, and the documents encoded with them, in one pass."""
    seen: dict[str, int] = {}
    encoded = _encode_all(documents, _Ids(lambda word: seen.setdefault(word, len(seen))))
    commonest = np.argsort(-np.bincount(encoded.tokens, minlength=len(seen)), kind="stable")[:size]
    renumbered = np.full(len(seen), UNKNOWN, np.int32)
    renumbered[commonest] = np.arange(len(commonest)) + len(_RESERVED)
    words = list(seen)
    vocabulary = Vocabulary((*_RESERVED, *(words[number] for number in commonest)))
    return vocabulary, dataclasses.replace(encoded, tokens=renumbered[encoded.tokens])


def inverse_document_frequency(documents: Documents, size: int) -> Float[np.ndarray, " vocabulary"]:
    """log((1 + documents) / (1 + documents with the word)) + 1."""
    holding = np.zeros(size)
    edges = documents.sentence_starts[documents.document_starts]
    for start, end in itertools.pairwise(edges):
        holding[documents.tokens[start:end]] += 1  # a repeated index adds once
    return (np.log((1 + len(documents)) / (1 + holding)) + 1).astype(np.float32)
