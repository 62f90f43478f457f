"""Lays whole sentences end to end in rows, so that a batch is nearly free of padding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from hintjax.text.documents import Documents, ranges
from hintjax.text.segment import ROW_LENGTH
from hintjax.text.vocabulary import PADDING, UNKNOWN


class Batch(NamedTuple):
    """Documents packed for one device. A slot holds one word; slots are indexed [position, row].

    Attributes:
        words: The distinct vocabulary ids of the batch. The first two are padding and the unknown word.
        slot_word: Each slot's index into `words`; 0 for padding.
        slot_sentence: Each slot's sentence; the number of sentences for padding.
        sentence_document: Each sentence's document; the number of documents for padding.
        labels: Each document's class; -1 for padding.
    """

    words: Int[np.ndarray, "*devices words"]
    slot_word: Int[np.ndarray, "*devices length rows"]
    slot_sentence: Int[np.ndarray, "*devices length rows"]
    sentence_document: Int[np.ndarray, "*devices sentences"]
    labels: Int[np.ndarray, "*devices documents"]


class Shape(NamedTuple):
    rows: int
    sentences: int
    documents: int
    words: int


class Layout(NamedTuple):
    """Where the words of some documents go: for each word, its position and its row."""

    documents: Documents
    position: Int[np.ndarray, " words"]
    row: Int[np.ndarray, " words"]
    rows: int


def lay_out(documents: Documents) -> Layout:
    """Best-fit decreasing: each sentence, longest first, joins the fullest row that has room for it."""
    lengths = documents.sentence_lengths
    order = np.argsort(-lengths, kind="stable")
    rows_by_room: list[list[int]] = [[] for _ in range(ROW_LENGTH + 1)]
    rooms = 0  # bit n is set while some row has exactly n free slots
    rows, places = 0, []
    for length in lengths[order].tolist():
        if enough := rooms >> length:
            room = length + (enough & -enough).bit_length() - 1
            row = rows_by_room[room].pop()
            if not rows_by_room[room]:
                rooms ^= 1 << room
        else:
            row, room, rows = rows, ROW_LENGTH, rows + 1
        places.append((row, ROW_LENGTH - room))
        rows_by_room[room - length].append(row)
        rooms |= 1 << (room - length)
    placed = np.zeros((len(lengths), 2), np.int64)
    placed[order] = np.array(places, np.int64).reshape(-1, 2)
    return Layout(documents, ranges(placed[:, 1], lengths), np.repeat(placed[:, 0], lengths), rows)


def distinct_words(*layouts: Layout) -> Int[np.ndarray, " words"]:
    return np.unique(np.concatenate([[PADDING, UNKNOWN], *(layout.documents.tokens for layout in layouts)]))


def needed_shape(layouts: Sequence[Layout], words: int) -> Shape:
    """The smallest shape that holds each of `layouts`."""
    sizes = [(layout.rows, len(layout.documents.sentence_starts) - 1, len(layout.documents)) for layout in layouts]
    rows, sentences, documents = np.maximum(np.max(sizes, axis=0), 1).tolist()
    return Shape(rows, sentences, documents, words)


def fill(layout: Layout, words: Int[np.ndarray, " words"], labels: Int[np.ndarray, " real"], shape: Shape) -> Batch:
    documents = layout.documents
    lengths = documents.sentence_lengths
    slot_word = np.zeros((ROW_LENGTH, shape.rows), np.int32)
    slot_word[layout.position, layout.row] = np.searchsorted(words, documents.tokens)
    slot_sentence = np.full((ROW_LENGTH, shape.rows), shape.sentences, np.int32)
    slot_sentence[layout.position, layout.row] = np.repeat(np.arange(len(lengths)), lengths)
    owners = np.repeat(np.arange(len(documents)), documents.sentence_counts)
    return Batch(
        words=_pad(words, shape.words, PADDING),
        slot_word=slot_word,
        slot_sentence=slot_sentence,
        sentence_document=_pad(owners, shape.sentences, shape.documents),
        labels=_pad(labels, shape.documents, -1),
    )


def pack(documents: Documents, labels: Int[np.ndarray, " real"] | None = None, shape: Shape | None = None) -> Batch:
    """One batch of all `documents`, in the smallest shape that holds them unless `shape` is given."""
    layout = lay_out(documents)
    words = distinct_words(layout)
    labels = np.zeros(len(documents), np.int32) if labels is None else labels
    return fill(layout, words, labels, shape or needed_shape([layout], len(words)))


def stack(batches: Sequence[Batch]) -> Batch:
    """Adds the leading axis of devices."""
    return Batch(*map(np.stack, zip(*batches, strict=True)))


def _pad(values: np.ndarray, size: int, padding: int) -> Int[np.ndarray, " size"]:
    return np.concatenate([values, np.full(size - len(values), padding)]).astype(np.int32)
