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
from hintjax.report.page.views import in_words, right_to_left
from hintjax.report.units import Units, rounded_parts
from hintjax.text.cleaning import readable

UNSURE_ABOVE = 0.6  # of `Target.uncertainty`: with two classes, a probability under 70%
_VIEWS = 4


class Mark(enum.IntFlag):
    """scripts/state.js has the same bits."""

    WRONG = 1
    UNSURE = 2
    UNHAPPY = 4


class View(TypedDict):
    """The parts of one score. `base` and `sentences` make its rounded value; `words` have one more decimal."""

    toward: str
    base: int
    sentences: list[int]
    words: NotRequired[list[list[int]]]


class Card(TypedDict, total=False):
    """Lists run over the sentences, and lists of lists over their words.

    Attributes:
        row: Its place in the table, from 1.
        count: How many documents it stands for, if it has no text. It then has at most `labels`, `groups` and `marks`.
        labels: Its places among the values of the label's filter. `groups` has such a list for each other filter.
        said: The prediction, made without its label where there is such a one. `fitted` is that of its parts.
        unread: The text before each sentence, by the sentence's number, that the model did not read.
        turned: The sentences that run from right to left.
        merit: How good a quotation each sentence is.
        spans: For each word, the characters since the one before, then its own.
        shades: In hundredths, the unsigned weights of the words, under their field's name.
        weights: In hundredths, the sentences' importance, from a model that gives no sign.
    """

    row: int
    count: int
    id: str
    labels: list[int]
    groups: list[list[int]]
    marks: int
    doubt: float
    label: str
    said: str
    fitted: str
    warnings: list[str]
    sentences: list[str]
    unread: dict[str, str]
    turned: list[int]
    topics: list[int]
    tones: list[int]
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
        return [Direction("a higher rating", np.ones(1))]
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
    sentences: Float[np.ndarray, "sentences outputs"],
    decimals: int,
) -> View:
    parts = _steps(np.append(base @ direction.weights, sentences @ direction.weights), decimals)
    return {"toward": direction.name, "base": parts[0], "sentences": parts[1:]}


def text_card(text: str, spans: Int[np.ndarray, "sentences 2"], shown: Callable[[str], str] = readable) -> Card:
    """Every word of the text is in it, read or not."""
    edges = [0, *spans.ravel().tolist(), len(text)]
    parts = [text[start:end] for start, end in itertools.pairwise(edges)]
    card: Card = {"sentences": [shown(sentence) for sentence in parts[1::2]]}
    gaps = {str(number): gap for number, gap in enumerate(parts[::2]) if gap.strip()}
    if unread := {number: shown(gap) for number, gap in gaps.items() if readable(gap)}:
        card["unread"] = unread
    if turned := np.flatnonzero(right_to_left(card["sentences"])).tolist():
        card["turned"] = turned
    return card


def explained_card(target: Target, record: Explained, label: Label = None) -> Card:
    """The document word by word."""
    sentences = record["sentences"]
    spans = np.array([(sentence["start"], sentence["end"]) for sentence in sentences], np.int64).reshape(-1, 2)
    card = text_card(record["text"], spans, shown=str)
    card["spans"] = [_spans(sentence["start"], sentence["words"]) for sentence in sentences]
    card["shades"] = _shades([sentence["words"] for sentence in sentences])
    if not target.names:
        card["shades"].pop("label_attention", None)
    if record["warnings"]:
        card["warnings"] = record["warnings"]
    if "topics" in record:
        card["topics"] = [NO_TOPIC if sentence["topic"] is None else sentence["topic"] for sentence in sentences]
        card["alone"] = [in_words(sentence, decimals_of(target)) for sentence in sentences]
    if target.names and "base" in record:
        card["views"] = _word_views(target, record, label)
    elif target.names and sentences and "importance" in sentences[0]:
        card["weights"] = _steps(np.array([sentence["importance"] for sentence in sentences]), 2)
    return card


def _word_views(target: Target, record: Explained, label: Label) -> list[View]:
    def matrix(lines: Sequence[dict[str, float]]) -> np.ndarray:
        return np.array([list(line.values()) for line in lines]).reshape(len(lines), len(target.names))

    decimals = decimals_of(target)
    scores, base = matrix([record["scores"], record["base"]])
    sentences = matrix([sentence["contribution"] for sentence in record["sentences"]])
    words = [matrix([word["contribution"] for word in sentence["words"]]) for sentence in record["sentences"]]
    found = directions(target, scores, label)
    if target.has_one_class and len(target.names) == 2:  # the script mirrors the one view
        found = found[:1]
    views = []
    for direction in found:
        view = view_of(direction, base, sentences, decimals)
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
