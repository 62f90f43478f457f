"""Each clause's tone, without labels: learned from model-written clauses, and then adapted on the corpus."""

import importlib.resources
import tomllib
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.special import softmax

from hintjax.analysis.mentions import TONES
from hintjax.text.vectors import sums_by

_FIRST_C = 0.003
_ROUNDS = 2  # more drift away from the written clauses
_CONFIDENT = 0.5
_RIDGE = 4.0  # on the covariance, in units of the written clauses' variance
_PRIOR = np.array([0, 0, -0.5], np.float32)
_CONTEXT = 0.25  # the weight of the document's other clauses
_SOFTENING = 0.5  # a discriminant is too sure of itself, which would shrink the costs
_MOST_CLAUSES = 20_000


class Tone(NamedTuple):
    """A linear classifier of clause vectors. Its three fields are all that needs to be stored."""

    weights: Float[np.ndarray, "width 3"]
    bias: Float[np.ndarray, " 3"]
    context: Float[np.ndarray, ""]

    def probabilities(
        self, vectors: Float[np.ndarray, "clauses width"], document: Int[np.ndarray, " clauses"]
    ) -> Float[np.ndarray, "clauses 3"]:
        """Returns P(praise), P(criticism) and P(neither). Give all of a document's clauses, as each tips the others."""
        scores = vectors @ self.weights + self.bias
        counts = np.bincount(document)
        others = sums_by(document, scores, len(counts))[document] - scores
        return softmax(scores + self.context * others / counts[document, None], axis=1).astype(np.float32)


def written_clauses(multilingual: bool) -> tuple[list[str], Int[np.ndarray, " written"]]:
    """Returns the shipped clauses and their tones: the English ones, and for a multilingual encoder all."""
    groups = tomllib.loads((importlib.resources.files(__package__) / "tone_clauses.toml").read_text("utf-8"))
    texts, tones = [], []
    for group in groups.values() if multilingual else [groups["english"]]:
        for tone, name in enumerate(TONES):
            lines = group[name].splitlines()
            texts += lines
            tones += [tone] * len(lines)
    return texts, np.array(tones)


def fit_tone(
    written: Float[np.ndarray, "written width"],
    written_tones: Int[np.ndarray, " written"],
    vectors: Float[np.ndarray, "clauses width"],
    document: Int[np.ndarray, " clauses"],
) -> Tone:
    """Returns a logistic regression on the written clauses, refitted as a linear discriminant of its own answers.

    The written clauses stay among the examples, so a tone that the corpus lacks keeps its meaning, and a small
    corpus changes little. The vectors are not centred on the corpus, which would make half of any corpus criticism.
    """
    from sklearn.linear_model import LogisticRegression  # slow to import

    step = max(-(-len(vectors) // _MOST_CLAUSES), 1)
    vectors, document = vectors[document % step == 0], document[document % step == 0]
    centre, spread = written.mean(0), written.std(0) + 1e-4
    examples = ((np.concatenate([written, vectors]) - centre) / spread).astype(np.float32)
    known, corpus = np.split(examples, [len(written)])
    first = LogisticRegression(C=_FIRST_C).fit(known, written_tones)
    tone = Tone(first.coef_.T, first.intercept_, np.array(0.0))
    second_moment = examples.T @ examples / len(examples)
    for _ in range(_ROUNDS):
        answers = np.concatenate([np.eye(3, dtype=np.float32)[written_tones], tone.probabilities(corpus, document)])
        tone = _discriminant(examples, second_moment, answers)
    weights = tone.weights / spread[:, None]
    bias = tone.bias - centre @ weights
    return Tone((_SOFTENING * weights).astype(np.float32), (_SOFTENING * bias).astype(np.float32), tone.context)


def _discriminant(
    examples: Float[np.ndarray, "n width"],
    second_moment: Float[np.ndarray, "width width"],
    answers: Float[np.ndarray, "n 3"],
) -> Tone:
    """Returns Fisher's discriminant, with the covariance of all the examples and the means of the confident ones."""
    means = answers.T @ examples / answers.sum(0)[:, None]
    within = second_moment - means.T * answers.mean(0) @ means
    confident = answers * (answers > _CONFIDENT)
    means = confident.T @ examples / confident.sum(0)[:, None]
    weights = np.linalg.solve(within + _RIDGE * np.eye(len(within)), means.T).astype(np.float32)
    return Tone(weights, _PRIOR - np.sum(means.T * weights, axis=0) / 2, np.array(_CONTEXT, np.float32))
