"""Lays whole sentences end to end in rows, so that a batch is nearly free of padding."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import jax
import numpy as np
from jaxtyping import Float, Int

from hintjax.text.documents import Documents
from hintjax.text.pieces import Pieces
from hintjax.text.ragged import owners, ranges, starts_of
from hintjax.text.segment import ROW_LENGTH
from hintjax.text.vocabulary import PADDING, UNKNOWN

_Batch = TypeVar("_Batch")
NOWHERE = 2**30  # an index past any array: reads there are clamped, and writes dropped


class PieceBatch(NamedTuple):
    """The same sentences as a transformer reads them: [CLS], pieces, [SEP], end to end in rows of their own.

    Attributes:
        ids: The distinct piece ids of the batch.
        slot_id: Each slot's index into `ids`.
        position: Each slot's place in its sentence; 0 is [CLS].
        sentence: Each slot's sentence; the number of sentences for padding.
        word: The flat index of the word's slot in the `Batch`; `NOWHERE` for marks, punctuation and padding.
    """

    ids: Int[np.ndarray, "*devices ids"]
    slot_id: Int[np.ndarray, "*devices piece_rows piece_length"]
    position: Int[np.ndarray, "*devices piece_rows piece_length"]
    sentence: Int[np.ndarray, "*devices piece_rows piece_length"]
    word: Int[np.ndarray, "*devices piece_rows piece_length"]


class Batch(NamedTuple):
    """Documents packed for one device. A slot holds one word; slots are indexed [position, row].

    >>> batch = make_batch([[[5, 9, 2], [7, 3]], [[4, 4, 8]]], labels=[1, 0])
    >>> batch.words[batch.slot_word[:3, 0]].tolist(), batch.sentence_document.tolist()
    ([5, 9, 2], [0, 0, 1, 2])

    Attributes:
        words: The distinct vocabulary ids of the batch. The first two are padding and the unknown word.
        slot_word: Each slot's index into `words`; 0 for padding.
        slot_sentence: Each slot's sentence; the number of sentences for padding.
        sentence_document: Each sentence's document; the number of documents for padding.
        labels: Each document's class; -1 for padding.
        pieces: For models with a transformer.
        targets: Where labels are not classes, what the scores should be; `labels` is then 0 or -1.
    """

    words: Int[np.ndarray, "*devices words"]
    slot_word: Int[np.ndarray, "*devices length rows"]
    slot_sentence: Int[np.ndarray, "*devices length rows"]
    sentence_document: Int[np.ndarray, "*devices sentences"]
    labels: Int[np.ndarray, "*devices documents"]
    pieces: PieceBatch | None = None
    targets: Float[np.ndarray, "*devices documents outputs"] | None = None

    @property
    def vector_rows(self) -> Int[np.ndarray, "*devices distinct"]:
        """The rows of the model's table of vectors that this batch reads."""
        return self.words if self.pieces is None else self.pieces.ids


class Shape(NamedTuple):
    """A batch's sizes. Slots are rounded up to whole rows."""

    slots: int
    sentences: int
    documents: int
    words: int
    piece_slots: int = 1
    piece_ids: int = 1


class Placement(NamedTuple):
    """Where the elements of some sequences go: for each element, its position and its row."""

    position: Int[np.ndarray, " elements"]
    row: Int[np.ndarray, " elements"]
    rows: int
    length: int


class Layout(NamedTuple):
    documents: Documents
    words: Placement
    pieces: Placement | None


class Distinct(NamedTuple):
    words: Int[np.ndarray, " words"]
    pieces: Int[np.ndarray, " ids"]


def lay_out(shares: Sequence[Documents]) -> list[Layout]:
    """One layout for each device's share. Rows are of one length, which is a power of two and holds any sentence."""
    words = _placements([share.sentence_lengths for share in shares])
    lengths = [np.diff(s.pieces.starts[s.sentence_starts]) + 2 for s in shares if s.pieces is not None]
    return list(map(Layout, shares, words, _placements(lengths) if lengths else [None] * len(shares)))


def _placements(shares: Sequence[Int[np.ndarray, " sequences"]]) -> list[Placement]:
    length = power_of_two(max(int(lengths.max(initial=ROW_LENGTH)) for lengths in shares))
    return [_best_fit(lengths, length) for lengths in shares]


def _best_fit(lengths: Int[np.ndarray, " sequences"], row_length: int) -> Placement:
    """Best-fit decreasing: each sequence, longest first, joins the fullest row that has room for it."""
    order = np.argsort(-lengths, kind="stable")
    rows_by_room: dict[int, list[int]] = {}
    rooms = 0  # bit n is set while some row has exactly n free slots
    rows, places = 0, []
    for length in lengths[order].tolist():
        if enough := rooms >> length:
            room = length + (enough & -enough).bit_length() - 1
            row = rows_by_room[room].pop()
            if not rows_by_room[room]:
                rooms ^= 1 << room
        else:
            row, room, rows = rows, row_length, rows + 1
        places.append((row, row_length - room))
        rows_by_room.setdefault(room - length, []).append(row)
        rooms |= 1 << (room - length)
    placed = np.zeros((len(lengths), 2), np.int64)
    placed[order] = np.array(places, np.int64).reshape(-1, 2)
    return Placement(ranges(placed[:, 1], lengths), np.repeat(placed[:, 0], lengths), rows, row_length)


