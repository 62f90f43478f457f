"""Each clause's probability for each topic, for a bare verdict and for no topic, by its nearness to their centres."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy.special import softmax

from hintjax.text.vectors import unit

VERDICT, NONE = -2, -1
"""The last two columns of `Coding.probabilities`. The topics are `[:, :VERDICT]`."""

_CENTRING = 0.4  # of the corpus's mean. All of it would take the subject out of a corpus that has only one
_SHARPNESS = 35.0
_FLOOR = 0.25
_VERDICT_REACH = 1.3  # a verdict names the whole subject, and so lies nearer to the topics than they do to it
_ADAPTING = 0.3  # how far a centre moves from its examples to the clauses that they draw
_EXAMPLES_WORTH = 5.0  # in clauses, so that a centre that draws hardly any stays where it is


class Coding(NamedTuple):
    """Codes the topic encoder's vectors, of the corpus or of new rows. Its fields are all that needs to be stored.

    Attributes:
        origin: What is subtracted from a unit vector.
        tone: The unit direction from criticism to praise, which is then taken out.
        centres: Each topic's, and last that of the verdicts.
        sharpness: The log-odds for a difference of one in nearness.
        floor: The nearness below which no topic is likelier than none.
    """

    origin: Float[np.ndarray, " width"]
    tone: Float[np.ndarray, " width"]
    centres: Float[np.ndarray, "centres width"]
    sharpness: Float[np.ndarray, ""]
    floor: Float[np.ndarray, ""]

    def subjects(self, vectors: Float[np.ndarray, "n width"]) -> Float[np.ndarray, "n width"]:
        """Returns unit vectors in the space of the centres."""
        moved = unit(vectors) - self.origin
        return unit(moved - np.outer(moved @ self.tone, self.tone))

    def probabilities(self, vectors: Float[np.ndarray, "n width"]) -> Float[np.ndarray, "n columns"]:
        """Returns each clause's probability for each topic, then for `VERDICT`, then for `NONE`."""
        nearness = np.pad(self.subjects(vectors) @ self.centres.T, ((0, 0), (0, 1)), constant_values=self.floor)
        return softmax(self.sharpness * nearness, axis=1)


def fit_coding(
    vectors: Float[np.ndarray, "clauses width"],
    examples: Sequence[np.ndarray],
    verdicts: Float[np.ndarray, "verdicts width"],
    praise_less_criticism: Float[np.ndarray, " width"],
) -> Coding:
    """Returns centres that start from the examples, and move part of the way to the corpus's clauses.

    Args:
        examples: For each topic, the vectors of its name and its examples, or of a cluster's clauses.
        verdicts: The vectors of general opinions, such as "Never again".
        praise_less_criticism: The mean unit vector of some praise, less that of criticism of the same things.
    """
    origin = _CENTRING * unit(vectors).sum(0) / max(len(vectors), 1)
    sharpness, floor = np.array(_SHARPNESS, np.float32), np.array(_FLOOR, np.float32)
    coding = Coding(origin, unit(praise_less_criticism), np.zeros((0, len(origin)), np.float32), sharpness, floor)
    starts = unit(np.array([coding.subjects(own).mean(0) for own in (*examples, verdicts)]))
    reach = np.array([1] * len(examples) + [_VERDICT_REACH], np.float32)[:, None]
    drawn = coding._replace(centres=reach * starts).probabilities(vectors)[:, :NONE]
    found = unit(drawn.T @ coding.subjects(vectors) + _EXAMPLES_WORTH * starts)
    return coding._replace(centres=reach * unit((1 - _ADAPTING) * starts + _ADAPTING * found))
