"""TF-IDF of words and word pairs, with the usual linear model for the target's loss. Its variables are plain arrays."""

import warnings
from typing import Any

import numpy as np
import scipy.sparse
from jaxtyping import Float

from hintjax.data.targets import Labels, Target
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.vocabulary import UNKNOWN

_PAIR = 2**31  # a word's key is its id; a pair's is the first id times this, plus the second
_Weights = tuple[Float[np.ndarray, "features outputs"], Float[np.ndarray, " outputs"]]


def fit(documents: Documents, labels: Labels, target: Target, balanced: bool, seed: int) -> Any:
    """The fitted variables. The features are every known word, and the pairs that occur more than once."""
    keys, counts = np.unique(_occurrences(documents)[0], return_counts=True)
    keys = keys[(counts > 1) | (keys < _PAIR)] if len(keys) else np.zeros(1, np.int64)
    counted = _counts(documents, keys)[0]
    holding = np.bincount(counted.indices, minlength=len(keys))
    constants = {"keys": keys, "idf": (np.log((1 + len(documents)) / (1 + holding)) + 1).astype(np.float32)}
    weights, bias = _FITS[target.loss](_tfidf(counted, constants["idf"]), labels, target, balanced, seed)
    return {"params": {"weights": weights.astype(np.float32), "bias": bias.astype(np.float32)}, "constants": constants}


def _among_classes(tfidf: Any, labels: Labels, target: Target, balanced: bool, seed: int) -> _Weights:
    weights, bias = np.zeros((tfidf.shape[1], len(target.names))), np.full(len(target.names), -1.0)
    if len(np.unique(labels)) > 1:
        machine = _support_vectors(tfidf, labels, balanced, seed)
        sides = np.array([-0.5, 0.5]) if len(machine.classes_) == 2 else 1
        weights[:, machine.classes_], bias[machine.classes_] = machine.coef_.T * sides, machine.intercept_ * sides
    return weights, bias


def _each_against_the_rest(tfidf: Any, labels: Labels, target: Target, balanced: bool, seed: int) -> _Weights:
    weights, bias = np.zeros((tfidf.shape[1], len(target.names))), 2.0 * labels[0] - 1
    for tag in np.flatnonzero(labels.min(0) < labels.max(0)):
        machine = _support_vectors(tfidf, labels[:, tag], balanced, seed)
        weights[:, tag], bias[tag] = machine.coef_[0], machine.intercept_[0]
    return weights, bias


def _ridge(tfidf: Any, labels: Labels, target: Target, balanced: bool, seed: int) -> _Weights:
    from sklearn.linear_model import Ridge  # slow to import

    ridge = Ridge().fit(tfidf, target.raw_matrix(labels)[:, 0])
    return ridge.coef_[:, None], np.array([ridge.intercept_])


_FITS = {"softmax": _among_classes, "sigmoid": _each_against_the_rest, "squared": _ridge}


def _support_vectors(tfidf: Any, labels: np.ndarray, balanced: bool, seed: int) -> Any:
    from sklearn.exceptions import ConvergenceWarning  # slow to import
    from sklearn.svm import LinearSVC

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")  # reading the labels has checked that
        return LinearSVC(class_weight="balanced" if balanced else None, dual=True, random_state=seed).fit(tfidf, labels)


def scores(variables: Any, documents: Documents) -> Float[np.ndarray, "documents classes"]:
    params, constants = variables["params"], variables["constants"]
    return _tfidf(_counts(documents, constants["keys"])[0], constants["idf"]) @ params["weights"] + params["bias"]


def contributions(variables: Any, documents: Documents) -> Float[np.ndarray, "words classes"]:
    """Shares each feature's part of the scores equally among its occurrences, and a pair's between its two words."""
    counts, document, feature, first, last = _counts(documents, variables["constants"]["keys"])
    found = np.zeros((len(documents.tokens), len(variables["params"]["bias"])))
    if len(feature):
        share = _tfidf(counts, variables["constants"]["idf"])[document, feature] / counts[document, feature]
        halves = share[:, None] * variables["params"]["weights"][feature] / 2
        np.add.at(found, first, halves)
        np.add.at(found, last, halves)
    return found


def word_weights(variables: Any, vocabulary: int) -> Float[np.ndarray, "vocabulary classes"]:
    keys, weights = variables["constants"]["keys"], variables["params"]["weights"]
    found = np.zeros((vocabulary, weights.shape[1]), np.float32)
    found[keys[keys < _PAIR]] = weights[keys < _PAIR]
    return found


def _occurrences(documents: Documents) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The key of each known word and of each pair within a sentence, and where it begins and ends."""
    tokens, known = documents.tokens.astype(np.int64), documents.tokens != UNKNOWN
    joined = known[:-1] & known[1:]
    joined[documents.sentence_starts[1:-1] - 1] = False
    words, pairs = np.flatnonzero(known).astype(np.int32), np.flatnonzero(joined).astype(np.int32)
    keys = np.concatenate([tokens[words], tokens[pairs] * _PAIR + tokens[pairs + 1]])
    return keys, np.concatenate([words, pairs]), np.concatenate([words, pairs + 1])


def _counts(documents: Documents, keys: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The [documents, features] counts, and for each occurrence its document, feature, first word and last word."""
    found, first, last = _occurrences(documents)
    feature = np.minimum(np.searchsorted(keys, found), len(keys) - 1).astype(np.int32)
    kept = keys[feature] == found
    feature, first, last = feature[kept], first[kept], last[kept]
    document = owners(documents.word_counts).astype(np.int32)[first]
    ones = np.ones(len(feature), np.float32)
    return (
        scipy.sparse.csr_array((ones, (document, feature)), (len(documents), len(keys))),
        document,
        feature,
        first,
        last,
    )


def _tfidf(counts: Any, idf: Float[np.ndarray, " features"]) -> Any:
    """(1 + log count) x IDF, in rows of unit length."""
    values, row = (1 + np.log(counts.data)) * idf[counts.indices], owners(np.diff(counts.indptr))
    values = values / np.sqrt(np.bincount(row, values**2))[row]
    return scipy.sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)
