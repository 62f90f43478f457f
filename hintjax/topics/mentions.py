"""The table of mentions, from which every count, page and workbook is computed."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from hintjax.data import Row
from hintjax.errors import InputError
from hintjax.explain.analysis import analyse
from hintjax.families.protocol import SentenceTopics
from hintjax.features.corpus import Features
from hintjax.predictor import TrainedModel
from hintjax.progress import Bar
from hintjax.targets import Labels, Target
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.topic_map import TopicMap, coarse


@dataclasses.dataclass(frozen=True)
class Mentions:
    """A table's documents, and a mention for each of their sentences, in order.

    A document's contributions and its `base` add up to its `scores`, whose `target.link` is its prediction.

    Attributes:
        texts: None where the user asked for no text to be kept.
        columns: The table's other columns, with a cell for each document.
        held_out: The prediction of a model that did not see the document's label. NaN where there is none.
        document: Each sentence's document.
        spans: Where it starts and ends in the document's text.
        topic: Its topic as the user sees it, after any edits, or `NO_TOPIC`.
        trained: What the model made of it, before any edit.
    """

    target: Target
    ids: list[Any]
    texts: list[str] | None
    labels: Labels
    columns: dict[str, list[Any]]
    scores: Float[np.ndarray, "documents outputs"]
    base: Float[np.ndarray, "documents outputs"]
    predictions: Float[np.ndarray, "documents outputs"]
    held_out: Float[np.ndarray, "documents outputs"]
    document: Int[np.ndarray, " sentences"]
    spans: Int[np.ndarray, "sentences 2"]
    topic: Int[np.ndarray, " sentences"]
    contribution: Float[np.ndarray, "sentences outputs"]
    trained: SentenceTopics

    def __len__(self) -> int:
        return len(self.ids)

    def sentence(self, number: int) -> str:
        """As it stands in its document. Only where there are `texts`."""
        assert self.texts is not None
        start, end = self.spans[number]
        return self.texts[self.document[number]][start:end]


def training_mentions(
    model: TrainedModel, features: Features, held_out: Float[np.ndarray, "documents outputs"]
) -> tuple[Mentions, Documents]:
    """Of every row of the training table, in the table's own order, with their words."""
    order = np.argsort([row.number for row in features.rows], kind="stable")
    documents, rows = features.documents.select(order), [features.rows[number] for number in order]
    spans = features.spans[features.documents.sentences_of(order)]
    with Bar("Finding the topics' mentions", len(rows), "documents") as bar:
        found = _table(model, rows, features.columns, features.labels[order], spans, _pieces(model, documents, bar))
    return dataclasses.replace(found, held_out=held_out[order]), documents


def find_mentions(model: TrainedModel, rows: Iterable[Row], columns: Sequence[str] = ()) -> Mentions:
    """Of any rows, whose cells have these `columns`. A label that the model does not know counts as none."""
    read: list[Row] = []
    spans, pieces = [], []
    for chunk in model.chunks(rows):
        read += chunk.rows
        spans += [one.sentence_spans for one in chunk.segments]
        pieces.append(chunk.documents)
    if not read:
        raise InputError("There are no documents to find the topics of.")
    labels = model.target.encode([model.known_label(row.label) for row in read])
    return _table(model, read, columns, labels, np.concatenate(spans), pieces)


def _pieces(model: TrainedModel, documents: Documents, bar: Bar) -> Iterator[Documents]:
    for numbers in documents.pieces_of(model.family.chunk_words):
        yield documents.select(numbers)
        bar.advance(len(numbers))


def _table(
    model: TrainedModel,
    rows: list[Row],
    columns: Sequence[str],
    labels: Labels,
    spans: Int[np.ndarray, "sentences 2"],
    pieces: Iterable[Documents],
) -> Mentions:
    found: list[tuple[Any, ...]] = []
    for documents in pieces:
        predictions, parts = analyse(model, documents, words=False)
        assert parts.topics is not None
        own = parts.topics._replace(vectors=coarse(parts.topics.vectors))
        found.append((predictions, parts.scores, parts.base, parts.sentences, documents.sentence_counts, *own))
    predictions, scores, base, contribution, counts, *topics = map(np.concatenate, zip(*found, strict=True))
    trained = SentenceTopics(*topics)
    return Mentions(
        target=model.target,
        ids=[row.id for row in rows],
        texts=[row.text for row in rows],
        labels=labels,
        columns={name: [row.cells[place] for row in rows] for place, name in enumerate(columns)},
        scores=scores,
        base=base,
        predictions=predictions,
        held_out=predictions,
        document=owners(counts),
        spans=spans,
        topic=TopicMap.of(model).assign(trained),
        contribution=contribution,
        trained=trained,
    )
