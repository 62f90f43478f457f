"""The table of documents and their mentions, from which every count, page and workbook is computed.

A mention is a clause, with its topic and its tone. Where a model cuts no clauses, each sentence is one.
"""

import dataclasses
import functools
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int, Real, UInt64
from scipy import sparse

from hintjax.data.targets import Labels, Target

NO_TOPIC = -1
TONES = ("praise", "criticism", "neither")
PRAISE, CRITICISM, NEITHER = range(3)


class Codes(NamedTuple):
    """What a model makes of each clause, before any edit. Its topics are the finest that it has.

    Attributes:
        likeliest: The ids of a few topics, the likeliest first, or `NO_TOPIC`.
        chances: Their probabilities. What is missing from one is the chance of no topic.
        largest_z: The largest weight of the clause's mixture of topics.
        fit: The cosine between it and its likeliest topic.
        vectors: Its unit vector, in the space of the topics' centres. Zero where it has nothing to go by.
            In `Mentions` it is `coarse`: whole numbers, at a quarter of the size.
        scores: The raw scores that its sentence would get as a whole document.
        tones: Its probability for each of `TONES`.
        set_aside: Whether it is nobody's opinion, as "Nothing to add" or a disclaimer is. It then has no topic.
        key: A hash of its words, by which a person's check of it is found.
    """

    likeliest: Int[np.ndarray, "clauses few"]
    chances: Float[np.ndarray, "clauses few"]
    largest_z: Float[np.ndarray, " clauses"]
    fit: Float[np.ndarray, " clauses"]
    vectors: Real[np.ndarray, "clauses width"]
    scores: Float[np.ndarray, "clauses outputs"]
    tones: Float[np.ndarray, "clauses 3"]
    set_aside: Bool[np.ndarray, " clauses"]
    key: UInt64[np.ndarray, " clauses"]

    @classmethod
    def certain(
        cls, topic: np.ndarray, largest_z: np.ndarray, fit: np.ndarray, vectors: np.ndarray, scores: np.ndarray
    ) -> "Codes":
        """Of a model that gives each sentence one topic, and no tone of its own."""
        chances, neither = np.ones((len(topic), 1), np.float16), np.eye(3, dtype=np.float16)[[NEITHER] * len(topic)]
        unnoted = np.zeros(len(topic), bool), np.zeros(len(topic), np.uint64)
        return cls(topic[:, None], chances, largest_z, fit, vectors, scores, neither, *unnoted)

    @property
    def topic(self) -> Int[np.ndarray, " clauses"]:
        """The likeliest, unless no topic is likelier than all together."""
        return np.where(self.chances.sum(-1) >= 0.5, self.likeliest[:, 0], NO_TOPIC)


class Coded(NamedTuple):
    """Each clause's topic and tone as the user sees them, after any edits.

    Attributes:
        topic: Its topic, or `NO_TOPIC`.
        subtopic: Its sub-topic, or `NO_TOPIC` where its topic has none.
        chances: Its probability for each id, at both levels.
        tones: Its probability for each of `TONES`.
    """

    topic: Int[np.ndarray, " clauses"]
    subtopic: Int[np.ndarray, " clauses"]
    chances: sparse.csc_array
    tones: Float[np.ndarray, "clauses 3"]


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
    """The documents, and a mention for each of their clauses. The last four fields are those of `Coded`.

    A document's contributions and its `base` add up to its `scores`, whose `target.link` is its prediction.

    Attributes:
        columns: The table's other columns, with a cell for each document.
        questions: The headings of the open questions, where the table has several.
        document: Each clause's document.
        spans: Where it starts and ends in the document's text.
        sentence_spans: The same for the sentence that it is in.
        question: Its place in `questions`, or -1.
    """

    columns: dict[str, list[Any]]
    questions: list[str]
    scores: Float[np.ndarray, "documents outputs"]
    base: Float[np.ndarray, "documents outputs"]
    predictions: Float[np.ndarray, "documents outputs"]
    document: Int[np.ndarray, " clauses"]
    spans: Int[np.ndarray, "clauses 2"]
    sentence_spans: Int[np.ndarray, "clauses 2"]
    question: Int[np.ndarray, " clauses"]
    contribution: Float[np.ndarray, "clauses outputs"]
    trained: Codes
    topic: Int[np.ndarray, " clauses"]
    subtopic: Int[np.ndarray, " clauses"]
    chances: sparse.csc_array
    tones: Float[np.ndarray, "clauses 3"]

    @functools.cached_property
    def tone(self) -> Int[np.ndarray, " clauses"]:
        """Each clause's place in `TONES`."""
        return self.tones.argmax(-1)

    @functools.cached_property
    def has_tone(self) -> bool:
        """False for a model that reads tone off its labels, where those have no good end."""
        return self.target.better is not None or bool(self.tones[:, :NEITHER].any())

    @functools.cached_property
    def wrote(self) -> Bool[np.ndarray, " documents"]:
        """False for those who gave only a score, or a non-answer."""
        return np.bincount(self.document[~self.trained.set_aside], minlength=len(self)) > 0

    def of(self, topic: int) -> Int[np.ndarray, " own"]:
        """The numbers of the clauses of a topic or a sub-topic."""
        return np.flatnonzero((self.topic == topic) | (self.subtopic == topic))

    def chance_of(self, topic: int) -> Float[np.ndarray, " clauses"]:
        return self.chances[:, [topic]].toarray()[:, 0]

    def clause(self, number: int) -> str:
        """As it stands in its document. Only where there are `texts`."""
        return self._cut(number, self.spans)

    def sentence(self, number: int) -> str:
        """The whole sentence that this clause is in."""
        return self._cut(number, self.sentence_spans)

    def recoded(self, coded: Coded) -> "Mentions":
        return dataclasses.replace(self, **coded._asdict())

    def _cut(self, number: int, spans: Int[np.ndarray, "clauses 2"]) -> str:
        assert self.texts is not None
        start, end = spans[number]
        return self.texts[self.document[number]][start:end]


def joined(first: Mentions, second: Mentions) -> Mentions:
    """The documents of one table and then of another that has its columns, coded under the same topics."""
    questions = list(dict.fromkeys([*first.questions, *second.questions]))
    places = np.array([*map(questions.index, second.questions), -1])
    second = dataclasses.replace(second, document=second.document + len(first), question=places[second.question])
    fields = {
        field.name: (getattr(first, field.name), getattr(second, field.name)) for field in dataclasses.fields(first)
    }
    arrays: Any = {name: np.concatenate(pair) for name, pair in fields.items() if isinstance(pair[0], np.ndarray)}
    return dataclasses.replace(
        first,
        **arrays,
        ids=first.ids + second.ids,
        texts=None if first.texts is None or second.texts is None else first.texts + second.texts,
        columns={name: cells + second.columns[name] for name, cells in first.columns.items()},
        questions=questions,
        trained=Codes(*map(np.concatenate, zip(first.trained, second.trained, strict=True))),
        chances=sparse.vstack([first.chances, second.chances], "csc"),
    )
