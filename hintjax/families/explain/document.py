"""One document's explanation by words, sentences and topics (HINT §4). docs/python.md describes the fields."""

import collections
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, cast

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.explanations import Explained, Mention, Prediction, Sentence, TopicGroup, Word
from hintjax.analysis.mentions import NO_TOPIC, TONES
from hintjax.analysis.topics.rules import TopicMap
from hintjax.data import Row
from hintjax.families.explain.coding import codes_of
from hintjax.families.explain.parts import account_for
from hintjax.families.features import clause_notes
from hintjax.families.trained import Chunk, TrainedModel
from hintjax.text.ragged import owners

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
        self._first_clauses = chunk.documents.first_clauses
        if topic_map:
            spans = np.concatenate([segments.mention_spans for segments in chunk.segments])
            notes = clause_notes(model.files, chunk.rows, chunk.documents, spans)
            codes, self._questions = codes_of(model, self._parts, notes), notes.question
            self._coded, self._alone = topic_map.code(codes), model.link(codes.scores[self._first_clauses[:-1]])
            self._chances = self._coded.chances.toarray()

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
        if parts.clauses is not None:
            for sentence, clauses in zip(sentences, self._clauses_of(own), strict=True):
                sentence["contribution"] = self._by_output(parts.clauses[clauses].sum(0)[None])[0]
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

    def _clauses_of(self, sentences: slice) -> list[slice]:
        edges = self._first_clauses[sentences.start : sentences.stop + 1].tolist()
        return list(itertools.starmap(slice, itertools.pairwise(edges)))

    def _mention(self, clause: int, span: list[int]) -> Mention:
        assert self._parts.clauses is not None
        topic, subtopic, tones = int(self._coded.topic[clause]), int(self._coded.subtopic[clause]), self._coded.tones
        mention: Mention = {
            "start": span[0],
            "end": span[1],
            "topic": None if topic == NO_TOPIC else topic,
            "subtopic": None if subtopic == NO_TOPIC else subtopic,
            "tone": TONES[tones[clause].argmax()],
            "topic_probability": 0.0 if topic == NO_TOPIC else round(float(self._chances[clause, topic]), 3),
            "tone_probability": round(float(tones[clause].max()), 3),
            "contribution": self._by_output(self._parts.clauses[clause, None])[0],
        }
        if self._questions[clause]:
            mention["question"] = self._questions[clause]
        return mention

    def _add_topics(self, index: int, own: slice, sentences: list[Sentence]) -> list[TopicGroup]:
        """Gives each sentence its mentions, topic, outcome and importance, and returns the topics, weightiest first."""
        assert self._parts.clauses is not None
        target, clauses = self._model.target, slice(*self._first_clauses[[own.start, own.stop]])
        spans, lengths = (
            self._chunk.segments[index].mention_spans.tolist(),
            self._chunk.documents.clause_lengths[clauses],
        )
        mentions = [self._mention(clause, span) for clause, span in enumerate(spans, clauses.start)]
        contribution, sentence_of = (
            self._parts.clauses[clauses],
            owners(np.diff(self._first_clauses[own.start : own.stop + 1])),
        )
        signed = contribution[:, self._predictions[index].argmax()] if target.names else lengths.astype(np.float64)
        importance = _shares(np.bincount(sentence_of, signed, len(sentences)).astype(np.float64))
        for number, (sentence, alone) in enumerate(zip(sentences, target.outcomes(self._alone[own]), strict=True)):
            places = np.flatnonzero(sentence_of == number).tolist()
            words: collections.Counter[int | None] = collections.Counter()
            for place in places:
                words[mentions[place]["topic"]] += lengths[place]
            sentence.update(cast(Sentence, alone))
            sentence["topic"], sentence["importance"] = words.most_common(1)[0][0], float(importance[number])
            sentence["mentions"] = [mentions[place] for place in places]
        members, weights = collections.defaultdict(list), _shares(signed)
        for place, mention in enumerate(mentions):
            members[mention["topic"]].append(place)
        groups: list[TopicGroup] = []
        for topic, places in members.items():
            total, numbers = contribution[places].sum(0), np.unique(sentence_of[places]).tolist()
            group: TopicGroup = {
                "topic": topic,
                "words": _topic_words(self._chunk.rows[index].text, [sentences[number] for number in numbers], topic),
                "sentences": numbers,
                "weight": float(weights[places].sum()),
                "contribution": self._by_output(total[None])[0],
            }
            if len(target.names) > 1:
                group["label"] = target.names[total.argmax()]
            groups.append(group)
        return sorted(groups, key=lambda group: -group["weight"])


def _shares(signed: Float[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
    sizes = np.abs(signed) + 1e-12
    return sizes / sizes.sum()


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


def _topic_words(text: str, sentences: list[Sentence], topic: int | None) -> list[str]:
    """The words of this topic's mentions that the topic attention weighs most, in lower case."""
    weights: dict[str, float] = {}
    for sentence in sentences:
        spans = [range(one["start"], one["end"]) for one in sentence["mentions"] if one["topic"] == topic]
        for word in sentence["words"]:
            if word["topic_attention"] and any(word["start"] in span for span in spans):
                form = text[word["start"] : word["end"]].lower()
                weights[form] = weights.get(form, 0) + word["topic_attention"]
    return sorted(weights, key=weights.__getitem__, reverse=True)[:_GROUP_WORDS]
