"""Arranges explanations and topics for display. Templates and the terminal only lay the results out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

import regex

from hintjax.analysis.explanations import Explained, Sentence, Word, focus_of, strength
from hintjax.analysis.records import Topic
from hintjax.data.targets import Outcome
from hintjax.report.units import percent, rounded_parts

_TOPICS_A_CLASS = 8
_LEAST_SCALE = 0.05  # a document with no real evidence stays pale
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


class SentenceView(NamedTuple):
    """`after` is the text up to the next sentence, which the model did not read."""

    pieces: list[tuple[str, Word | None]]
    after: str
    right_to_left: bool
    value: float | None
    topic: str | None


class GroupView(TypedDict):
    topic: int | None
    name: str
    value: float | None
    cloud: list[tuple[str, float]]


class DocumentView(TypedDict):
    """`base` and the sentences' values are rounded so that they make the rounded score."""

    record: Explained
    said: str
    focus: str | None
    base: float | None
    before: str
    word_scale: float
    attentions: list[str]
    sentences: list[SentenceView]
    topics: list[GroupView]


def pieces(text: str, sentence: Sentence) -> Iterator[tuple[str, Word | None]]:
    """The sentence's text in order: each word with its record, and what lies between with None."""
    at = sentence["start"]
    for word in sentence["words"]:
        if word["start"] > at:
            yield text[at : word["start"]], None
        yield text[word["start"] : word["end"]], word
        at = word["end"]
    if sentence["end"] > at:
        yield text[at : sentence["end"]], None


def shading_scale(record: Explained, label: str | None) -> float:
    """The size of contribution that gets the strongest shade."""
    words = (word for sentence in record["sentences"] for word in sentence["words"])
    return max([_LEAST_SCALE if "base" in record else 1e-9, *(abs(strength(word, label)) for word in words)])


def right_to_left(sentences: Sequence[str]) -> list[bool]:
    """By the script of the words, not of the first one: a sentence of Arabic may well start with a Latin name."""
    whole = " ".join(sentences)
    if whole.isascii():
        return [False] * len(sentences)
    least = 1e-9 if _right_to_left_share(whole) >= 1 / 3 else 0.5
    return [_right_to_left_share(sentence) >= least for sentence in sentences]


def _right_to_left_share(text: str) -> float:
    if not _RIGHT_TO_LEFT.search(text):
        return 0
    words = _WORD.findall(text)
    return sum(bool(_RIGHT_TO_LEFT.match(word)) for word in words) / max(len(words), 1)


def in_words(outcome: Outcome, decimals: int = 2) -> str:
    """A prediction, as in "no (93%)", "4.21" or "food, price". Empty where nothing is predicted."""
    if "rating" in outcome:
        return f"{outcome['rating']:z,.{decimals}f}"
    if "labels" in outcome:
        return ", ".join(map(str, outcome["labels"])) or "no tags"
    if "probabilities" in outcome:
        return f"{outcome['label']} ({percent(max(outcome['probabilities'].values()))})"
    return ""


def topic_name(topic: int | None, topics: Sequence[Topic] | None) -> str:
    if topic is None:
        return "no topic"
    return next((one["name"] for one in topics or () if one["topic"] == topic), f"topic {topic}")


def ranked_topics(topics: Sequence[Topic]) -> dict[str, list[Topic]]:
    """For each class, the topics that do most to put that class's documents there. General opinion is left out."""
    ranked = {}
    for name in topics[0]["drive_by_class"] if topics else ():
        driving = [topic for topic in topics if topic["drive_by_class"][name] > 0 and not topic.get("general")]
        ranked[name] = sorted(driving, key=lambda topic: -topic["drive_by_class"][name])[:_TOPICS_A_CLASS]
    return ranked


def document_view(record: Explained, topics: Sequence[Topic] | None) -> DocumentView:
    """What a page without a script shows. Every character of the text is in it, read or not."""
    text, focus, sentences = record["text"], focus_of(record), record["sentences"]
    base, values = None, None
    if focus is not None and "base" in record:
        parts = [record["base"][focus], *(strength(sentence, focus) for sentence in sentences)]
        base, *values = rounded_parts(parts, sum(parts))
    edges = [*(sentence["start"] for sentence in sentences), len(text)]
    directions = right_to_left([text[sentence["start"] : sentence["end"]] for sentence in sentences])
    rows = [
        SentenceView(
            pieces=list(pieces(text, sentence)),
            after=text[sentence["end"] : edges[number + 1]],
            right_to_left=directions[number],
            value=values[number] if values else None,
            topic=topic_name(sentence["topic"], topics) if "topic" in sentence else None,
        )
        for number, sentence in enumerate(sentences)
    ]
    groups = [
        GroupView(
            topic=group["topic"],
            name=topic_name(group["topic"], topics),
            value=sum(values[number] for number in group["sentences"]) if values else None,
            cloud=_cloud(text, group["words"], [sentences[number] for number in group["sentences"]]),
        )
        for group in record.get("topics", ())
    ]
    fields = {field for sentence in sentences for word in sentence["words"] for field in word}
    return {
        "record": record,
        "said": in_words(record),
        "focus": focus,
        "base": base,
        "before": text[: edges[0]],
        "word_scale": shading_scale(record, focus),
        "attentions": sorted(fields & {"label_attention", "topic_attention"}),
        "sentences": rows,
        "topics": groups,
    }


def _cloud(text: str, words: list[str], sentences: list[Sentence]) -> list[tuple[str, float]]:
    """The words with sizes from 0 to 1, the largest in the middle."""
    weights = dict.fromkeys(words, 0.0)
    for sentence in sentences:
        for word in sentence["words"]:
            if (form := text[word["start"] : word["end"]].lower()) in weights:
                weights[form] += word.get("topic_attention", 0)
    top = max(weights.values(), default=0) or 1
    sized = [(word, weight / top) for word, weight in weights.items()]
    return sized[1::2][::-1] + sized[::2]
