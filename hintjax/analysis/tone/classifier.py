"""The classifier of tone, and how it is fitted to the written clauses and to its own answers on a corpus."""

import importlib.resources
import tomllib
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.special import softmax

from hintjax.analysis.mentions import NEITHER, TONES
from hintjax.analysis.tone.words import Words
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.spool import Vectors
from hintjax.text.vectors import sums_by

_FIRST_WEIGHT = 0.003  # of each example, against the penalty: scikit-learn's C, which 1.10 renames
_ROUNDS = 2  # more drift away from the written clauses
_CONFIDENT = 0.5
_RIDGE = 2.0  # on the covariance, in units of the written clauses' variance
_PRIOR = np.array([0, -0.25, -0.5], np.float32)
_LAST_PRIOR = np.array([0, -0.8, 3.0], np.float32)  # the rounds find more opinions than people do
_CONTEXT = 0.4  # the weight of the document's other clauses
_SOFTENING = 0.35  # a discriminant is too sure of itself, which would shrink the costs
_WORD_PENALTY = 15.0  # a word is trusted by half once this many clauses have it
_WORD_WEIGHT = 8.0  # the score for a tone that the words alone make certain
_MOST_CLAUSES = 20_000


class Tone(NamedTuple):
    """A linear classifier of a clause's vector and its words. The last two fields are those of `Words`."""

    weights: Float[np.ndarray, "width 3"]
    bias: Float[np.ndarray, " 3"]
    context: Float[np.ndarray, ""]
    negates: Bool[np.ndarray, " vocabulary"]
    word_scores: Float[np.ndarray, "plain_and_negated 3"]

    def probabilities(
        self, vectors: Float[np.ndarray, "clauses width"], clauses: Documents
    ) -> Float[np.ndarray, "clauses 3"]:
        """Returns P(praise), P(criticism) and P(neither) for documents that are cut `by_clause`."""
        by_words = Words(self.negates, self.word_scores).found_in(clauses) @ self.word_scores
        return _in_context(vectors @ self.weights + self.bias + by_words, owners(clauses.sentence_counts), self.context)


def written_clauses(multilingual: bool) -> tuple[list[str], Int[np.ndarray, " written"]]:
    """Returns the shipped clauses and their tones: the English ones, and for a multilingual encoder all."""
    shipped = tomllib.loads((importlib.resources.files(__package__) / "clauses.toml").read_text("utf-8"))
    texts, tones = [], []
    for group in [*shipped["english"].values(), *(shipped["other_languages"].values() if multilingual else ())]:
        for tone, name in enumerate(TONES):
            lines = group[name].splitlines()
            texts += lines
            tones += [tone] * len(lines)
    return texts, np.array(tones)


def fit_tone(
    written: Float[np.ndarray, "written width"],
    written_tones: Int[np.ndarray, " written"],
    listed: Words,
    vectors: Vectors,
    clauses: Documents,
) -> Tone:
    """Returns a logistic regression on the written clauses, refitted as a linear discriminant of its own answers.

    The `listed` words have a say in those answers, and the corpus's words then learn from them by ridge regression.
    The written clauses stay among the examples, so a tone that the corpus lacks keeps its meaning, and a small
    corpus changes little. The vectors are not centred on the corpus, which would make half of any corpus criticism.
    """
    from sklearn.linear_model import LogisticRegression, Ridge  # slow to import

    chosen = np.arange(0, len(clauses), max(-(-len(vectors) // _MOST_CLAUSES), 1))
    sample, clauses = vectors[clauses.sentences_of(chosen)], clauses.select(chosen)
    document, words = owners(clauses.sentence_counts), listed.found_in(clauses)
    centre, spread = written.mean(0), written.std(0) + 1e-4
    examples = ((np.concatenate([written, sample]) - centre) / spread).astype(np.float32)
    known, corpus = np.split(examples, [len(written)])
    first = LogisticRegression().fit(known, written_tones, np.full(len(known), _FIRST_WEIGHT))
    answers = first.predict_proba(corpus).astype(np.float32)
    second_moment, given = examples.T @ examples / len(examples), np.eye(3, dtype=np.float32)[written_tones]
    for _ in range(_ROUNDS):
        weights, bias = _discriminant(examples, second_moment, np.concatenate([given, answers]))
        answers = _in_context(corpus @ weights + bias + words @ listed.scores, document, _CONTEXT)
    by_words = Ridge(_WORD_PENALTY).fit(words.astype(np.float64), answers)
    weights = weights / spread[:, None]
    bias = bias - centre @ weights + _LAST_PRIOR
    word_scores = listed.scores + _WORD_WEIGHT * by_words.coef_.T  # the intercept would favour the commonest tone
    weights, bias, word_scores = ((_SOFTENING * part).astype(np.float32) for part in (weights, bias, word_scores))
    return Tone(weights, bias, np.array(_CONTEXT, np.float32), listed.negates, word_scores)


def _in_context(
    scores: Float[np.ndarray, "clauses 3"], document: Int[np.ndarray, " clauses"], weight: float | np.ndarray
) -> Float[np.ndarray, "clauses 3"]:
    """Returns the probabilities, each tipped toward the praise or the criticism in the rest of its document.

    P(neither) is the clause's own, so that a plain fact amid complaints stays one.
    """
    counts = np.bincount(document)
    others = sums_by(document, scores, len(counts))[document] - scores
    neither = softmax(scores, axis=1)[:, NEITHER:]
    sides = softmax((scores + weight * others / counts[document, None])[:, :NEITHER], axis=1)
    return np.hstack([sides * (1 - neither), neither]).astype(np.float32)


def _discriminant(
    examples: Float[np.ndarray, "n width"],
    second_moment: Float[np.ndarray, "width width"],
    answers: Float[np.ndarray, "n 3"],
) -> tuple[Float[np.ndarray, "width 3"], Float[np.ndarray, " 3"]]:
    """Returns Fisher's weights and bias, by the covariance of all the examples and the means of the confident ones."""
    means = answers.T @ examples / answers.sum(0)[:, None]
    within = second_moment - means.T * answers.mean(0) @ means
    confident = answers * (answers > _CONFIDENT)
    means = confident.T @ examples / confident.sum(0)[:, None]
    weights = np.linalg.solve(within + _RIDGE * np.eye(len(within)), means.T).astype(np.float32)
    return weights, _PRIOR - np.sum(means.T * weights, axis=0) / 2
