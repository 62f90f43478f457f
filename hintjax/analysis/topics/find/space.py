"""The space in which topics lie, and each clause's probabilities there."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.special import softmax

from hintjax.analysis.topics.find.names import Names
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.vectors import nearest, sums_by, unit

SHARPNESS = 30.0  # the log-odds for a difference of one in cosine
FLOOR = 0.25  # the cosine below which no topic is likelier than a centre
_MEAN_KEPT = 0.23  # of the vectors' spread. To keep none would take the subject out of a table that has only one
_LEAST_SPREAD = 0.1
_CLEAR, _VAGUE = 0.7, 0.4  # cosines with the nearest centre, between which a clause leans more and more on its context
_OF_SENTENCE, _OF_DOCUMENT = 1.0, 0.3
_RAREST, _MARGIN = 0.02, 0.1
_COPY = 0.99


class TopicSpace(NamedTuple):
    """Codes the topic encoder's vectors. But for `place`, `documents` has the clauses as its sentences.

    Attributes:
        name_words, name_effects: What names and opening words add to a vector. It is taken out.
        origin, tone: The point that is then subtracted, and the direction from criticism to praise, which goes too.
        points: Unit vectors that draw clauses. A leaf has one or several.
        leaf_of: Each point's leaf, or -1 for one that stands for no topic.
        anchors: Some training clauses.
        usual: The least likeness to the anchors of a familiar document.
    """

    name_words: Int[np.ndarray, " names"]
    name_effects: Float[np.ndarray, "names width"]
    origin: Float[np.ndarray, " width"]
    tone: Float[np.ndarray, " width"]
    points: Float[np.ndarray, "points width"]
    leaf_of: Int[np.ndarray, " points"]
    anchors: Float[np.ndarray, "anchors width"]
    usual: Float[np.ndarray, ""]

    @property
    def centres(self) -> Float[np.ndarray, "leaves width"]:
        return unit(sums_by(self.leaf_of, self.points, self.leaf_of.max() + 1))

    def look(self, vectors: Float[np.ndarray, "n width"], documents: Documents) -> Float[np.ndarray, "n width"]:
        """Returns unit vectors in the space of the centres."""
        nameless = unit(vectors) - Names(self.name_words, self.name_effects).within(documents)
        return subjects_of(nameless, self.origin, self.tone)

    def place(
        self, vectors: Float[np.ndarray, "clauses width"], documents: Documents
    ) -> tuple[Float[np.ndarray, "clauses width"], Float[np.ndarray, "clauses leaves"]]:
        """Returns the clauses' unit vectors, and each leaf's probability. A row lacks of one the chance of no topic.

        A vague clause, such as "and it was cold", leans toward the rest of its sentence and of its document.
        """
        clauses = documents.by_clause()
        seen, weights = self.look(vectors, clauses), np.sqrt(clauses.sentence_lengths, dtype=np.float32)[:, None]

        def rest_of(group: Int[np.ndarray, " clauses"]) -> Float[np.ndarray, "clauses width"]:
            count = group.max(initial=0) + 1
            return (sums_by(group, weights * seen, count)[group] - weights * seen) / sums_by(group, weights, count)[
                group
            ]

        context = _OF_SENTENCE * rest_of(owners(np.diff(documents.first_clauses)))
        context += _OF_DOCUMENT * rest_of(owners(clauses.sentence_counts))
        leaning = np.clip((_CLEAR - (seen @ self.points.T).max(1, keepdims=True)) / (_CLEAR - _VAGUE), 0, 1)
        seen = unit(seen + leaning * context)
        drawn = draw(seen, self.points)
        return seen, sums_by(self.leaf_of, drawn.T, self.leaf_of.max() + 1).T

    def unfamiliar(self, vectors: Float[np.ndarray, "n width"], documents: Documents) -> Bool[np.ndarray, " documents"]:
        """Whether a document's clauses are further from the anchors than nearly every training document's."""
        likeness = _two_nearest(self.look(vectors, documents), self.anchors)[:, -1]
        return (by_document(likeness, documents) < self.usual) & (documents.sentence_counts > 0)


def origin_of(vectors: Float[np.ndarray, "n width"]) -> Float[np.ndarray, " width"]:
    """Returns most of the mean, so that cosines mean the same under an encoder whose vectors all point one way."""
    mean, spread = vectors.mean(0), max(float(np.sqrt(vectors.var(0).sum())), _LEAST_SPREAD)
    return mean - _MEAN_KEPT * spread * unit(mean)


def subjects_of(
    vectors: Float[np.ndarray, "n width"], origin: Float[np.ndarray, " width"], tone: Float[np.ndarray, " width"]
) -> Float[np.ndarray, "n width"]:
    """Returns unit vectors from the origin, without their tone."""
    moved = vectors - origin
    return unit(moved - np.outer(moved @ tone, tone))


def draw(
    seen: Float[np.ndarray, "clauses width"], points: Float[np.ndarray, "points width"]
) -> Float[np.ndarray, "clauses points"]:
    """Returns each point's probability: a softmax of the cosines, and of the floor."""
    cosines = np.pad(seen @ points.T, ((0, 0), (0, 1)), constant_values=FLOOR)
    return softmax(SHARPNESS * cosines, axis=1)[:, :-1]


def least_usual(
    seen: Float[np.ndarray, "clauses width"], documents: Documents, anchors: Float[np.ndarray, "anchors width"]
) -> Float[np.ndarray, ""]:
    """Returns `TopicSpace.usual`, from training documents. A clause is not compared with itself."""
    cosines = _two_nearest(seen, anchors)
    likeness = by_document(np.where(cosines[:, -1] > _COPY, cosines[:, 0], cosines[:, -1]), documents)
    likeness = likeness[documents.sentence_counts > 0]
    return np.array(min(np.quantile(likeness, _RAREST), np.median(likeness) - _MARGIN), np.float32)


def _two_nearest(seen: Float[np.ndarray, "n width"], anchors: np.ndarray) -> Float[np.ndarray, "n two"]:
    """The cosines with the two nearest anchors, the nearer last."""
    return np.sort(np.einsum("nw,naw->na", seen, anchors[nearest(seen, anchors, min(len(anchors), 2))]))


def by_document(values: Float[np.ndarray, " clauses"], documents: Documents) -> Float[np.ndarray, " documents"]:
    """The mean over words."""
    sums = np.bincount(owners(documents.sentence_counts), values * documents.sentence_lengths, len(documents))
    return sums / np.maximum(documents.word_counts, 1)
