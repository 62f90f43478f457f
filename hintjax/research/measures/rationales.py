"""Agreement with the rationales that people marked (HINT Table 9; DeYoung et al., 2020)."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.ndimage import gaussian_filter1d
from sklearn.metrics import average_precision_score

from hintjax.text.documents import Documents
from hintjax.text.ragged import owners, ranks

_Ranking = Float[np.ndarray, " words"]
_Marked = Bool[np.ndarray, " words"]


class Smoothing(NamedTuple):
    """Rationales are phrases, so a word shares its neighbours' evidence, and adds that of its sentence.

    Attributes:
        width: The standard deviation of a Gaussian window within the sentence, in words.
        sentence: The weight of the sentence's mean.
        against: What evidence against the label is multiplied by: 1 keeps its sign, 0 ignores it, -1 counts it too.
    """

    width: float = 0.0
    sentence: float = 0.0
    against: float = 1.0


_GRID = [Smoothing(*values) for values in itertools.product((0, 1, 2, 4, 8), (0, 0.3, 1, 3), (1, 0, -1))]


def marked_words(word_spans: Int[np.ndarray, "words 2"], rationales: Sequence[tuple[int, int]]) -> _Marked:
    start, end = np.array(rationales, np.int64).reshape(-1, 2).T
    return ((word_spans[:, :1] < end[None]) & (word_spans[:, 1:] > start[None])).sum(1) > 0


def smooth(documents: Documents, ranking: _Ranking, smoothing: Smoothing) -> _Ranking:
    values, lengths = np.where(ranking < 0, smoothing.against * ranking, ranking), documents.sentence_lengths
    sentence = owners(lengths)
    means = (np.bincount(sentence, values) / lengths)[sentence]
    if smoothing.width:
        # Gaps as wide as the window keep the sentences apart.
        place = np.arange(len(values)) + sentence * int(4 * smoothing.width + 1)
        spread = np.zeros((2, place[-1] + 1))
        spread[0, place], spread[1, place] = values, 1
        totals, weights = gaussian_filter1d(spread, smoothing.width, mode="constant")[:, place]
        values = totals / weights
    return values + smoothing.sentence * means


def auprc(documents: Documents, ranking: _Ranking, marked: _Marked) -> float:
    """Average precision, averaged over the documents that have a rationale."""
    cuts = np.cumsum(documents.word_counts)[:-1]
    pairs = zip(np.split(marked, cuts), np.split(ranking, cuts), strict=True)
    return float(np.mean([average_precision_score(truth, values) for truth, values in pairs if truth.any()]))


def agreement(documents: Documents, ranking: _Ranking, marked: _Marked) -> dict[str, float]:
    """Token F1 of the top half of each document's words, by document (macro) and over all words (micro), and AUPRC."""
    lengths, owner = documents.word_counts, owners(documents.word_counts)
    chosen = ranks(ranking, lengths) < (-(-lengths // 2))[owner]
    hits, picked, wanted = (np.bincount(owner, words, len(lengths)) for words in (chosen & marked, chosen, marked))
    return {
        "macro_f1": float(np.mean(2 * hits[wanted > 0] / (picked + wanted)[wanted > 0])),
        "micro_f1": float(2 * hits.sum() / (picked + wanted).sum()),
        "auprc": auprc(documents, ranking, marked),
    }


def choose_smoothing(documents: Documents, ranking: _Ranking, marked: _Marked) -> Smoothing:
    """The setting with the best AUPRC. Give it a validation split."""
    grid = [one for one in _GRID if one.against == 1 or (ranking < 0).any()]
    return max(grid, key=lambda smoothing: auprc(documents, smooth(documents, ranking, smoothing), marked))
