"""Chooses the sentences to quote: typical, short, and different from one another."""

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.mentions import Mentions
from hintjax.analysis.topics.rules import LEVELS, coarse
from hintjax.text.cleaning import readable, with_tags
from hintjax.text.masking import masked
from hintjax.text.vectors import unit

_CANDIDATES = 60
_BLOCK = 8_192  # clauses whose vectors are in floats at once
_READABLE = 25, 160  # bytes of UTF-8, which measure Chinese about as they do English
_VARIETY = 0.6
_FRAGMENT = 0.3  # a clause that starts within its sentence, as "and very narrow" does, reads badly on a slide
# What each byte of a vector stands for. Rounding to 16 bits breaks ties as they were broken in stored quotations.
_IN_FLOATS = (np.arange(256, dtype=np.uint8).view(np.int8) / np.float16(LEVELS)).astype(np.float32)


def typicality(mentions: Mentions, own: Int[np.ndarray, " own"]) -> Float[np.ndarray, " own"]:
    """The cosine between each of these sentences and their mean."""
    blocks = np.split(own, range(_BLOCK, len(own), _BLOCK))
    mean = unit(np.sum([_vectors(mentions, block).sum(0) for block in blocks], 0))
    return np.concatenate([_vectors(mentions, block) @ mean for block in blocks])


def quotations(
    mentions: Mentions, own: Int[np.ndarray, " own"], merit: Float[np.ndarray, " own"], count: int
) -> list[str]:
    """By maximal marginal relevance: each is the best, less its likeness to those before it. They are masked."""
    if mentions.texts is None or not count:
        return []
    best = np.argsort(-merit, kind="stable")[:_CANDIDATES]
    quotes = [readable(mentions.clause(number)) for number in own[best]]
    sizes = np.array([len(quote.encode(errors="replace")) for quote in quotes])
    worth = merit[best] - np.maximum(sizes / _READABLE[1] - 1, 0) / 2 - (sizes < _READABLE[0]) / 2
    worth -= _FRAGMENT * (mentions.spans[own[best], 0] > mentions.sentence_spans[own[best], 0])
    vectors = unit(_vectors(mentions, own[best]))
    likeness = np.zeros(len(best))
    chosen: dict[str, int] = {}
    for _ in best:
        place = int(np.argmax(worth - _VARIETY * likeness))
        chosen.setdefault(quotes[place].casefold(), own[best[place]])
        if len(chosen) == count:
            break
        likeness, worth[place] = np.maximum(likeness, vectors @ vectors[place]), -np.inf
    return list(dict.fromkeys(_masked_sentence(mentions, number) for number in chosen.values()))


def _vectors(mentions: Mentions, own: Int[np.ndarray, " own"]) -> Float[np.ndarray, "own width"]:
    return _IN_FLOATS.take(coarse(mentions.trained.vectors[own]).view(np.uint8))


def _masked_sentence(mentions: Mentions, number: int) -> str:
    """Its whole document is masked, since a detail may run over the sentence's end."""
    assert mentions.texts is not None
    text = masked(mentions.texts[mentions.document[number]])
    return readable(text[slice(*with_tags(text, *mentions.spans[number]))])
