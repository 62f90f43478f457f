"""Sentence vectors on disk, in files that are written once, whole, and checked when they are read."""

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


class Keyed(NamedTuple):
    """`first_of` gives each key's first sentence; `first` gives each sentence the first that has the same pieces."""

    keys: list[bytes]
    first_of: dict[bytes, int]
    first: Int[np.ndarray, " sentences"]

    @classmethod
    def of(cls, documents: Documents) -> "Keyed":
        assert documents.pieces is not None
        ids, edges = documents.pieces.ids.astype("<i4"), documents.pieces.starts[documents.sentence_starts]
        keys = [hashlib.sha256(ids[start:end].data).digest()[:_KEY_BYTES] for start, end in itertools.pairwise(edges)]
        first_of: dict[bytes, int] = {}
        first = [first_of.setdefault(key, sentence) for sentence, key in enumerate(keys)]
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

    def write(self, keys: Sequence[bytes], vectors: Float[np.ndarray, "sentences width"]) -> None:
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
