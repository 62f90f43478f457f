"""Clause vectors on disk, in files that are written once, whole, and checked when they are read."""

import hashlib
import itertools
import logging
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from hintjax.files import replacing
from hintjax.text.documents import Documents

_log = logging.getLogger(__name__)
_KEY_BYTES = 16
_DAMAGE = (OSError, ValueError, KeyError, EOFError, NotImplementedError, RuntimeError, zipfile.BadZipFile)


def sentence_keys(documents: Documents) -> list[bytes]:
    """Returns a digest of each sentence's pieces and cuts, which are all that its vectors depend on."""
    assert documents.pieces is not None
    ids, words = documents.pieces.ids.astype("<i4"), documents.clause_edges
    pieces = documents.pieces.starts[words]
    # Negative, so that no cut reads as a piece. The words count because they share the marks among them.
    sizes = (-1 - np.diff(np.stack([pieces, words], axis=1), axis=0)).astype("<i4")
    keys = []
    for first, last in itertools.pairwise(documents.first_clauses.tolist()):
        cuts = sizes[first:last].tobytes() if last - first > 1 else b""
        keys.append(_digest(ids[pieces[first] : pieces[last]].tobytes() + cuts))
    return keys


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:_KEY_BYTES]


class Keyed(NamedTuple):
    """Each clause's key. `first_of` gives each key's first clause; `first` gives each clause the first with its key."""

    keys: list[bytes]
    first_of: dict[bytes, int]
    first: Int[np.ndarray, " clauses"]

    @classmethod
    def of(cls, documents: Documents) -> "Keyed":
        keys = []
        for key, clauses in zip(sentence_keys(documents), np.diff(documents.first_clauses).tolist(), strict=True):
            keys += [key, *(_digest(b"%b clause %d" % (key, number)) for number in range(1, clauses))]
        first_of: dict[bytes, int] = {}
        first = [first_of.setdefault(key, clause) for clause, key in enumerate(keys)]
        return cls(keys, first_of, np.array(first, np.int64))


class SentenceCache:
    """The vectors that the encoders of one `identity` have made. With no folder, it holds and keeps nothing."""

    def __init__(self, folder: Path | None, identity: str) -> None:
        self._folder, self._identity = folder, identity

    def held(self, rows_of: Mapping[bytes, int]) -> Iterator[tuple[Path, np.ndarray]]:
        """Each file that has some of these keys, with the row of each of its entries, or -1."""
        for path in sorted(self._folder.glob(f"{self._identity}-*.npz")) if self._folder else ():
            if (keys := _load(path, "keys")) is not None:
                rows = np.array([rows_of.get(key.tobytes(), -1) for key in keys])
                if (rows >= 0).any():
                    yield path, rows

    def read(self, rows_of: Mapping[bytes, int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows and their vectors, a file at a time."""
        for path, rows in self.held(rows_of):
            if (vectors := _load(path, "vectors")) is not None:
                yield rows[rows >= 0], vectors[rows >= 0]

    def write(self, keys: Sequence[bytes], vectors: Float[np.ndarray, "clauses width"]) -> None:
        if self._folder is None:
            return
        joined = b"".join(keys)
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
