"""One document as scripts/card.js reads it. Its figures are whole numbers of a small step, which keeps a page small."""

import enum
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.explanations import Explained, Word
from hintjax.analysis.mentions import NO_TOPIC
from hintjax.data import Label
from hintjax.data.targets import Target
from hintjax.report.page.views import finest_topic, in_words, mentions_in, right_to_left
from hintjax.report.units import Units, rounded_parts
from hintjax.text.cleaning import readable, with_tags

UNSURE_ABOVE = 0.6  # of `Target.uncertainty`: with two classes, a probability under 70%
SIGNS = {"praise": 1, "criticism": -1, "neither": 0}
_VIEWS = 4


class Mark(enum.IntFlag):
    """scripts/state.js has the same bits."""

    WRONG = 1
    UNSURE = 2
    UNHAPPY = 4


class View(TypedDict):
    """The parts of one score. `base` and `sentences` make its rounded value, as `base` and `mentions` do.

    `words` have one more decimal.
    """

    toward: str
    base: int
    sentences: list[int]
    mentions: NotRequired[list[int]]
    words: NotRequired[list[list[int]]]


class Card(TypedDict, total=False):
    """`mentions` and the four lists after it run over the mentions. Other lists run over sentences, then words.

    Attributes:
        row: Its place in the table, from 1.
        count: How many documents it stands for, if it has no text. It then has only what the filters ask.
        labels: Its places among the values of the label's filter. `groups` has such a list for each other filter.
        questions: The open questions that it answers.
        said: The prediction, made without its label where there is such a one. `fitted` is that of its parts.
        unread: The text before each sentence, by the sentence's number, that the model did not read.
        turned: The sentences that run from right to left.
        first: The number, in the table of mentions, of its first one. The others follow on.
        mentions: Each one's sentence, and where in that its clause starts and ends.
        topics: Its sub-topic, or its topic where that has none.
        asked: Its question, as a place among the page's or in words.
        merit: How good a quotation it is.
        spans: For each word, the characters since the one before, then its own.
        shades: In hundredths, the unsigned weights of the words, under their field's name.
        weights: In hundredths, the sentences' importance, from a model that gives no sign.
    """

    row: int
    count: int
    id: str
    labels: list[int]
    groups: list[list[int]]
    questions: list[int]
    marks: int
    doubt: float
    label: str
    said: str
    fitted: str
    warnings: list[str]
    sentences: list[str]
    unread: dict[str, str]
    turned: list[int]
    first: int
    mentions: list[list[int]]
    topics: list[int]
    tones: list[int]
    asked: list[int | str]
    merit: list[int]
    alone: list[str]
    main: int | None
    contrast: int | None
    views: list[View]
    spans: list[list[int]]
    shades: dict[str, list[list[int]]]
    weights: list[int]


class Direction(NamedTuple):
    """What a view's parts push toward, as a weight for each output."""

    name: str
    weights: Float[np.ndarray, " outputs"]


def decimals_of(target: Target) -> int:
    """Of a score and its parts."""
    return 2 if target.in_shares else Units.of(target).decimals


def label_in_words(label: Label) -> str:
    if isinstance(label, tuple):
        return ", ".join(label) or "no tags"
    return f"{label:.10g}" if isinstance(label, float) else str(label)


def directions(target: Target, scores: Float[np.ndarray, " outputs"], label: Label = None) -> list[Direction]:
    """Toward the better outcome first, where there is one; then the likeliest outputs, and the label's."""
    if not target.in_shares:
        return [Direction("a higher NPS" if target.kind == "nps" else "a higher rating", np.ones(1))]
    found = []
    if target.better is not None:
        best = f"“{target.names[np.argmax(target.better)]}”"
        found.append(Direction(best if len(scores) == 2 else f"the {best} end", np.array(target.better)))
    given = label if isinstance(label, tuple) else (label,)
    for rank, output in enumerate(np.argsort(-scores, kind="stable").tolist()):
        name = f"“{target.names[output]}”"
        if (rank < _VIEWS or target.names[output] in given) and not (found and found[0].name == name):
            found.append(Direction(name, 1.0 * (np.arange(len(scores)) == output)))
    return found


def view_of(
    direction: Direction,
    base: Float[np.ndarray, " outputs"],
    parts: Float[np.ndarray, "parts outputs"],
    decimals: int,
    sentence_of: Sequence[int] | None = None,
) -> View:
    """The parts are sentences, or with `sentence_of` mentions."""
    start, *steps = _steps(np.append(base @ direction.weights, parts @ direction.weights), decimals)
    if sentence_of is None:
        return {"toward": direction.name, "base": start, "sentences": steps}
    sentences = np.bincount(np.array(sentence_of, int), steps).astype(int).tolist()
    return {"toward": direction.name, "base": start, "sentences": sentences, "mentions": steps}


