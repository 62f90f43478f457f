"""Finds the words that would make false topics, and what each adds to a clause's vector.

They are the names of places, people and brands, and the words that clauses open with, such as "and".
"""

import collections
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import regex
import scipy.sparse
from jaxtyping import Float, Int

from hintjax.text.documents import Documents
from hintjax.text.function_words import topic_word_mask
from hintjax.text.segment import normalise
from hintjax.text.vectors import nearest_mean, unit
from hintjax.text.vocabulary import Vocabulary

Embed = Callable[[list[str]], np.ndarray]

_WORD = regex.compile(r"(?<=@|[\p{L}\p{N},][ /-])\p{L}[\p{L}\p{N}]*+")  # not the first of its sentence
_CAPITALS = 0.7  # of a name's occurrences
_CONTROLS, _MOST_NAMES, _LEAST_COUNT = 1_500, 500, 3
_NAME_MARGIN = -0.03
_OPENERS, _LEAST_OPENED = 5, 50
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
    probes: tuple[Float[np.ndarray, "_names width"], Float[np.ndarray, "_nouns width"]],
    embed: Embed,
) -> Names:
    """The effects are a ridge regression's, with the commonest words beside the names to take what is theirs.

    A candidate is a name if it is nearer to the first `probes`, which are names, than to the second, which are nouns.
    """
    counts = np.bincount(documents.tokens, minlength=len(vocabulary))
    frequent = np.flatnonzero(vocabulary.is_word & (counts >= _LEAST_COUNT))
    words = np.array([word for word in frequent if vocabulary.words[word] in candidates][:_MOST_NAMES], np.int32)
    if len(words):
        own = unit(embed([vocabulary.words[word] for word in words]))
        words = words[nearest_mean(own, probes[0]) - nearest_mean(own, probes[1]) > _NAME_MARGIN]
    opening = np.bincount(documents.tokens[documents.sentence_starts[:-1]], minlength=len(vocabulary))
    opening *= vocabulary.is_word & ~topic_word_mask(vocabulary, counts)
    openers = np.argsort(-opening, kind="stable")[:_OPENERS]
    taken = np.concatenate([words, np.setdiff1d(openers[opening[openers] >= _LEAST_OPENED], words)]).astype(np.int32)
    if not len(taken):
        return Names(taken, np.zeros((0, vectors.shape[1]), np.float32))
    holds = presence(documents, np.concatenate([taken, np.setdiff1d(frequent[:_CONTROLS], taken)]))
    gram = (holds.T @ holds).toarray() + _RIDGE * np.eye(holds.shape[1])
    effects = np.linalg.solve(gram, holds.T @ (vectors - vectors.mean(0)))[: len(taken)]
    effects[: len(words)] -= effects[: len(words)].sum(0) / max(len(words), 1)  # so that a route still reads as one
    return Names(taken, effects.astype(np.float32))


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
