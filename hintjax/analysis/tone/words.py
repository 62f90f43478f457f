"""What single words say of tone. A clause's mean vector can drown one, as "small" in "a small but lovely room"."""

import importlib.resources
import tomllib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy import sparse

from hintjax.analysis.mentions import CRITICISM, PRAISE, TONES
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners

_REACH = 4  # the words after a negation that it turns
# What a listed word adds to its tone's score. "Not bad" adds nothing: it is as often "not the only bad thing".
_PRAISING, _CRITICAL, _NEGATED_PRAISE = 1.0, 3.0, 2.0


class Words(NamedTuple):
    """Which words of a vocabulary negate, and what each adds to the tones' scores: as it is, and then negated."""

    negates: Bool[np.ndarray, " vocabulary"]
    scores: Float[np.ndarray, "plain_and_negated 3"]

    def found_in(self, clauses: Documents) -> sparse.csr_array:
        """Returns a row for each sentence of `clauses`, with a one for each row of `scores` that it has."""
        tokens, clause = clauses.tokens, owners(clauses.sentence_lengths)
        is_negated = np.zeros(len(tokens), bool)
        for back in range(1, _REACH + 1):
            is_negated[back:] |= self.negates[tokens[:-back]] & (clause[back:] == clause[:-back])
        columns, shape = tokens + len(self.negates) * is_negated, (len(clauses.sentence_lengths), len(self.scores))
        return sparse.csr_array((np.ones(len(tokens), np.float32), (clause, columns)), shape).sign()


def listed_words(vocabulary: Sequence[str], english: bool) -> Words:
    """Returns the shipped list's scores. It is for English alone: "Bad" is a German bathroom."""
    negates, scores = np.zeros(len(vocabulary), bool), np.zeros((2, len(vocabulary), len(TONES)), np.float32)
    if english:
        lists = tomllib.loads((importlib.resources.files(__package__) / "words.toml").read_text("utf-8"))
        negations, praising, critical = (
            set(lists["negations"].split()),
            _forms(lists["praise"]),
            _forms(lists["criticism"]),
        )
        for number, word in enumerate(vocabulary):
            negates[number] = word in negations or word.endswith("n't")
            if word in praising:
                scores[0, number, PRAISE], scores[1, number, CRITICISM] = _PRAISING, _NEGATED_PRAISE
            elif word in critical:
                scores[0, number, CRITICISM] = _CRITICAL
    return Words(negates, scores.reshape(-1, len(TONES)))


def _forms(listed: str) -> set[str]:
    """Returns the words with their regular endings. Most of those are no words, and are never met."""
    forms = set()
    for word in listed.split():
        stem = word.removesuffix("e")
        adverb = word[:-1] + "ily" if word.endswith("y") else stem + "y" if word.endswith("le") else word + "ly"
        forms |= {word, word + "s", stem + "ed", stem + "ing", adverb}
    return forms
