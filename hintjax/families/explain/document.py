"""One document's explanation by words, sentences and topics (HINT §4). docs/explanations.md describes the fields."""

import collections
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, cast

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.explanations import Explained, Prediction, Sentence, TopicGroup, Word
from hintjax.analysis.mentions import NO_TOPIC
from hintjax.analysis.topics.rules import TopicMap
from hintjax.data import Row
from hintjax.families.explain.parts import account_for
from hintjax.families.trained import Chunk, TrainedModel

_DECIMALS = 7  # past float32's precision; rounding there halves the size of the JSON
_GROUP_WORDS = 10


def predictions(model: TrainedModel, rows: Iterable[Row]) -> Iterator[tuple[Row, Prediction]]:
    """Each row with its prediction, in order."""
    for row, found, warnings in model.predict(rows):
        yield row, cast(Prediction, {"id": row.id, **model.target.outcomes(found[None])[0], "warnings": warnings})


def topics_only(record: Explained) -> Prediction:
    """What stands for a prediction where the model predicts nothing."""
    topics = [group["topic"] for group in record["topics"] if group["topic"] is not None]
    return {"id": record["id"], "main_topic": record["main_topic"], "topics": topics, "warnings": record["warnings"]}


def explain(
    model: TrainedModel, rows: Iterable[Row], topic_map: TopicMap | None, words: bool = True
) -> Iterator[tuple[Row, Explained]]:
    """Each row with its explanation, in order. Without `words`, sentences and topics list none, which is faster.

    A record leaves out the fields that the model has nothing for.
    """
    for chunk in model.chunks(rows):
        explainer = _Explainer(model, chunk, topic_map, words)
        for index, row in enumerate(chunk.rows):
            yield row, explainer.record(index)


class _Explainer:
    """Turns one chunk's flat arrays into records."""

    def __init__(self, model: TrainedModel, chunk: Chunk, topic_map: TopicMap | None, with_words: bool) -> None:
        self._model, self._chunk, self._topic_map, self._with_words = model, chunk, topic_map, with_words
        self._predictions, self._parts = account_for(model, chunk.documents, with_words)
        self._warnings = model.warnings(chunk)
        self._by_output = model.target.by_output
        if topic_map and self._parts.topics:
            self._topics = topic_map.assign(self._parts.topics)
            self._alone = model.link(self._parts.topics.scores)

    def record(self, index: int) -> Explained:
        parts, row, one = self._parts, self._chunk.rows[index], slice(index, index + 1)
        record = {"id": row.id, "text": row.text, **self._model.target.outcomes(self._predictions[one])[0]}
        record["scores"] = self._by_output(parts.scores[one])[0]
        if parts.base is not None:
            record["base"] = self._by_output(parts.base[one])[0]
        own = slice(*self._chunk.documents.document_starts[index : index + 2])
        sentences = self._sentences(index, own)
        record |= {"warnings": self._warnings[index], "sentences": sentences}
        if self._topic_map:
            groups = self._add_topics(index, own, sentences)
            record |= {"topics": groups, **_main_and_contrast(groups, self._topic_map)}
        return cast(Explained, record)

    def _sentences(self, index: int, own: slice) -> list[Sentence]:
        parts, segments = self._parts, self._chunk.segments[index]
        edges = self._chunk.documents.sentence_starts[own.start : own.stop + 1]
        words = self._words(segments.word_spans, slice(edges[0], edges[-1])) if self._with_words else []
        ranges = itertools.pairwise((edges - edges[0]).tolist())
        sentences: list[Sentence] = [
            {"start": start, "end": end, "words": words[first:last]}
            for (start, end), (first, last) in zip(segments.sentence_spans.tolist(), ranges, strict=True)
        ]
        if parts.sentences is not None:
            for sentence, contribution in zip(sentences, self._by_output(parts.sentences[own]), strict=True):
                sentence["contribution"] = contribution
        elif parts.sentence_importance is not None:
            for sentence, importance in zip(sentences, parts.sentence_importance[own].tolist(), strict=True):
                sentence["importance"] = importance
        return sentences

    def _words(self, spans: Int[np.ndarray, "words 2"], own: slice) -> list[Word]:
        columns: dict[str, list[Any]] = {"start": spans[:, 0].tolist(), "end": spans[:, 1].tolist()}
        for field in ("label_attention", "topic_attention", "importance"):
            if (values := getattr(self._parts, field)) is not None:
                columns[field] = _rounded(values[own]).tolist()
        if self._parts.words is not None:
            columns["contribution"] = self._by_output(_rounded(self._parts.words[own]))
        return [cast(Word, dict(zip(columns, line, strict=True))) for line in zip(*columns.values(), strict=True)]

    def _add_topics(self, index: int, own: slice, sentences: list[Sentence]) -> list[TopicGroup]:
        """Gives each sentence its topic, outcome and importance, and returns the topics, weightiest first."""
        assert self._parts.sentences is not None
        target, contribution = self._model.target, self._parts.sentences[own]
        size = self._chunk.segments[index].sentence_lengths.astype(np.float64)  # where nothing is predicted
        if target.names:
            size = np.abs(contribution[:, self._predictions[index].argmax()]) + 1e-12
        importance = size / size.sum()

        members = collections.defaultdict(list)
        alone = target.outcomes(self._alone[own])
        for number, topic in enumerate(self._topics[own].tolist()):
            members[None if topic == NO_TOPIC else topic].append(number)
            sentences[number].update(cast(Sentence, alone[number]))
            sentences[number]["topic"] = None if topic == NO_TOPIC else topic
            sentences[number]["importance"] = float(importance[number])

        groups: list[TopicGroup] = []
        for topic, numbers in members.items():
            total = contribution[numbers].sum(0)
            group: TopicGroup = {
                "topic": topic,
                "words": _topic_words(self._chunk.rows[index].text, [sentences[number] for number in numbers]),
                "sentences": numbers,
                "weight": float(importance[numbers].sum()),
                "contribution": self._by_output(total[None])[0],
            }
            if len(target.names) > 1:
                group["label"] = target.names[total.argmax()]
            groups.append(group)
        return sorted(groups, key=lambda group: -group["weight"])


def _main_and_contrast(groups: list[TopicGroup], topic_map: TopicMap) -> dict[str, int | None]:
    """Appendix A: the topic of most sentences (the weightier on a tie), and the document's topic least like it."""
    sizes = {group["topic"]: len(group["sentences"]) for group in groups if group["topic"] is not None}
    if not sizes:
        return {"main_topic": None, "contrast_topic": None}
    main = topic_map.main(sizes)
    others = [topic for topic in sizes if topic != main]
    contrast = min(others, key=lambda topic: topic_map.similarity(main, topic), default=None)
    return {"main_topic": main, "contrast_topic": contrast}


def _rounded(values: Float[np.ndarray, "*shape"]) -> Float[np.ndarray, "*shape"]:
    return values.astype(np.float64).round(_DECIMALS)


def _topic_words(text: str, sentences: list[Sentence]) -> list[str]:
    """The words of these sentences that the topic attention weighs most, in lower case."""
    weights: dict[str, float] = {}
    for sentence in sentences:
        for word in sentence["words"]:
            if word["topic_attention"]:
                form = text[word["start"] : word["end"]].lower()
                weights[form] = weights.get(form, 0) + word["topic_attention"]
    return sorted(weights, key=weights.__getitem__, reverse=True)[:_GROUP_WORDS]
