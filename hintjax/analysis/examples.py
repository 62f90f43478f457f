"""Which documents to explain word by word, and which the model gets wrong."""

import collections
import math
from typing import Any

import numpy as np
from jaxtyping import Bool, Float

from hintjax.analysis.mentions import Table

_COMFORTABLE = 100, 600  # characters in an example that shows something and can be read at a glance


def choose_examples(documents: Table, count: int) -> list[int]:
    """The places of up to `count` documents to explain word by word. Edits to the topics do not change them.

    They are short, typical and predicted rightly, from each label in turn. A third are mistakes, if there are so many.
    """
    if not documents.texts or count <= 0:
        return []
    lengths = np.array([len(text) for text in documents.texts])
    awkward = np.maximum(_COMFORTABLE[0] - lengths, 0) + np.maximum(lengths - _COMFORTABLE[1], 0)
    order = np.lexsort((-_typicality(documents.texts, awkward <= np.quantile(awkward, 0.1)), awkward))
    order = order[lengths[order] > 0]
    checked, wrong = checked_and_wrong(documents)
    mistakes = order[wrong[order]][: count // 3]
    usable = checked & ~wrong if (checked & ~wrong).any() else ~wrong
    labels = documents.target.decode(documents.labels)
    turns: dict[int, int] = {}
    taken: dict[Any, int] = {}
    for place in order[usable[order]].tolist():
        turns[place] = taken[labels[place]] = taken.get(labels[place], 0) + 1
    return [*sorted(turns, key=turns.__getitem__)[: count - len(mistakes)], *mistakes.tolist()]


def checked_and_wrong(documents: Table) -> tuple[Bool[np.ndarray, " documents"], Bool[np.ndarray, " documents"]]:
    """Which documents have a label and a held-out prediction, and which of those it gets wrong."""
    target = documents.target
    checked = target.labelled(documents.labels) & ~np.isnan(documents.held_out).any(-1)
    wrong = np.zeros_like(checked)
    if checked.any():
        wrong[checked] = ~target.right(documents.held_out[checked], documents.labels[checked])
    return checked, wrong


def _typicality(texts: list[str], candidates: Bool[np.ndarray, " documents"]) -> Float[np.ndarray, " documents"]:
    """How common each candidate's words are among the candidates: the mean log of their counts of documents."""
    words = {place: set(texts[place].lower().split()) for place in np.flatnonzero(candidates).tolist()}
    counts = collections.Counter(word for own in words.values() for word in own)
    typicality = np.zeros(len(texts))
    for place, own in words.items():
        typicality[place] = sum(math.log(counts[word]) for word in sorted(own)) / max(len(own), 1)
    return typicality
