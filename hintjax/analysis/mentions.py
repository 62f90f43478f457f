"""The table of documents and their mentions, from which every count, page and workbook is computed."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from hintjax.data.targets import Labels, Target

NO_TOPIC = -1


class SentenceTopics(NamedTuple):
    """What HINT's topic module makes of each sentence.

    Attributes:
        topic: The trained topic, or `NO_TOPIC`.
        largest_z: The largest weight of its mixture.
        fit: The cosine between it and its topic.
        vectors: Its unit vector, in the space of the topics' centres. Zero where it has nothing to go by.
        scores: The raw scores that it would get as a whole document.
    """

    topic: Int[np.ndarray, " sentences"]
    largest_z: Float[np.ndarray, " sentences"]
    fit: Float[np.ndarray, " sentences"]
    vectors: Float[np.ndarray, "sentences width"]
    scores: Float[np.ndarray, "sentences outputs"]


@dataclasses.dataclass(frozen=True)
class Table:
    """A table's documents, in order.

    Attributes:
        texts: None where the user asked for no text to be kept.
        held_out: The prediction of a model that did not see the document's label. NaN where there is none.
    """

    target: Target
    ids: list[Any]
    texts: list[str] | None
    labels: Labels
    held_out: Float[np.ndarray, "documents outputs"]

    def __len__(self) -> int:
        return len(self.ids)


@dataclasses.dataclass(frozen=True)
class Mentions(Table):
    """The documents, and a mention for each of their sentences.

    A document's contributions and its `base` add up to its `scores`, whose `target.link` is its prediction.

    Attributes:
        columns: The table's other columns, with a cell for each document.
        document: Each sentence's document.
        spans: Where it starts and ends in the document's text.
        topic: Its topic as the user sees it, after any edits, or `NO_TOPIC`.
        trained: What the model made of it, before any edit.
    """

    columns: dict[str, list[Any]]
    scores: Float[np.ndarray, "documents outputs"]
    base: Float[np.ndarray, "documents outputs"]
    predictions: Float[np.ndarray, "documents outputs"]
    document: Int[np.ndarray, " sentences"]
    spans: Int[np.ndarray, "sentences 2"]
    topic: Int[np.ndarray, " sentences"]
    contribution: Float[np.ndarray, "sentences outputs"]
    trained: SentenceTopics

    def sentence(self, number: int) -> str:
        """As it stands in its document. Only where there are `texts`."""
        assert self.texts is not None
        start, end = self.spans[number]
        return self.texts[self.document[number]][start:end]
