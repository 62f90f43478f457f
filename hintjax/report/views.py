"""Arranges explanations and topics for display. Templates and the terminal only lay the results out."""

from collections.abc import Iterator
from typing import Any

from hintjax.explain.records import strength

_Record = dict[str, Any]
_TOPICS_A_CLASS = 8
_LEAST_SCALE = 0.05  # a document with no real evidence stays pale


def pieces(text: str, sentence: _Record) -> Iterator[tuple[str, _Record | None]]:
    """The sentence's text in order: each word with its record, and what lies between with None."""
    at = sentence["start"]
    for word in sentence["words"]:
        if word["start"] > at:
            yield text[at : word["start"]], None
        yield text[word["start"] : word["end"]], word
        at = word["end"]
    if sentence["end"] > at:
        yield text[at : sentence["end"]], None


def shading_scale(record: _Record, label: str) -> float:
    """The size of contribution that gets the strongest shade."""
    words = (word for sentence in record["sentences"] for word in sentence["words"])
    return max([_LEAST_SCALE if "base" in record else 1e-9, *(abs(strength(word, label)) for word in words)])


def topic_name(topic: int | None, topics: list[_Record] | None) -> str:
    if topic is None:
        return "no topic"
    return topics[topic]["name"] if topics else f"topic {topic}"


def ranked_topics(topics: list[_Record]) -> dict[str, list[_Record]]:
    """For each class, the topics that do most to put that class's documents there."""
    ranked = {}
    for name in topics[0]["drive_by_class"]:
        driving = [topic for topic in topics if topic["drive_by_class"][name] > 0]
        ranked[name] = sorted(driving, key=lambda topic: -topic["drive_by_class"][name])[:_TOPICS_A_CLASS]
    return ranked


def document_view(record: _Record, topics: list[_Record] | None, true_label: str | None = None) -> _Record:
    """What the document template shows. Every character of the text is in it, read or not."""
    text, label, sentences = record["text"], str(record["label"]), record["sentences"]
    edges = [*(sentence["start"] for sentence in sentences), len(text)]
    rows = [
        {**sentence, "pieces": list(pieces(text, sentence)), "after": text[sentence["end"] : following]}
        for sentence, following in zip(sentences, edges[1:], strict=True)
    ]
    groups = [
        {**group, "name": topic_name(group["topic"], topics), "cloud": _cloud(record, group)}
        for group in record.get("topics", ())
    ]
    return {
        **record,
        "label": label,
        "from_hint": "topics" in record,
        "true_label": true_label,
        "before": text[: edges[0]],
        "sentences": rows,
        "topics": groups,
        "names": {group["topic"]: group["name"] for group in groups},
        "word_scale": shading_scale(record, label),
        "sentence_scale": max([_LEAST_SCALE, *(abs(strength(sentence, label)) for sentence in sentences)]),
    }


def _cloud(record: _Record, group: _Record) -> list[tuple[str, float]]:
    """The group's words with sizes from 0 to 1, the largest in the middle."""
    weights = dict.fromkeys(group["words"], 0.0)
    for number in group["sentences"]:
        for word in record["sentences"][number]["words"]:
            if (form := record["text"][word["start"] : word["end"]].lower()) in weights:
                weights[form] += word["topic_attention"]
    top = max(weights.values(), default=0) or 1
    sized = [(word, weight / top) for word, weight in weights.items()]
    return sized[1::2][::-1] + sized[::2]
