"""Words, word pairs and the letters within words, as TF-IDF features in which every word has an exact share.

A document's features are `Terms.by_document @ Terms.features`. A term is a distinct word or pair. The product is
never formed: it has ten times the entries of its factors.
"""

import functools
import zlib
from typing import NamedTuple

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int

from hintjax.text.documents import Documents
from hintjax.text.ragged import owners

_LETTERS = (2, 3, 4, 5)
_SPELLED = 24  # letters of a word that give features
_LETTER_WEIGHT = 0.3  # a word has a dozen or more runs of letters, which together should weigh about as it does
_KEYS = 2**31


class Ngrams(NamedTuple):
    """The features that training kept, by their sorted hashes."""

    keys: Int[np.ndarray, " features"]
    idf: Float[np.ndarray, " features"]

    @classmethod
    def of(cls, documents: Documents, most: int) -> "Ngrams":
        """The `most` commonest of the features that two documents or more have."""
        found = _Occurrences(documents)
        holding = found.counts.sign().sum(0, np.int64)
        keys, feature = np.unique(found.keys, return_inverse=True)
        holding = np.minimum(np.bincount(feature, holding[found.key_term], len(keys)), len(documents))
        kept = np.sort(np.argsort(-holding, kind="stable")[: min(most, np.count_nonzero(holding > 1))])
        idf = np.log((1 + len(documents)) / (1 + holding[kept])) + 1
        # A last key that nothing has, so that every search lands inside the array.
        return cls(np.append(keys[kept], _KEYS - 1).astype(np.int32), np.append(idf, 0).astype(np.float32))

    def terms(self, documents: Documents) -> "Terms":
        return self._terms(_Occurrences(documents))

    def word_scores(
        self, documents: Documents, weights: Float[np.ndarray, "features outputs"]
    ) -> Float[np.ndarray, "words outputs"]:
        """A term's part of the scores is shared equally among its occurrences, and a pair's between its words."""
        found = _Occurrences(documents)
        if not found.words:
            return np.zeros((0, weights.shape[1]), np.float32)
        terms = self._terms(found)
        share = terms.by_document[found.document, found.term] / found.counts[found.document, found.term]
        parts = share[:, None] * (terms.features @ weights)[found.term]
        scores, halves = parts[: found.words], parts[found.words :] / 2
        scores[found.pair_starts] += halves
        scores[found.pair_starts + 1] += halves
        return scores

    def _terms(self, found: "_Occurrences") -> "Terms":
        place = np.searchsorted(self.keys, found.keys)
        known = self.keys[place] == found.keys
        values = (found.key_weight * self.idf[place])[known]
        shape = (found.counts.shape[1], len(self.keys))
        features = scipy.sparse.csr_array((values, (found.key_term[known], place[known])), shape, np.float32)

        counts = found.counts
        values = 1 + np.log(counts.data)
        sizes = scipy.sparse.csr_array((values**2, counts.indices, counts.indptr), counts.shape) @ features.power(
            2
        ).sum(1)
        values /= np.repeat(np.sqrt(np.maximum(sizes, 1)), np.diff(counts.indptr))
        by_document = scipy.sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)
        return Terms(by_document, features)


class Terms(NamedTuple):
    by_document: scipy.sparse.csr_array
    features: scipy.sparse.csr_array

    def scores(self, weights: Float[np.ndarray, "features outputs"]) -> Float[np.ndarray, "documents outputs"]:
        return self.by_document @ (self.features @ weights)


class _Occurrences:
    """Every word, then every pair within a sentence, with its document and term; and the keys of each term."""

    def __init__(self, documents: Documents) -> None:
        assert documents.forms is not None
        numbers = {word: number for number, word in enumerate(dict.fromkeys(documents.forms))}
        form = np.fromiter(map(numbers.__getitem__, documents.forms), np.int32)
        own = np.array([_key(word) for word in numbers], np.int64)
        self.words = len(form)
        self.pair_starts = np.delete(np.arange(self.words, dtype=np.int32), documents.sentence_starts[1:] - 1)
        pair_keys = own[form[self.pair_starts]] * 1_000_003
        pair_keys += own[form[self.pair_starts + 1]] + 1
        pair_keys = (pair_keys % (_KEYS - 1)).astype(np.int32)
        pairs = np.unique(pair_keys)

        document = np.repeat(np.arange(len(documents), dtype=np.int32), documents.word_counts)
        self.document = np.concatenate([document, document[self.pair_starts]])
        self.term = np.concatenate([form, len(own) + np.searchsorted(pairs, pair_keys)], dtype=np.int32)
        ones, terms = np.ones(len(self.term), np.float32), len(own) + len(pairs)
        self.counts = scipy.sparse.csr_array((ones, (self.document, self.term)), (len(documents), terms))

        letters = [_letter_keys(word) for word in numbers]
        letter_term = owners(np.array([len(keys) for keys in letters], np.int64))
        self.keys = np.concatenate([own, pairs, *letters])
        self.key_term = np.concatenate([np.arange(terms), letter_term])
        self.key_weight = np.repeat(np.array([1, _LETTER_WEIGHT], np.float32), [terms, len(letter_term)])


def _key(text: str, kind: int = 0) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"), kind) % (_KEYS - 1)


@functools.lru_cache(50_000)
def _letter_keys(word: str) -> Int[np.ndarray, " keys"]:
    padded = f" {word[:_SPELLED]} "
    runs = {padded[start : start + size] for size in _LETTERS for start in range(len(padded) - size + 1)}
    return np.array(sorted(_key(run, 1) for run in runs), np.int64)
