"""Lays sequences end to end in batches for a frozen encoder. There is one shape for each length of row."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int, Shaped

from hintjax.model.batching.packing import power_of_two
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners, ranges, starts_of

_SHORTEST_ROW = 64


class Placed(NamedTuple):
    """One batch for all devices.

    Attributes:
        sequences: The sequences that it holds.
        slots: The flat slot of each of their elements, sequence after sequence.
        shape: Devices, rows on each, and the length of a row.
    """

    sequences: Int[np.ndarray, " sequences"]
    slots: Int[np.ndarray, " elements"]
    shape: tuple[int, int, int]

    def spread(
        self, values: Shaped[np.ndarray, "elements *each"], padding: int = 0
    ) -> Shaped[np.ndarray, "devices rows length *each"]:
        spread = np.full((math.prod(self.shape), *values.shape[1:]), padding, values.dtype)
        spread[self.slots] = values
        return spread.reshape(*self.shape, *values.shape[1:])


class Elements(NamedTuple):
    """Some sentences end to end, each as the opening mark, the prefix, its own pieces and the closing mark.

    Attributes:
        is_own: False for the marks and the prefix.
        lengths: How many elements each sentence has.
        words: The numbers of the sentences' words.
        word_counts: How many words each sentence has.
        piece_counts: How many pieces each word has.
    """

    ids: Int[np.ndarray, " elements"]
    is_own: Bool[np.ndarray, " elements"]
    lengths: Int[np.ndarray, " sequences"]
    words: Int[np.ndarray, " words"]
    word_counts: Int[np.ndarray, " sequences"]
    piece_counts: Int[np.ndarray, " words"]

    @classmethod
    def of(cls, documents: Documents, sentences: Int[np.ndarray, " sequences"], prefix: list[int]) -> "Elements":
        pieces = documents.pieces
        assert pieces is not None
        first, last = documents.sentence_starts[sentences], documents.sentence_starts[sentences + 1]
        own = pieces.starts[last] - pieces.starts[first]
        lengths = own + len(prefix) + 2
        is_own, ids = np.zeros(lengths.sum(), bool), np.empty(lengths.sum(), np.int64)
        is_own[ranges(starts_of(lengths)[:-1] + 1 + len(prefix), own)] = True
        ids[is_own] = pieces.ids[ranges(pieces.starts[first], own)]
        ids[~is_own] = np.tile([pieces.marks[0], *prefix, pieces.marks[1]], len(own))
        words = ranges(first, last - first)
        return cls(ids, is_own, lengths, words, last - first, pieces.counts[words])

    @property
    def sequence(self) -> Int[np.ndarray, " elements"]:
        return owners(self.lengths).astype(np.int32)

    @property
    def position(self) -> Int[np.ndarray, " elements"]:
        return ranges(np.zeros_like(self.lengths), self.lengths)


def piece_counts(documents: Documents) -> Int[np.ndarray, " sentences"]:
    """How many pieces of its own each sentence has."""
    assert documents.pieces is not None, "The documents were not cut into pieces."
    return np.diff(documents.pieces.starts[documents.sentence_starts])


def batches(lengths: Int[np.ndarray, " sequences"], devices: int, slots: int) -> Iterator[Placed]:
    """Batches of `slots` slots for each device, or of one row where a sequence is longer."""
    waiting: dict[int, list[int]] = {}
    for sequence, length in enumerate(lengths.tolist()):
        waiting.setdefault(length, []).append(sequence)
    while waiting:
        row_length = power_of_two(max(*waiting, _SHORTEST_ROW))
        rows = max(slots // row_length, 1)
        sequences, starts = [], []
        for row in range(devices * rows):
            taken = _fill_row(waiting, row_length)
            sequences += taken
            starts += (row * row_length + starts_of(lengths[taken])[:-1]).tolist()
        placed = ranges(np.array(starts), lengths[sequences])
        yield Placed(np.array(sequences), placed, (devices, rows, row_length))


def _fill_row(waiting: dict[int, list[int]], room: int) -> list[int]:
    """Takes the longest sequence that fits, until none does."""
    taken = []
    while room and waiting:
        length = next((length for length in range(room, 0, -1) if length in waiting), 0)
        if not length:
            break
        taken.append(waiting[length].pop())
        room -= length
        if not waiting[length]:
            del waiting[length]
    return taken
