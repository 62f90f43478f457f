"""The vectors by which an edit sorts sentences: from examples, or from the two halves of a topic."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from hintjax.families.protocol import SentenceTopics
from hintjax.predictor import TrainedModel
from hintjax.text.ragged import owners
from hintjax.text.vectors import sums_by, unit
from hintjax.topic_map import LEVELS

FLOOR = 0.3
"""The least cosine with its examples' centre at which a sentence leaves its topic for theirs."""
LOOSE_FLOOR = 0.0
"""The same where a codebook lists all the topics."""

_SAMPLE = 20_000
_ROUNDS, _SURE = 3, 0.5


def read_alone(model: TrainedModel, texts: Sequence[str]) -> tuple[SentenceTopics, np.ndarray]:
    """What the model makes of the sentences of these texts, and the number of each sentence's text."""
    documents = model.encode(map(model.reader, texts))
    topics = model.family.parts(documents, words=False).topics
    assert topics is not None
    return topics, owners(documents.sentence_counts)


def embed(model: TrainedModel, texts: Sequence[str]) -> Float[np.ndarray, "texts width"]:
    """Unit vectors among the topics. Zero for a text in which the model finds nothing to go by."""
    vectors = np.zeros((len(texts), model.family.topic_centres().shape[1]), np.float32)
    if any(model.reader(text).words for text in texts):
        topics, text = read_alone(model, texts)
        vectors = unit(sums_by(text, topics.vectors, len(texts)))
    return vectors


def halves(vectors: Float[np.ndarray, "sentences width"]) -> Float[np.ndarray, "2 width"]:
    """The centres of two clusters, the larger first."""
    from sklearn.cluster import KMeans  # slow to import

    found = KMeans(2, n_init=5, random_state=0).fit(_sample(vectors))
    return unit(found.cluster_centers_[np.argsort(-np.bincount(found.labels_, minlength=2), kind="stable")])


def settled(
    seeds: Float[np.ndarray, "topics width"], vectors: Float[np.ndarray, "sentences width"]
) -> Float[np.ndarray, "topics width"]:
    """A whole codebook's centres: each lies between its examples and the sentences that are most surely theirs."""
    vectors, centres = _sample(vectors), seeds
    for _ in range(_ROUNDS):
        cosines = vectors @ centres.T
        second, first = np.sort(cosines)[:, -2:].T
        sure = first - second >= np.quantile(first - second, 1 - _SURE)
        centres = unit(seeds + unit(sums_by(np.where(sure, cosines.argmax(-1), -1), vectors, len(seeds))))
    return centres


def in_levels(centres: Float[np.ndarray, "topics width"]) -> list[list[int]]:
    return np.rint(centres * LEVELS).astype(int).tolist()


def _sample(vectors: Float[np.ndarray, "sentences width"]) -> Float[np.ndarray, "sample width"]:
    return unit(vectors[:: -(-len(vectors) // _SAMPLE)])
