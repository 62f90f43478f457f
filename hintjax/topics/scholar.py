"""Scholar's topics, in the fields of HINT's. They belong to whole documents, so shares are of the mixture."""

import numpy as np
from jaxtyping import Int

from hintjax.predictor import TrainedModel
from hintjax.results import Topic, TopicHealth
from hintjax.text.documents import Documents
from hintjax.topics.words import name_of

_PRESENT = 2  # a document has a topic where its weight is this many times the even share


class ScholarTally:
    """Adds up a corpus piece by piece."""

    def __init__(self, model: TrainedModel) -> None:
        self._model, self._topics = model, model.config.model.topics
        self._weight, self._present = np.zeros((2, len(model.target.names), self._topics))
        self._weight_where_present, self._leads = np.zeros((2, self._topics))
        self._documents, self._largest = np.zeros(len(model.target.names)), 0.0

    def add(self, documents: Documents, labels: Int[np.ndarray, " documents"]) -> None:
        """A document whose label is -1 counts under its predicted class."""
        scores, mixture = self._model.family.document_topics(documents)
        labels = np.where(labels < 0, scores.argmax(-1), labels)
        present = mixture > min(_PRESENT / self._topics, 0.5)
        np.add.at(self._weight, labels, mixture)
        np.add.at(self._present, labels, present)
        np.add.at(self._documents, labels, 1)
        np.add.at(self._leads, mixture.argmax(-1), 1)
        self._weight_where_present += (mixture * present).sum(0)
        self._largest += float(mixture.max(-1).sum())

    def topics(self) -> list[Topic]:
        model = self._model
        every_words, alone = model.family.paper_topics()
        assert every_words is not None
        alone, push = model.link(alone), model.target.calibrate(model.family.topic_push())
        share, reach = (total / np.maximum(self._documents, 1)[:, None] for total in (self._weight, self._present))
        usual = self._weight_where_present / np.maximum(self._present.sum(0), 1)

        def by_class(values: np.ndarray) -> dict[str, float]:
            return dict(zip(model.target.names, values.tolist(), strict=True))

        def record(topic: int) -> Topic:
            words = every_words[topic]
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
                "examples_by_class": {name: [] for name in model.target.names},
                "paper_words": words,
                "paper_score": by_class(alone[topic]),
            }

        return list(map(record, range(self._topics)))

    def health(self) -> TopicHealth:
        total = float(self._documents.sum())
        used = int(np.sum(self._leads > min(0.002, 0.1 / self._topics) * total))
        collapsed = used < min(self._topics, total / 10) / 4
        return {"topics": self._topics, "used": used, "mean_largest_z": self._largest / total, "collapsed": collapsed}
