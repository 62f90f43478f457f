"""Scholar's topics, in the fields of HINT's. They belong to whole documents, so shares are of the mixture."""

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.records import Topic, TopicHealth
from hintjax.analysis.topics.words import name_of
from hintjax.data.targets import Target

_PRESENT = 2  # a document has a topic where its weight is this many times the even share


class DocumentTopics:
    """Adds up a corpus piece by piece.

    Args:
        words: Each topic's.
        alone: The prediction for a document that is all of one topic.
        push: What that topic adds to such a document's scores.
    """

    def __init__(
        self,
        target: Target,
        words: list[list[str]],
        alone: Float[np.ndarray, "topics outputs"],
        push: Float[np.ndarray, "topics outputs"],
    ) -> None:
        self._names, self._words, self._alone, self._push, self._topics = target.names, words, alone, push, len(words)
        self._weight, self._present = np.zeros((2, len(target.names), self._topics))
        self._weight_where_present, self._leads = np.zeros((2, self._topics))
        self._documents, self._largest = np.zeros(len(target.names)), 0.0

    def add(
        self,
        scores: Float[np.ndarray, "documents outputs"],
        mixture: Float[np.ndarray, "documents topics"],
        labels: Int[np.ndarray, " documents"],
    ) -> None:
        """A document whose label is -1 counts under its predicted class."""
        labels = np.where(labels < 0, scores.argmax(-1), labels)
        present = mixture > min(_PRESENT / self._topics, 0.5)
        np.add.at(self._weight, labels, mixture)
        np.add.at(self._present, labels, present)
        np.add.at(self._documents, labels, 1)
        np.add.at(self._leads, mixture.argmax(-1), 1)
        self._weight_where_present += (mixture * present).sum(0)
        self._largest += float(mixture.max(-1).sum())

    def topics(self) -> list[Topic]:
        alone, push = self._alone, self._push
        share, reach = (total / np.maximum(self._documents, 1)[:, None] for total in (self._weight, self._present))
        usual = self._weight_where_present / np.maximum(self._present.sum(0), 1)

        def by_class(values: np.ndarray) -> dict[str, float]:
            return dict(zip(self._names, values.tolist(), strict=True))

        def record(topic: int) -> Topic:
            words = self._words[topic]
            return {
                "topic": topic,
                "name": name_of(words),
                "words": words,
                "share": float(self._weight[:, topic].sum() / self._documents.sum()),
                "share_by_class": by_class(share[:, topic]),
                "documents": int(self._present[:, topic].sum()),
                "reach_by_class": by_class(reach[:, topic]),
                "contribution": by_class(usual[topic] * push[topic]),
                "drive_by_class": by_class(share[:, topic] * push[topic]),
                "examples": [],
                "examples_by_class": {name: [] for name in self._names},
                "paper_words": words,
                "paper_score": by_class(alone[topic]),
            }

        return list(map(record, range(self._topics)))

    def health(self) -> TopicHealth:
        total = float(self._documents.sum())
        used = int(np.sum(self._leads > min(0.002, 0.1 / self._topics) * total))
        collapsed = used < min(self._topics, total / 10) / 4
        return {"topics": self._topics, "used": used, "mean_largest_z": self._largest / total, "collapsed": collapsed}
