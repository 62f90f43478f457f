"""The records of a prediction and of an explanation. docs/python.md describes their fields."""

from typing import Any, NotRequired, TypedDict

from hintjax.analysis.records import ByOutput
from hintjax.data.targets import Outcome


class Prediction(Outcome):
    """Where nothing is predicted, it has the document's topics."""

    id: Any
    warnings: list[str]
    main_topic: NotRequired[int | None]
    topics: NotRequired[list[int]]


class Word(TypedDict):
    start: int
    end: int
    label_attention: NotRequired[float]
    topic_attention: NotRequired[float]
    contribution: NotRequired[ByOutput]
    importance: NotRequired[float]


class Mention(TypedDict):
    """A clause. Its `subtopic` is None where its topic has none."""

    start: int
    end: int
    topic: int | None
    subtopic: int | None
    tone: str
    topic_probability: float
    tone_probability: float
    contribution: ByOutput
    question: NotRequired[str]


class Sentence(Outcome):
    """Its outcome is what it would get as a whole document."""

    start: int
    end: int
    topic: NotRequired[int | None]
    importance: NotRequired[float]
    contribution: NotRequired[ByOutput]
    words: list[Word]
    mentions: NotRequired[list[Mention]]


class TopicGroup(Outcome):
    topic: int | None
    words: list[str]
    sentences: list[int]
    weight: float
    contribution: ByOutput


class Explained(Outcome):
    id: Any
    text: str
    scores: ByOutput
    base: NotRequired[ByOutput]
    warnings: list[str]
    sentences: list[Sentence]
    topics: NotRequired[list[TopicGroup]]
    main_topic: NotRequired[int | None]
    contrast_topic: NotRequired[int | None]


def focus_of(record: Explained) -> str | None:
    """The key of the `{class: x}` fields that tells the story: the likeliest class or tag, "rating", or None."""
    scores = record["scores"]
    return max(scores, key=scores.__getitem__, default=None)


def strength(part: Word | Sentence | TopicGroup, focus: str | None) -> float:
    """A part's contribution to `focus`, or its importance where the model gives no sign."""
    if focus is not None and "contribution" in part:
        return part["contribution"][focus]
    importance: Any = part.get("importance", part.get("topic_attention", 0.0))
    return importance


def key_sentence(record: Explained) -> str:
    """The sentence that speaks most for the prediction. For a rating, that is toward it from the base."""
    focus = focus_of(record)
    sign = -1 if "rating" in record and record["rating"] < record["base"]["rating"] else 1
    weighed = [one for one in record["sentences"] if "contribution" in one or "importance" in one]
    best = max(weighed, key=lambda sentence: sign * strength(sentence, focus), default=None)
    return record["text"][best["start"] : best["end"]] if best else ""
