"""One document's explanation by words, sentences and topics (HINT §4). docs/explanations.md describes the fields."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from jaxtyping import Float

from hintjax.data import Row
from hintjax.explain.analysis import NO_TOPIC, Analysis, analyse
from hintjax.explain.importance import explain_baseline
from hintjax.predictor import Chunk, TrainedModel

_DECIMALS = 7  # past float32's precision; rounding there halves the size of the JSON
_GROUP_WORDS = 10


def explain(model: TrainedModel, rows: Iterable[Row], words: bool = True) -> Iterator[tuple[Row, dict[str, Any]]]:
    """Each row with its explanation, in order. Without `words`, sentences and topics list none, which is faster."""
    if model.name != "hint":
        yield from explain_baseline(model, rows)
        return
    decoder = np.asarray(model.variables["params"]["autoencoder"]["decoder"])
    decoder = decoder / np.linalg.norm(decoder, axis=1, keepdims=True)
    similarity = decoder @ decoder.T
    for chunk in model.chunks(rows):
        analysis = analyse(model, chunk.documents)
        for index, row in enumerate(chunk.rows):
            yield row, _explanation(model, chunk, analysis, index, similarity, words)


def _explanation(
    model: TrainedModel,
    chunk: Chunk,
    analysis: Analysis,
    index: int,
    similarity: Float[np.ndarray, "topics topics"],
    with_words: bool,
) -> dict[str, Any]:
    classes, row, segments = model.classes, chunk.rows[index], chunk.segments[index]
    own = slice(*chunk.documents.document_starts[index : index + 2])
    word_edges = chunk.documents.sentence_starts[own.start : own.stop + 1]
    own_words = slice(word_edges[0], word_edges[-1])
    ranges = list(itertools.pairwise((word_edges - word_edges[0]).tolist()))

    def by_class(values: Float[np.ndarray, "n classes"]) -> list[dict[str, float]]:
        return [dict(zip(classes, line, strict=False)) for line in values.tolist()]

    words: list[dict[str, Any]] = []
    if with_words:
        words = [
            {"start": start, "end": end, "label_attention": alpha, "topic_attention": beta, "contribution": parts}
            for (start, end), alpha, beta, parts in zip(
                segments.word_spans.tolist(),
                _rounded(analysis.label_attention[own_words]).tolist(),
                _rounded(analysis.topic_attention[own_words]).tolist(),
                by_class(_rounded(analysis.word_contribution[own_words])),
                strict=True,
            )
        ]

    predicted = int(analysis.probabilities[index].argmax())
    contribution, probabilities = analysis.sentence_contribution[own], analysis.sentence_probabilities[own]
    size = np.abs(contribution[:, predicted]) + 1e-12
    importance = size / size.sum()
    topics = analysis.sentence_topic[own].tolist()
    columns = (
        segments.sentence_spans.tolist(),
        topics,
        probabilities.argmax(-1).tolist(),
        by_class(probabilities),
        importance.tolist(),
        by_class(contribution),
        ranges,
    )
    sentences = [
        {
            "start": start,
            "end": end,
            "topic": None if topic == NO_TOPIC else topic,
            "label": classes[label],
            "probabilities": alone,
            "importance": share,
            "contribution": parts,
            "words": words[first:last],
        }
        for (start, end), topic, label, alone, share, parts, (first, last) in zip(*columns, strict=True)
    ]

    members: dict[int, list[int]] = {}
    for number, topic in enumerate(topics):
        members.setdefault(topic, []).append(number)
    groups: list[dict[str, Any]] = []
    for topic, numbers in members.items():
        total = contribution[numbers].sum(0)
        groups.append(
            {
                "topic": None if topic == NO_TOPIC else topic,
                "words": _topic_words(row.text, [sentences[number] for number in numbers]),
                "sentences": numbers,
                "weight": float(importance[numbers].sum()),
                "label": classes[total.argmax()],
                "contribution": by_class(total[None])[0],
            }
        )
    groups.sort(key=lambda group: -group["weight"])

    # Appendix A: the topic of most sentences (the weightier on a tie), and the document's topic least like it.
    named = [group["topic"] for group in groups if group["topic"] is not None]
    main = max(named, key=lambda topic: len(members[topic]), default=None)
    contrast = min((topic for topic in named if topic != main), key=lambda topic: similarity[main, topic], default=None)
    return {
        "id": row.id,
        "text": row.text,
        "label": classes[predicted],
        "probabilities": by_class(analysis.probabilities[index, None])[0],
        "scores": by_class(analysis.scores[index, None])[0],
        "base": by_class(analysis.base[index, None])[0],
        "warnings": chunk.warnings[index],
        "sentences": sentences,
        "topics": groups,
        "main_topic": main,
        "contrast_topic": contrast,
    }


def _rounded(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float64).round(_DECIMALS)


def _topic_words(text: str, sentences: list[dict[str, Any]]) -> list[str]:
    """The words of these sentences that the topic attention weighs most, in lower case."""
    weights: dict[str, float] = {}
    for sentence in sentences:
        for word in sentence["words"]:
            if word["topic_attention"]:
                form = text[word["start"] : word["end"]].lower()
                weights[form] = weights.get(form, 0) + word["topic_attention"]
    return sorted(weights, key=weights.__getitem__, reverse=True)[:_GROUP_WORDS]


def strength(part: dict[str, Any], label: str) -> float:
    """A word's or sentence's contribution to `label`, or its importance where the model gives no sign."""
    return part["contribution"][label] if "contribution" in part else part.get("importance", 0.0)


def key_sentence(explanation: dict[str, Any]) -> str:
    """The sentence that speaks most for the predicted label."""
    label = explanation["label"]
    weighed = [one for one in explanation["sentences"] if "contribution" in one or "importance" in one]
    best = max(weighed, key=lambda sentence: strength(sentence, label), default=None)
    return explanation["text"][best["start"] : best["end"]] if best else ""
