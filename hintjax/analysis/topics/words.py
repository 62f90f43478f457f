"""The words and names of topics."""

import numpy as np
from jaxtyping import Float

from hintjax.text.vocabulary import Vocabulary

WORDS = 10
_NAME_WORDS = 3
_SAME_STEM = 4  # letters


def over_represented_words(vocabulary: Vocabulary, counts: Float[np.ndarray, "topics vocabulary"]) -> list[list[str]]:
    """For each topic, the words that most exceed their expected count in its sentences.

    The measure is count * log(count / expected) ** 2. The count alone favours words that are common everywhere, and
    the ratio alone favours accidents.
    """
    expected = counts.sum(1, keepdims=True) * counts.sum(0) / max(counts.sum(), 1)
    excess = counts * np.log(np.maximum(counts / np.maximum(expected, 1e-12), 1.001)) ** 2
    return [vocabulary.best(line, line > 0, WORDS) for line in excess]


def name_of(words: list[str]) -> str:
    """The first few words, passing over those that look like another form of an earlier one."""
    chosen: list[str] = []
    for word in words:
        if not any(word.startswith(other[:_SAME_STEM]) or other.startswith(word[:_SAME_STEM]) for other in chosen):
            chosen.append(word)
    return ", ".join(chosen[:_NAME_WORDS]) or "(unused)"
