"""The topics of a corpus: how common each is, in which classes, and which way it pushes."""

import heapq
import logging
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from hintjax.data import Row, match_label
from hintjax.errors import InputError
from hintjax.explain.analysis import Analysis, analyse
from hintjax.families.protocol import NO_TOPIC
from hintjax.features.corpus import Features
from hintjax.predictor import TrainedModel
from hintjax.text.documents import Documents
from hintjax.topics import words as topic_words
from hintjax.topics.scholar import ScholarTally

_log = logging.getLogger(__name__)

_EXAMPLES, _EXAMPLES_A_CLASS = 5, 3
_READABLE = 6, 40  # words in a sentence worth quoting
_USED_SHARE = 0.002
_TYPICAL = None


class TopicTally:
    """Adds up a corpus piece by piece, in memory that does not grow with it."""

    def __init__(self, model: TrainedModel) -> None:
        topics, classes = len(model.family.topic_centres()), len(model.target.names)
        self._model = model
        self._word_counts = np.zeros((topics, len(model.vocabulary)), np.float32)
        self._sentences, self._documents = np.zeros((2, topics, classes))  # by the class of the document
        self._push, self._push_in_class = np.zeros((2, topics, classes))  # by the class pushed toward
        self._class_sentences, self._class_documents = np.zeros((2, classes))
        self._largest_z = 0.0
        self._quotes: dict[tuple[int, int | None], list[tuple[float, str, int]]] = {}

    def add(self, rows: Sequence[Row], documents: Documents, labels: Int[np.ndarray, " documents"]) -> None:
        """A document whose label is -1 counts under its predicted class."""
        analysis = analyse(self._model, documents, words=False)
        labels = np.where(labels < 0, analysis.predictions.argmax(-1), labels)
        owner = np.repeat(np.arange(len(documents)), documents.sentence_counts)
        np.add.at(self._class_documents, labels, 1)
        np.add.at(self._class_sentences, labels[owner], 1)

        named = analysis.parts.topics.topic != NO_TOPIC
        topic, label = analysis.parts.topics.topic[named], labels[owner[named]]
        contribution = analysis.parts.sentences[named]
        np.add.at(self._sentences, (topic, label), 1)
        np.add.at(self._push, topic, contribution)
        np.add.at(self._push_in_class, (topic, label), contribution[np.arange(len(label)), label])
        mention_topic, mention_owner = np.unique([topic, owner[named]], axis=1)
        np.add.at(self._documents, (mention_topic, labels[mention_owner]), 1)
        self._largest_z += float(analysis.parts.topics.largest_z.sum())
        word_topic = np.repeat(analysis.parts.topics.topic, documents.sentence_lengths)
        np.add.at(self._word_counts, (word_topic[word_topic != NO_TOPIC], documents.tokens[word_topic != NO_TOPIC]), 1)
        if self._model.config.report.examples:
            self._collect_quotes(rows, documents, analysis, owner, labels[owner])

    def _collect_quotes(
        self, rows: Sequence[Row], documents: Documents, analysis: Analysis, owner: np.ndarray, label: np.ndarray
    ) -> None:
        """Keeps the sentences nearest each topic, and for each class those among them that speak for that class."""
        lengths = documents.sentence_lengths
        fit = analysis.parts.topics.fit - ((lengths < _READABLE[0]) | (lengths > _READABLE[1]))
        every = np.arange(len(label))
        support = self._model.link(analysis.parts.topics.scores)[every, label]
        speaks_for = (analysis.parts.sentences[every, label] > 0) & (support > 1 / len(self._model.target.names))
        for topic in set(analysis.parts.topics.topic.tolist()) - {NO_TOPIC}:
            own = np.flatnonzero(analysis.parts.topics.topic == topic)
            lists = {_TYPICAL: own} | {c: own[(label[own] == c) & speaks_for[own]] for c in set(label[own].tolist())}
            for kind, sentences in lists.items():
                merit = fit[sentences] + (0 if kind is _TYPICAL else support[sentences] / 2)
                kept = self._quotes.setdefault((topic, kind), [])
                for place in np.argsort(-merit, kind="stable")[: 2 * _EXAMPLES]:
                    document = owner[sentences[place]]
                    number = int(sentences[place] - documents.document_starts[document])
                    kept.append((float(merit[place]), rows[document].text, number))
                kept[:] = heapq.nlargest(2 * _EXAMPLES, set(kept))

    def _examples(self, topic: int, kind: int | None, count: int) -> list[str]:
        quotes: dict[str, None] = {}
        for _, text, number in self._quotes.get((topic, kind), []):
            if len(quotes) < min(count, self._model.config.report.examples):
                start, end = self._model.reader(text).sentence_spans[number]
                quotes[text[start:end]] = None
        return list(quotes)

    def topics(self) -> list[dict[str, Any]]:
        """One record for each topic. A model that already has words for its topics keeps them."""
        model = self._model
        known = model.topics
        words = [t["words"] for t in known] if known else topic_words.over_represented_words(model, self._word_counts)
        paper_words, paper_scores = model.family.paper_topics()
        paper_words, paper_scores = paper_words or words, model.link(paper_scores)

        def by_class(values: Float[np.ndarray, " classes"], totals: Any = 1) -> dict[str, float]:
            return dict(zip(model.target.names, (values / np.maximum(totals, 1)).tolist(), strict=True))

        return [
            {
                "topic": topic,
                "name": topic_words.name_of(words[topic]),
                "words": words[topic],
                "share": float(self._sentences[topic].sum() / max(self._class_sentences.sum(), 1)),
                "share_by_class": by_class(self._sentences[topic], self._class_sentences),
                "documents": int(self._documents[topic].sum()),
                "reach_by_class": by_class(self._documents[topic], self._class_documents),
                "contribution": by_class(self._push[topic], self._documents[topic].sum()),
                "drive_by_class": by_class(self._push_in_class[topic], self._class_documents),
                "examples": self._examples(topic, _TYPICAL, _EXAMPLES),
                "examples_by_class": {
                    name: self._examples(topic, number, _EXAMPLES_A_CLASS)
                    for number, name in enumerate(model.target.names)
                },
                "paper_words": paper_words[topic],
                "paper_score": by_class(paper_scores[topic]),
            }
            for topic in range(len(model.family.topic_centres()))
        ]

    def health(self) -> dict[str, Any]:
        """How many topics hold over 0.2% of the sentences, how decided the mixtures are, and whether they collapsed."""
        sizes, topics = self._sentences.sum(1), len(self._sentences)
        used = int(np.sum(sizes > min(_USED_SHARE, 0.1 / topics) * self._class_sentences.sum()))
        largest_z = self._largest_z / max(float(sizes.sum()), 1)
        flat = topics > 1 and largest_z < min(3 / topics, (1 + 1 / topics) / 2)
        few = used < min(topics, sizes.sum() / 10) / 4
        return {"topics": topics, "used": used, "mean_largest_z": largest_z, "collapsed": bool(flat or few)}


