"""Arranges explanations and topics for display. Templates and the terminal only lay the results out."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypedDict

import regex

from hintjax.analysis.explanations import Explained, Mention, Sentence, Word, focus_of, strength
from hintjax.analysis.records import Topic
from hintjax.data.targets import Outcome
from hintjax.report.tidy import both_levels
from hintjax.report.units import percent, rounded_parts

_TOPICS_A_CLASS = 8
_LEAST_SCALE = 0.05  # a document with no real evidence stays pale
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


class ClauseView(NamedTuple):
    """`about` is its topic and its tone, in words. What lies between two mentions has neither."""

    pieces: list[tuple[str, Word | None]]
    about: str = ""
    tone: str = ""


class SentenceView(NamedTuple):
    """`after` is the text up to the next sentence, which the model did not read."""

    clauses: list[ClauseView]
    after: str
    right_to_left: bool
    value: float | None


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


def pieces(text: str, sentence: Sentence, span: Sequence[int] = ()) -> Iterator[tuple[str, Word | None]]:
    """The text of the sentence, or of this `span` of it: each word with its record, and what lies between with None."""
    at, end = span or (sentence["start"], sentence["end"])
    for word in [word for word in sentence["words"] if at <= word["start"] < end]:
        if word["start"] > at:
            yield text[at : word["start"]], None
        yield text[word["start"] : word["end"]], word
        at = word["end"]
    if end > at:
        yield text[at:end], None


def mentions_in(record: Explained) -> list[tuple[int, Any]]:
    """Each mention with its sentence's number. A sentence that has none stands for its own."""
    sentences: list[Any] = record["sentences"]
    return [(number, one) for number, whole in enumerate(sentences) for one in whole.get("mentions") or [whole]]


def finest_topic(mention: Mention) -> int | None:
    return mention["topic"] if mention.get("subtopic") is None else mention["subtopic"]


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
    """A sub-topic's comes after its topic's."""
    if topic is None:
        return "no topic"
    for one, parent in both_levels(topics or ()):
        if one["topic"] == topic:
            return f"{parent['name']} › {one['name']}" if parent else one["name"]
    return f"topic {topic}"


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
    base, values, mentions = None, None, mentions_in(record)
    if focus is not None and "base" in record:
        parts = [record["base"][focus], *(strength(mention, focus) for _, mention in mentions)]
        base, *values = rounded_parts(parts, sum(parts))

    def total(chosen: Sequence[bool]) -> float | None:
        return sum(itertools.compress(values, chosen)) if values else None

    edges = [*(sentence["start"] for sentence in sentences), len(text)]
    directions = right_to_left([text[sentence["start"] : sentence["end"]] for sentence in sentences])
    rows = [
        SentenceView(
            clauses=list(_clauses(text, sentence, topics)),
            after=text[sentence["end"] : edges[number + 1]],
            right_to_left=directions[number],
            value=total([own == number for own, _ in mentions]),
        )
        for number, sentence in enumerate(sentences)
    ]
    groups = [
        GroupView(
            topic=group["topic"],
            name=topic_name(group["topic"], topics),
            value=total([mention["topic"] == group["topic"] for _, mention in mentions]),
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


def _clauses(text: str, sentence: Sentence, topics: Sequence[Topic] | None) -> Iterator[ClauseView]:
    at = sentence["start"]
    mentions: Any = sentence.get("mentions") or [sentence] * ("topic" in sentence)
    for mention in mentions:
        topic, tone = finest_topic(mention), mention.get("tone", "neither")
        about = [topic_name(topic, topics)] * (topic is not None) + [tone] * (tone != "neither")
        yield ClauseView(list(pieces(text, sentence, (at, mention["start"]))))
        yield ClauseView(
            list(pieces(text, sentence, (mention["start"], at := mention["end"]))), " · ".join(about), tone
        )
    yield ClauseView(list(pieces(text, sentence, (at, sentence["end"]))))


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
