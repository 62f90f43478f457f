"""Measures that delete words and run the model again (HINT §6.3.1 and §6.3.3; VMASK's AOPC and post-hoc accuracy).

Each takes `predict`, from documents to probabilities, and one value for every word.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from hintjax.text.documents import Documents
from hintjax.text.ragged import ranks
from hintjax.text.vocabulary import UNKNOWN

Predict = Callable[[Documents], Float[np.ndarray, "documents classes"]]
_Ranking = Float[np.ndarray, " words"]

PERCENTS = (1, 5, 10, 20, 50)
REMOVED_WORDS = (0, 20, 40, 60, 80, 100)
KEPT_WORDS = tuple(range(1, 11))
_LEAST_COUNT = 5


def _drop(predict: Predict, documents: Documents) -> Callable[[np.ndarray], float]:
    """From the words to keep, to the mean fall in the probability of the class predicted from all of them."""
    whole = predict(documents)
    own = np.arange(len(whole)), whole.argmax(-1)
    return lambda keep: float(np.mean(whole[own] - predict(documents.keep_words(keep))[own]))


def faithfulness(predict: Predict, documents: Documents, ranking: _Ranking) -> dict[str, Any]:
    """Eqs. 23 and 24, without and with only the top 1, 5, 10, 20 and 50% of each document's words, rounded up."""
    drop, rank, lengths = _drop(predict, documents), ranks(ranking, documents.word_counts), documents.word_counts
    tops = [rank < np.repeat(-(-lengths * percent // 100), lengths) for percent in PERCENTS]
    without, only = [drop(~top) for top in tops], [drop(top) for top in tops]
    return {
        "comprehensiveness": float(np.mean(without)),
        "sufficiency": float(np.mean(only)),
        "comprehensiveness_curve": without,
        "sufficiency_curve": only,
    }


def aopc(predict: Predict, documents: Documents, ranking: _Ranking, top_words: int) -> dict[str, Any]:
    """The mean over k = 0..K of the fall when the top k words are deleted."""
    drop, rank = _drop(predict, documents), ranks(ranking, documents.word_counts)
    curve = [0.0, *(drop(rank >= k) for k in range(1, top_words + 1))]
    return {"aopc": float(np.mean(curve)), "curve": curve}


def global_importance(documents: Documents, ranking: _Ranking) -> tuple[np.ndarray, np.ndarray]:
    """For each vocabulary id, its mean size of value and its count in `documents`."""
    counts = np.bincount(documents.tokens, minlength=UNKNOWN + 1)
    return np.bincount(documents.tokens, np.abs(ranking), len(counts)) / np.maximum(counts, 1), counts


def globally_best(documents: Documents, ranking: _Ranking) -> Int[np.ndarray, " ids"]:
    """Vocabulary ids in order of global importance, of the known words that occur five times or more."""
    importance, counts = global_importance(documents, ranking)
    order = np.argsort(-importance, kind="stable")
    return order[(counts[order] >= _LEAST_COUNT) & (order != UNKNOWN)]


def removal(
    predict: Predict, documents: Documents, labels: np.ndarray, order: np.ndarray, counts: Sequence[int] = REMOVED_WORDS
) -> dict[str, Any]:
    """The accuracy lost when the first k vocabulary ids of `order` go from every document, and its Pearson r with k."""

    def accuracy(k: int) -> float:
        return float(np.mean(predict(documents.keep_words(~np.isin(documents.tokens, order[:k]))).argmax(-1) == labels))

    accuracies = np.array(list(map(accuracy, counts)))
    lost = accuracies[0] - accuracies
    return {"correlation": float(np.corrcoef(counts, lost)[0, 1]) if lost.any() else None, "curve": lost.tolist()}


def posthoc_accuracy(predict: Predict, documents: Documents, ranking: _Ranking) -> dict[str, Any]:
    """How often a document's k globally most important words alone get the label that the whole does."""
    predicted = predict(documents).argmax(-1)
    rank = ranks(global_importance(documents, ranking)[0][documents.tokens], documents.word_counts)
    curve = [float(np.mean(predict(documents.keep_words(rank < k)).argmax(-1) == predicted)) for k in KEPT_WORDS]
    return {"accuracy": float(np.mean(curve)), "curve": curve}