def text_card(text: str, spans: Sequence[Sequence[int]], shown: Callable[[str], str] = readable) -> Card:
    """Every word of the text is in it, read or not. `spans` are its sentences'."""
    edges = itertools.accumulate([0, *itertools.chain(*spans), len(text)], max)
    parts = [text[start:end] for start, end in itertools.pairwise(edges)]
    card: Card = {"sentences": [shown(sentence) for sentence in parts[1::2]]}
    gaps = {str(number): gap for number, gap in enumerate(parts[::2]) if gap.strip()}
    if unread := {number: shown(gap) for number, gap in gaps.items() if readable(gap)}:
        card["unread"] = unread
    if turned := np.flatnonzero(right_to_left(card["sentences"])).tolist():
        card["turned"] = turned
    return card


def clauses_card(text: str, sentence_spans: Int[np.ndarray, "clauses 2"], spans: Int[np.ndarray, "clauses 2"]) -> Card:
    """The readable sentences, and where each clause is in its own."""
    sentences = {(start, end): with_tags(text, start, end) for start, end in sentence_spans.tolist()}
    card, numbers = text_card(text, list(sentences.values())), {span: place for place, span in enumerate(sentences)}
    card["mentions"], done = [], [0] * len(sentences)
    for sentence_span, span in zip(sentence_spans.tolist(), spans.tolist(), strict=True):
        number, clause = numbers[tuple(sentence_span)], readable(text[slice(*with_tags(text, *span))])
        start = max(card["sentences"][number].find(clause, done[number]), done[number])
        done[number] = start + len(clause)
        card["mentions"].append([number, start, done[number]])
    return card


def explained_card(target: Target, record: Explained, label: Label = None) -> Card:
    """The document word by word."""
    sentences = record["sentences"]
    card = text_card(record["text"], [(sentence["start"], sentence["end"]) for sentence in sentences], shown=str)
    card["spans"] = [_spans(sentence["start"], sentence["words"]) for sentence in sentences]
    card["shades"] = _shades([sentence["words"] for sentence in sentences])
    if not target.names:
        card["shades"].pop("label_attention", None)
    if record["warnings"]:
        card["warnings"] = record["warnings"]
    if "topics" in record:
        card |= _explained_mentions(record)
        card["alone"] = [in_words(sentence, decimals_of(target)) for sentence in sentences]
    if target.names and "base" in record:
        card["views"] = _word_views(target, record, label)
    elif target.names and sentences and "importance" in sentences[0]:
        card["weights"] = _steps(np.array([sentence["importance"] for sentence in sentences]), 2)
    return card


def _explained_mentions(record: Explained) -> Card:
    found, card = mentions_in(record), Card(mentions=[], topics=[])
    for number, mention in found:
        start, topic = record["sentences"][number]["start"], finest_topic(mention)
        card["mentions"].append([number, mention["start"] - start, mention["end"] - start])
        card["topics"].append(NO_TOPIC if topic is None else topic)
    card["tones"] = [SIGNS[mention.get("tone", "neither")] for _, mention in found]
    if any("question" in mention for _, mention in found):
        card["asked"] = [mention.get("question", "") for _, mention in found]
    return card


def _word_views(target: Target, record: Explained, label: Label) -> list[View]:
    def matrix(lines: Sequence[dict[str, float]]) -> np.ndarray:
        return np.array([list(line.values()) for line in lines]).reshape(len(lines), len(target.names))

    decimals = decimals_of(target)
    scores, base = matrix([record["scores"], record["base"]])
    mentions = mentions_in(record)
    parts, sentence_of = matrix([one["contribution"] for _, one in mentions]), [number for number, _ in mentions]
    words = [matrix([word["contribution"] for word in sentence["words"]]) for sentence in record["sentences"]]
    found = directions(target, scores, label)
    if target.has_one_class and len(target.names) == 2:  # the script mirrors the one view
        found = found[:1]
    views = []
    for direction in found:
        view = view_of(direction, base, parts, decimals, sentence_of)
        view["words"] = [_steps(own @ direction.weights, decimals + 1) for own in words]
        views.append(view)
    return views


def _steps(parts: Float[np.ndarray, " parts"], decimals: int) -> list[int]:
    return [round(part * 10**decimals) for part in rounded_parts(parts.tolist(), float(parts.sum()), decimals)]


def _spans(start: int, words: list[Word]) -> list[int]:
    edges = [start, *(edge for word in words for edge in (word["start"], word["end"]))]
    return np.diff(edges).tolist()


def _shades(sentences: list[list[Word]]) -> dict[str, list[list[int]]]:
    first = next((words[0] for words in sentences if words), ())
    shades = {}
    for field in ("label_attention", "topic_attention", "importance"):
        if field in first:
            values = [np.array([word[field] for word in words]) for words in sentences]
            top = (max(own.max(initial=0) for own in values) or 1) if field == "importance" else 1
            shades[field] = [np.rint(100 * own / top).astype(int).tolist() for own in values]
    return shades
