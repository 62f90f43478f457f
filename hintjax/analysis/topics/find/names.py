"""Finds the names of places, people and brands, and what each adds to a sentence's vector."""

import collections
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import regex
import scipy.sparse
from jaxtyping import Float, Int

from hintjax.analysis.topics.find.library import Library
from hintjax.text.documents import Documents
from hintjax.text.segment import normalise
from hintjax.text.vectors import nearest_mean, unit
from hintjax.text.vocabulary import Vocabulary

Embed = Callable[[list[str]], np.ndarray]

_WORD = regex.compile(r"(?<=@|[\p{L}\p{N},][ /-])\p{L}[\p{L}\p{N}]*+")  # not the first of its sentence
_CAPITALS = 0.7  # of a name's occurrences
_CONTROLS, _MOST_NAMES, _LEAST_COUNT = 1_500, 500, 3
_NAME_MARGIN = -0.03
_RIDGE = 0.1


class Names(NamedTuple):
    """A sentence's vector holds each of its names' `effects`, over the root of its length."""

    words: Int[np.ndarray, " names"]
    effects: Float[np.ndarray, "names width"]

    def within(self, documents: Documents) -> Float[np.ndarray, "sentences width"]:
        return presence(documents, self.words) @ self.effects


def find_names(
    vectors: Float[np.ndarray, "sentences width"],
    documents: Documents,
    vocabulary: Vocabulary,
    candidates: set[str],
    library: Library,
    embed: Embed,
) -> Names:
    """The effects are a ridge regression's, with the commonest words beside the names to take what is theirs."""
    counts = np.bincount(documents.tokens, minlength=len(vocabulary))
    frequent = np.flatnonzero(vocabulary.is_word & (counts >= _LEAST_COUNT))
    words = np.array([word for word in frequent if vocabulary.words[word] in candidates][:_MOST_NAMES], np.int32)
    if len(words):
        own = unit(embed([vocabulary.words[word] for word in words]))
        words = words[nearest_mean(own, library.names) - nearest_mean(own, library.nouns) > _NAME_MARGIN]
    if not len(words):
        return Names(words, np.zeros((0, vectors.shape[1]), np.float32))
    holds = presence(documents, np.concatenate([words, np.setdiff1d(frequent[:_CONTROLS], words)]))
    gram = (holds.T @ holds).toarray() + _RIDGE * np.eye(holds.shape[1])
    effects = np.linalg.solve(gram, holds.T @ (vectors - vectors.mean(0)))[: len(words)]
    # Every name becomes the average one, so that a route still reads as a route
    return Names(words, (effects - effects.mean(0)).astype(np.float32))


def written_as_names(texts: Iterable[str], columns: Mapping[str, list[Any]]) -> set[str]:
    """The words that mostly have a capital or an @, and those that are a whole cell of another column."""
    seen: collections.Counter[str] = collections.Counter()
    marked: collections.Counter[str] = collections.Counter()
    for text in texts:
        for found in _WORD.finditer(text):
            word = normalise(found[0])
            seen[word] += 1
            marked[word] += found[0] != found[0].lower() or text[found.start() - 1] == "@"
    cells = {cell.strip() for column in columns.values() for cell in column if isinstance(cell, str)}
    capitalised = {word for word, count in seen.items() if len(word) > 1 and marked[word] >= max(_CAPITALS * count, 2)}
    return capitalised | {normalise(cell.replace(" ", "")) for cell in cells if cell}


def presence(documents: Documents, words: Int[np.ndarray, " words"]) -> scipy.sparse.csr_array:
    """[sentences, words]: one over the root of the sentence's length where it has the word."""
    matrix = documents.word_matrix(max(documents.tokens.max(initial=0), words.max(initial=0)) + 1)[:, words]
    matrix.data = np.repeat(documents.sentence_lengths**-0.5, np.diff(matrix.indptr)).astype(np.float32)
    return matrix