def check_topics(model: TrainedModel) -> None:
    if not model.family.has_topics:
        raise InputError(f"A {model.name} model has no topics. HINT and Scholar do.")


def tally_for(model: TrainedModel) -> TopicTally | ScholarTally:
    check_topics(model)
    return TopicTally(model) if model.family.has_sentence_topics else ScholarTally(model)


def describe_training(model: TrainedModel, features: Features) -> tuple[Any, Any]:
    """The topics of the training table, and their health."""
    tally = tally_for(model)
    for piece in features.documents.pieces_of(model.family.chunk_words):
        tally.add(features.rows[piece[0] : piece[-1] + 1], *features.chosen(piece))
    health = tally.health()
    if health["collapsed"]:
        _log.warning(
            "The topics have collapsed: %(used)d of %(topics)d are used, and the largest weight in a mixture of "
            "topics averages %(mean_largest_z).3f. Their words mean little, whatever the accuracy.",
            health,
        )
    return tally.topics(), health


def describe_topics(model: TrainedModel, rows: Iterable[Row]) -> list[dict[str, Any]]:
    """The model's topics, measured on `rows`."""
    tally, total, unlabelled = tally_for(model), 0, 0
    for chunk in model.chunks(rows):
        names = [None if row.label is None else match_label(row.label, model.target.names) for row in chunk.rows]
        tally.add(
            chunk.rows, chunk.documents, np.array([-1 if n is None else model.target.names.index(n) for n in names])
        )
        total, unlabelled = total + len(names), unlabelled + names.count(None)
    if not total:
        raise InputError("There are no documents to find the topics of.")
    if unlabelled:
        _log.info(
            "%d of %d rows have none of the model's labels, and count under the predicted one.", unlabelled, total
        )
    return tally.topics()
