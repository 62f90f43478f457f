"""Lays sequences end to end in batches for a frozen encoder. There is one shape for each length of row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from hintjax.batching.packing import power_of_two
from hintjax.text.ragged import ranges, starts_of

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
