"""What the report is drawn from, and the rule that chooses its word-by-word examples."""

import collections
import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from hintjax.explain.records import Explained
from hintjax.families.protocol import GlobalWord
from hintjax.report.sharing import Quotes
from hintjax.results import RunMetrics, Topic
from hintjax.targets import Labels, Target
from hintjax.topics.mentions import Mentions
from hintjax.training.history import Record

_COMFORTABLE = 100, 600  # characters in an example that shows something and can be read at a glance


class Judged(NamedTuple):
    """The documents of a model that has no table of mentions. The fields mean what they do in `Mentions`."""

    ids: list[Any]
    texts: list[str] | None
    labels: Labels
    held_out: Float[np.ndarray, "documents outputs"]


@dataclasses.dataclass(frozen=True)
class ReportInput:
    """Everything that the report shows.

    Attributes:
        source: The name of the table, for the title.
        label: The name of the label's column, if it has one.
        documents: The training table. A model without topics in its sentences gives `Judged`.
        id_column: The heading of the ids, which may tell that they are people's.
        fallback: The sentence that says so, where the model is not the one that was asked for.
        examples: The explanations of `choose_examples`, by their place in `documents`.
        workdir: For the `edit` command that the page composes. A workdir's own report finds its folder by itself.
        quotes: How much text goes in. Without "all", or without texts, the page has no document's row.
    """

    target: Target
    source: str = ""
    label: str | None = None
    documents: Mentions | Judged | None = None
    topics: list[Topic] | None = None
    metrics: RunMetrics | None = None
    history: Sequence[Record] = ()
    words: Sequence[GlobalWord] | None = None
    examples: Mapping[int, Explained] = dataclasses.field(default_factory=dict)
    workdir: str | None = None
    quotes: Quotes = "all"
    id_column: str | None = None
    fallback: str | None = None


def choose_examples(target: Target, documents: Mentions | Judged, count: int) -> list[int]:
    """The places of up to `count` documents to explain word by word. Edits to the topics do not change them.

    They are short, typical and predicted rightly, from each label in turn. A third are mistakes, if there are so many.
    """
    if not documents.texts or count <= 0:
        return []
    lengths = np.array([len(text) for text in documents.texts])
    awkward = np.maximum(_COMFORTABLE[0] - lengths, 0) + np.maximum(lengths - _COMFORTABLE[1], 0)
    order = np.lexsort((-_typicality(documents.texts, awkward <= np.quantile(awkward, 0.1)), awkward))
    order = order[lengths[order] > 0]
    checked, wrong = checked_and_wrong(target, documents)
    mistakes = order[wrong[order]][: count // 3]
    usable = checked & ~wrong if (checked & ~wrong).any() else ~wrong
    labels = target.decode(documents.labels)
    turns: dict[int, int] = {}
    taken: dict[Any, int] = {}
    for place in order[usable[order]].tolist():
        turns[place] = taken[labels[place]] = taken.get(labels[place], 0) + 1
    return [*sorted(turns, key=turns.__getitem__)[: count - len(mistakes)], *mistakes.tolist()]


def checked_and_wrong(
    target: Target, documents: Mentions | Judged
) -> tuple[Bool[np.ndarray, " documents"], Bool[np.ndarray, " documents"]]:
    """Which documents have a label and a held-out prediction, and which of those it gets wrong."""
    checked = target.labelled(documents.labels) & ~np.isnan(documents.held_out).any(-1)
    wrong = np.zeros_like(checked)
    if checked.any():
        wrong[checked] = ~target.right(documents.held_out[checked], documents.labels[checked])
    return checked, wrong


def _typicality(texts: list[str], candidates: Bool[np.ndarray, " documents"]) -> Float[np.ndarray, " documents"]:
    """How common each candidate's words are among the candidates: the mean log of their counts of documents."""
    words = {place: set(texts[place].lower().split()) for place in np.flatnonzero(candidates).tolist()}
    counts = collections.Counter(word for own in words.values() for word in own)
    typicality = np.zeros(len(texts))
    for place, own in words.items():
        typicality[place] = sum(math.log(counts[word]) for word in sorted(own)) / max(len(own), 1)
    return typicality
