"""Turns a corpus into word ids, and keeps the result in the workdir for the next run."""

import contextlib
import hashlib
import json
import logging
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int
from ml_collections import ConfigDict
from tqdm import tqdm

from hintjax import __version__
from hintjax.compute.devices import is_writer
from hintjax.data import Corpus, Row
from hintjax.errors import InputError
from hintjax.features.reading import TextReader
from hintjax.files import replacing
from hintjax.text.documents import Documents
from hintjax.text.pieces import Pieces
from hintjax.text.segment import Segments
from hintjax.text.vocabulary import UNKNOWN, Vocabulary, build_vocabulary

_log = logging.getLogger(__name__)
SPLITS = ("train", "dev", "test")
_WORD_ARRAYS = ("tokens", "sentence_starts", "document_starts")
_PIECE_ARRAYS = ("ids", "inside", "counts", "marks")


class Split(NamedTuple):
    documents: Documents
    labels: Int[np.ndarray, " documents"]


class Encoded(NamedTuple):
    vocabulary: Vocabulary
    train: Split
    dev: Split
    test: Split


def fingerprints(corpus: Corpus) -> dict[str, str]:
    """For each split, its size and a digest of its texts and labels."""
    found = {}
    for name in SPLITS:
        digest, rows = hashlib.sha256(), getattr(corpus, name)
        for row in rows:
            digest.update(f"{len(row.text)} {row.text}{row.label}\n".encode(errors="surrogatepass"))
        found[name] = f"{len(rows)} rows ({digest.hexdigest()[:16]})"
    return found


def encode_corpus(corpus: Corpus, config: ConfigDict, reader: TextReader, cache: Path | None = None) -> Encoded:
    key = repr((__version__, fingerprints(corpus), reader.identity, config.data.vocabulary))
    cached = _read_cache(cache, key) if cache else None
    vocabulary, documents, unread = cached or _encode(corpus, reader, config.data.vocabulary)
    if cache and not cached and is_writer():
        _write_cache(cache, key, vocabulary, documents, unread)
    if not vocabulary.is_word.any():
        raise InputError("The training texts hold no words. Check the text column with `hintjax inspect`.")
    read = sum(len(split.tokens) for split in documents)
    if unread:
        share = 100 * unread / (read + unread)
        _log.warning("%.2g%% of the words are not read (%s).", share, reader.unread_cause)
    index = {name: number for number, name in enumerate(corpus.classes)}
    labels = [np.array([index[row.label] for row in getattr(corpus, name)], np.int32) for name in SPLITS]
    return Encoded(vocabulary, *map(Split, documents, labels))


def without_unknown_sentences(documents: Documents, max_unknown_share: float) -> Documents:
    """Leaves out the sentences that have too many unknown words (HINT §5.3). For training only."""
    if max_unknown_share >= 1:
        return documents
    unknown = np.add.reduceat(documents.tokens == UNKNOWN, documents.sentence_starts[:-1], dtype=np.int32)
    keep = unknown <= max_unknown_share * documents.sentence_lengths
    _log.info("Training leaves out %d of %d sentences, by data.max_unknown_share.", np.sum(~keep), len(keep))
    return documents.keep_sentences(keep)


def _encode(corpus: Corpus, reader: TextReader, size: int) -> tuple[Vocabulary, list[Documents], int]:
    unread = 0
    total = sum(len(getattr(corpus, name)) for name in SPLITS)
    with tqdm(total=total, desc="Reading", unit=" documents", leave=False, disable=None, delay=1) as bar:

        def segments(rows: Sequence[Row]) -> Iterator[Segments]:
            nonlocal unread
            for row in rows:
                found = reader(row.text, row.place)
                unread += found.unread
                bar.update()
                yield found

        vocabulary, train = build_vocabulary(segments(corpus.train), size)
        documents = [train, vocabulary.encode_all(segments(corpus.dev)), vocabulary.encode_all(segments(corpus.test))]
    return vocabulary, documents, unread


def _write_cache(path: Path, key: str, vocabulary: Vocabulary, documents: list[Documents], unread: int) -> None:
    arrays: dict[str, Any] = {}
    for name, split in zip(SPLITS, documents, strict=True):
        arrays |= {f"{name}.{field}": getattr(split, field) for field in _WORD_ARRAYS}
        arrays |= {f"{name}.{field}": getattr(split.pieces, field) for field in _PIECE_ARRAYS if split.pieces}
    about = json.dumps({"key": key, "words": vocabulary.words, "unread": unread}).encode()
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez(file, about=np.frombuffer(about, np.uint8), **arrays)


def _read_cache(path: Path, key: str) -> tuple[Vocabulary, list[Documents], int] | None:
    with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as arrays:
        about = json.loads(arrays["about"].tobytes())
        if about["key"] == key:
            documents = []
            for name in SPLITS:
                pieces = Pieces(*(arrays[f"{name}.{f}"] for f in _PIECE_ARRAYS)) if f"{name}.ids" in arrays else None
                documents.append(Documents(**{f: arrays[f"{name}.{f}"] for f in _WORD_ARRAYS}, pieces=pieces))
            return Vocabulary(tuple(about["words"])), documents, about["unread"]
    return None
