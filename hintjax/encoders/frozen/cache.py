"""Clause vectors on disk, in files that are written once, whole, and checked when they are read."""

import hashlib
import itertools
import logging
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, Shaped

from hintjax.files import replacing
from hintjax.text.documents import Documents

_log = logging.getLogger(__name__)
_KEY_BYTES = 16
_KEY = np.dtype(f"S{_KEY_BYTES}")
_DAMAGE = (OSError, ValueError, KeyError, EOFError, NotImplementedError, RuntimeError, zipfile.BadZipFile)


def _clause_keys(documents: Documents) -> Iterator[bytes]:
    """A digest of each clause's place, and of its sentence's pieces and cuts: all that its vector depends on."""
    assert documents.pieces is not None
    ids, words = documents.pieces.ids.astype("<i4", copy=False), documents.clause_edges
    pieces = documents.pieces.starts[words]
    # Negative, so that no cut reads as a piece. The words count because they share the marks among them.
    sizes = (-1 - np.diff(np.stack([pieces, words], axis=1), axis=0)).astype("<i4")
    for first, last in itertools.pairwise(documents.first_clauses.tolist()):
        cuts = sizes[first:last].tobytes() if last - first > 1 else b""
        yield (key := _digest(ids[pieces[first] : pieces[last]].tobytes() + cuts))
        yield from (_digest(b"%b clause %d" % (key, number)) for number in range(1, last - first))


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:_KEY_BYTES]


class Keyed(NamedTuple):
    """Each clause's key, and the first clause that has it. `firsts` has that for the sorted `distinct` keys."""

    keys: Shaped[np.ndarray, " clauses"]
    first: Int[np.ndarray, " clauses"]
    distinct: Shaped[np.ndarray, " distinct"]
    firsts: Int[np.ndarray, " distinct"]

    @classmethod
    def of(cls, documents: Documents) -> "Keyed":
        keys = np.fromiter(_clause_keys(documents), _KEY)
        distinct, firsts, number = np.unique(keys, return_index=True, return_inverse=True)
        return cls(keys, firsts[number], distinct, firsts)

    def find(self, keys: Shaped[np.ndarray, " keys"]) -> Int[np.ndarray, " keys"]:
        """Returns the first clause that has each of these keys, or -1."""
        place = np.minimum(np.searchsorted(self.distinct, keys), len(self.distinct) - 1)
        return np.where(self.distinct[place] == keys, self.firsts[place], -1)


class SentenceCache:
    """The vectors that the encoders of one `identity` have made. With no folder, it holds and keeps nothing."""

    def __init__(self, folder: Path | None, identity: str) -> None:
        self._folder, self._identity = folder, identity

    def held(self, keyed: Keyed) -> Iterator[tuple[Path, np.ndarray]]:
        """Each file that has some of these keys, with the row of each of its entries, or -1."""
        for path in sorted(self._folder.glob(f"{self._identity}-*.npz")) if self._folder else ():
            if (keys := _load(path, "keys")) is not None:
                rows = keyed.find(keys.view(_KEY)[:, 0])
                if (rows >= 0).any():
                    yield path, rows

    def read(self, keyed: Keyed) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows and their vectors, a file at a time."""
        for path, rows in self.held(keyed):
            if (vectors := _load(path, "vectors")) is not None:
                yield rows[rows >= 0], vectors[rows >= 0]

    def write(self, keys: Shaped[np.ndarray, " clauses"], vectors: Float[np.ndarray, "clauses width"]) -> None:
        if self._folder is None:
            return
        joined = keys.tobytes()
        path = self._folder / f"{self._identity}-{hashlib.sha256(joined).hexdigest()[:16]}.npz"
        try:
            with replacing(path) as temporary, temporary.open("wb") as file:
                np.savez(file, keys=np.frombuffer(joined, np.uint8).reshape(-1, _KEY_BYTES), vectors=vectors)
        except OSError as error:
            _log.warning("Cannot keep the encoded sentences in %s (%s). Going on without.", self._folder, error)
            self._folder = None


def _load(path: Path, name: str) -> np.ndarray | None:
    """None if the file fails its checksum. Its sentences are then encoded again."""
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return arrays[name]
    except _DAMAGE:
        return None