def distinct_ids(layouts: Sequence[Layout]) -> Distinct:
    shares = [layout.documents for layout in layouts]
    pieces = [ids for s in shares if s.pieces is not None for ids in (s.pieces.marks, s.pieces.ids)]
    words = np.unique(np.concatenate([[PADDING, UNKNOWN], *(share.tokens for share in shares)]))
    return Distinct(words, np.unique(np.concatenate([np.arange(0), *pieces])))


def needed_shape(layouts: Sequence[Layout], distinct: Distinct) -> Shape:
    """The smallest shape that holds each of `layouts`."""

    def slots(placement: Placement | None) -> int:
        return placement.rows * placement.length if placement else 0

    sizes = [
        (slots(words), len(documents.sentence_starts) - 1, len(documents), slots(pieces))
        for documents, words, pieces in layouts
    ]
    word_slots, sentences, documents, piece_slots = np.maximum(np.max(sizes, axis=0), 1).tolist()
    return Shape(word_slots, sentences, documents, len(distinct.words), piece_slots, max(len(distinct.pieces), 1))


def fill(layout: Layout, distinct: Distinct, labels: Int[np.ndarray, " real"], shape: Shape) -> Batch:
    """One device's batch: the layout's documents, padded to `shape`. Every `Batch` is made here."""
    documents, placement = layout.documents, layout.words
    slot_word = _spread(np.searchsorted(distinct.words, documents.tokens), placement, shape.slots, 0)
    pieces = None
    if documents.pieces is not None and layout.pieces is not None:
        word_slots = placement.position * slot_word.shape[1] + placement.row
        pieces = _fill_pieces(documents.pieces, documents.sentence_starts, word_slots, layout.pieces, distinct, shape)
    return Batch(
        words=pad(distinct.words, shape.words, PADDING),
        slot_word=slot_word,
        slot_sentence=_spread(owners(documents.sentence_lengths), placement, shape.slots, shape.sentences),
        sentence_document=pad(owners(documents.sentence_counts), shape.sentences, shape.documents),
        labels=pad(labels, shape.documents, -1),
        pieces=pieces,
    )


def _fill_pieces(
    pieces: Pieces,
    sentence_starts: np.ndarray,
    word_slots: np.ndarray,
    placement: Placement,
    distinct: Distinct,
    shape: Shape,
) -> PieceBatch:
    lengths = np.diff(pieces.starts[sentence_starts]) + 2
    edges = starts_of(lengths)
    between = ranges(edges[:-1] + 1, lengths - 2)
    ids, word = np.zeros(edges[-1], np.int64), np.full(edges[-1], NOWHERE)
    ids[edges[:-1]], ids[edges[1:] - 1] = pieces.marks
    ids[between] = pieces.ids
    word[between] = np.where(pieces.inside, np.repeat(word_slots, pieces.counts), NOWHERE)
    columns = (
        (np.searchsorted(distinct.pieces, ids), 0),
        (ranges(np.zeros_like(lengths), lengths), 0),
        (owners(lengths), shape.sentences),
        (word, NOWHERE),
    )
    slots = (_spread(values, placement, shape.piece_slots, padding).T for values, padding in columns)
    return PieceBatch(pad(distinct.pieces, shape.piece_ids, NOWHERE), *slots)


def pack(
    documents: Documents,
    labels: Int[np.ndarray, " real"] | None = None,
    shape: Shape | None = None,
    round_up: bool = False,
) -> Batch:
    """One batch of all `documents`, in the smallest shape that holds them unless `shape` is given.

    With `round_up`, sizes other than the number of documents are powers of two, so that few shapes are compiled.
    """
    layouts = lay_out([documents])
    distinct = distinct_ids(layouts)
    labels = np.zeros(len(documents), np.int32) if labels is None else labels
    shape = shape or needed_shape(layouts, distinct)
    if round_up:
        shape = Shape(*map(power_of_two, shape))._replace(documents=shape.documents)
    return fill(layouts[0], distinct, labels, shape)


def stack(batches: Sequence[_Batch]) -> _Batch:
    """Adds the leading axis of devices."""
    return jax.tree.map(lambda *arrays: np.stack(arrays), *batches)


def power_of_two(size: int) -> int:
    return 1 << (size - 1).bit_length()


def _spread(values: np.ndarray, placement: Placement, slots: int, padding: int) -> Int[np.ndarray, "length rows"]:
    spread = np.full((placement.length, -(-slots // placement.length)), padding, np.int32)
    spread[placement.position, placement.row] = values
    return spread


def pad(values: np.ndarray, size: int, padding: int = 0) -> np.ndarray:
    """The values, followed by `padding` until there are `size` of them. Integers become int32."""
    padded = np.full((size, *values.shape[1:]), padding, np.int32 if values.dtype.kind in "iu" else values.dtype)
    padded[: len(values)] = values
    return padded
