"""Chooses the sentences to quote: typical, short, and different from one another."""

import numpy as np
from jaxtyping import Float, Int

from hintjax.text.cleaning import readable
from hintjax.text.vectors import unit
from hintjax.topics.mentions import Mentions

_CANDIDATES = 60
_READABLE = 25, 160  # bytes of UTF-8, which measure Chinese about as they do English
_VARIETY = 0.6


def typicality(mentions: Mentions, own: Int[np.ndarray, " own"]) -> Float[np.ndarray, " own"]:
    """The cosine between each of these sentences and their mean."""
    vectors = mentions.trained.vectors[own].astype(np.float32)
    return vectors @ unit(vectors.sum(0))


def quotations(
    mentions: Mentions, own: Int[np.ndarray, " own"], merit: Float[np.ndarray, " own"], count: int
) -> list[str]:
    """By maximal marginal relevance: each is the best, less its likeness to those before it."""
    if mentions.texts is None or not count:
        return []
    best = np.argsort(-merit, kind="stable")[:_CANDIDATES]
    quotes = [readable(mentions.sentence(number)) for number in own[best]]
    sizes = np.array([len(quote.encode(errors="replace")) for quote in quotes])
    worth = merit[best] - np.maximum(sizes / _READABLE[1] - 1, 0) / 2 - (sizes < _READABLE[0]) / 2
    vectors = unit(mentions.trained.vectors[own[best]])
    likeness = np.zeros(len(best))
    chosen: dict[str, str] = {}
    for _ in best:
        place = int(np.argmax(worth - _VARIETY * likeness))
        chosen.setdefault(quotes[place].casefold(), quotes[place])
        if len(chosen) == count:
            break
        likeness, worth[place] = np.maximum(likeness, vectors @ vectors[place]), -np.inf
    return list(chosen.values())
