"""Vectors that wait in a temporary file, so that a large corpus's need not fit in memory."""

import copy
import itertools
import tempfile
import threading
import weakref
from collections.abc import Iterator
from typing import IO

import numpy as np
from jaxtyping import Float, Int

_BLOCK = 2_048  # rows in memory at once


class _File:
    """It has no name, and goes with the last spool that uses it."""

    def __init__(self, size: int) -> None:
        self.handle: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self.lock = threading.Lock()
        weakref.finalize(self, self.handle.close)
        self.handle.truncate(size)


class Spool:
    """A matrix of float32 that starts as zeros. Indexing reads or writes rows, by a slice or by their numbers.

    It reads and writes, where a mapped file would count as the process's memory.
    """

    def __init__(self, rows: int, width: int) -> None:
        self._file, self._places, self._width, self._columns = (
            _File(4 * rows * width),
            np.arange(rows),
            width,
            slice(0, width),
        )

    @classmethod
    def of(cls, values: Float[np.ndarray, "rows width"]) -> "Spool":
        spool = cls(*values.shape)
        spool[:] = values
        return spool

    def __len__(self) -> int:
        return len(self._places)

    @property
    def width(self) -> int:
        return self._columns.stop - self._columns.start

    def only(self, rows: Int[np.ndarray, " rows"] | slice = slice(None), columns: slice | None = None) -> "Spool":
        """Returns a view of some rows, and of some of the file's columns, without reading any."""
        view = copy.copy(self)
        view._places, view._columns = self._places[rows], columns or self._columns
        return view

    def blocks(self) -> Iterator[tuple[slice, Float[np.ndarray, "rows width"]]]:
        """Yields all rows, a few at a time, each time with their place."""
        for start in range(0, len(self), _BLOCK):
            yield (rows := slice(start, start + _BLOCK)), self[rows]

    def __matmul__(self, other: Float[np.ndarray, "width outputs"]) -> Float[np.ndarray, "rows outputs"]:
        return np.concatenate([self[:0] @ other, *(block @ other for _, block in self.blocks())])

    def __getitem__(self, rows: Int[np.ndarray, " rows"] | slice) -> Float[np.ndarray, "rows width"]:
        found = np.empty((len(self._places[rows]), self.width), np.float32)
        with self._file.lock:
            for run in self._runs(rows):
                data = self._file.handle.read(4 * (run.stop - run.start) * self._width)
                found[run] = np.frombuffer(data, np.float32).reshape(-1, self._width)[:, self._columns]
        return found

    def __setitem__(self, rows: Int[np.ndarray, " rows"] | slice, values: Float[np.ndarray, "rows width"]) -> None:
        assert values.shape[1] == self._width, "Rows are written whole."
        with self._file.lock:
            for run in self._runs(rows):
                self._file.handle.write(values[run].astype(np.float32, copy=False).tobytes())

    def _runs(self, rows: Int[np.ndarray, " rows"] | slice) -> Iterator[slice]:
        """Yields each run of these rows that lie together in the file, once it has moved to where they start."""
        places = self._places[rows]
        is_first = (np.diff(places, prepend=-2) != 1) | (np.arange(len(places)) % _BLOCK == 0)
        for start, end in itertools.pairwise([*np.flatnonzero(is_first).tolist(), len(places)]):
            self._file.handle.seek(4 * int(places[start]) * self._width)
            yield slice(start, end)


Vectors = Float[np.ndarray, "rows width"] | Spool
"""For a function that reads a few rows at a time."""
