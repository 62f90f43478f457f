"""Turns a corpus into word ids, and keeps the result in the workdir for the next run."""

import contextlib
import dataclasses
import hashlib
import json
import logging
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Int
from ml_collections import ConfigDict

from hintjax import __version__
from hintjax.analysis.answers import Notes, notes_of
from hintjax.data import Corpus, Row
from hintjax.data.targets import Labels, Target
from hintjax.errors import InputError
from hintjax.files import Blob, replacing
from hintjax.progress import Bar
from hintjax.text.documents import Documents
from hintjax.text.pieces import Pieces
from hintjax.text.reader import TextReader
from hintjax.text.segment import Segments
from hintjax.text.vocabulary import UNKNOWN, Vocabulary, build_vocabulary
from hintjax.training.compute.devices import is_writer

_log = logging.getLogger(__name__)
PARTS = ("train", "dev", "test", "unlabelled")
PASSAGES = "shared_passages.json"
_WORD_ARRAYS = ("tokens", "sentence_starts", "document_starts")
_PIECE_ARRAYS = ("ids", "inside", "counts", "marks")


class Examples(NamedTuple):
    documents: Documents
    labels: Labels


@dataclasses.dataclass(frozen=True)
class Features:
    """Every row of a corpus, encoded. The rows that the model learns from come first.

    Attributes:
        spans: Where each clause starts and ends in its row's text, and then its sentence.
        parts: The numbers of the documents of "train", "dev", "test" and "unlabelled".
        learned: How many documents the model learns from.
        columns: The names of each row's cells.
        silent: The corpus's rows that have no text. They are not among `rows`.
    """

    vocabulary: Vocabulary
    rows: list[Row]
    documents: Documents
    spans: Int[np.ndarray, "clauses 4"]
    labels: Labels
    parts: dict[str, Int[np.ndarray, " part"]]
    learned: int
    columns: tuple[str, ...] = ()
    silent: Sequence[Row] = ()

    def examples(self, part: str) -> Examples:
        return self.chosen(self.parts[part])

    def chosen(self, documents: Int[np.ndarray, " chosen"]) -> Examples:
        return Examples(self.documents.select(documents), self.labels[documents])


class _Read(NamedTuple):
    vocabulary: Vocabulary
    documents: Documents
    spans: Int[np.ndarray, "clauses 4"]
    unread: int


def fingerprints(corpus: Corpus) -> dict[str, str]:
    """For each part, its size and a digest of its texts and labels."""
    found = {}
    for name in (*PARTS, "silent"):
        digest, rows = hashlib.sha256(), getattr(corpus, name)
        for row in rows:
            digest.update(f"{len(row.text)} {row.text}{row.label}\n".encode(errors="surrogatepass"))
        found[name] = f"{len(rows)} rows ({digest.hexdigest()[:16]})"
    return found


def encode_corpus(
    corpus: Corpus,
    config: ConfigDict,
    target: Target,
    reader: TextReader,
    learned_parts: Sequence[str] = ("train",),
    cache: Path | None = None,
) -> Features:
    """The vocabulary is that of `learned_parts`."""
    rows: list[Row] = []
    parts = {}
    for name in sorted(PARTS, key=lambda name: name not in learned_parts):
        parts[name] = len(rows) + np.arange(len(getattr(corpus, name)))
        rows += getattr(corpus, name)
    learned = sum(len(parts[name]) for name in learned_parts)

    key = repr((__version__, fingerprints(corpus), learned_parts, reader.identity, config.data.vocabulary))
    path = cache / "tokens.npz" if cache and not reader.spells else None
    cached = _read_cache(path, key) if path else None
    read = cached or _read(rows, learned, reader, config.data.vocabulary)
    if path and not cached and is_writer():
        _write_cache(path, key, read)
    if not read.vocabulary.is_word.any():
        raise InputError("The training texts hold no words. Check the text column with `hintjax inspect`.")
    if read.unread:
        share = 100 * read.unread / (len(read.documents.tokens) + read.unread)
        _log.warning("%.2g%% of the words are not read (%s).", share, reader.unread_cause)
    labels = target.encode([row.label for row in rows])
    return Features(
        read.vocabulary, rows, read.documents, read.spans, labels, parts, learned, corpus.columns, corpus.silent
    )


def clause_notes(
    files: Mapping[str, Blob], rows: Sequence[Row], documents: Documents, spans: Int[np.ndarray, "clauses 4"]
) -> Notes:
    """What the rows say of their clauses, under the passages that the model with these `files` sets aside."""
    return notes_of(rows, spans[:, :2], documents.by_clause().sentence_counts, stored_passages(files))


def stored_passages(files: Mapping[str, Blob]) -> list[str]:
    return files[PASSAGES].json() if PASSAGES in files else []


def without_unknown_sentences(documents: Documents, max_unknown_share: float) -> Documents:
    """Leaves out the sentences that have too many unknown words (HINT §5.3). For training only."""
    if max_unknown_share >= 1:
        return documents
    unknown = np.add.reduceat(documents.tokens == UNKNOWN, documents.sentence_starts[:-1], dtype=np.int32)
    keep = unknown <= max_unknown_share * documents.sentence_lengths
    _log.info("Training leaves out %d of %d sentences, by data.max_unknown_share.", np.sum(~keep), len(keep))
    return documents.keep_sentences(keep)


def _read(rows: Sequence[Row], learned: int, reader: TextReader, size: int) -> _Read:
    unread, spans = 0, [np.zeros((0, 4), np.int64)]

    def segments() -> Iterator[Segments]:
        nonlocal unread
        with Bar("Reading", len(rows), "documents") as bar:
            for row in rows:
                found = reader(row.text, row.place)
                unread += found.unread
                spans.append(found.mention_spans)
                bar.advance()
                yield found

    vocabulary, documents = build_vocabulary(segments(), size, learned, reader.spells)
    return _Read(vocabulary, documents, np.concatenate(spans), unread)


def _write_cache(path: Path, key: str, read: _Read) -> None:
    arrays = {field: getattr(read.documents, field) for field in _WORD_ARRAYS}
    if read.documents.pieces:
        arrays |= {field: getattr(read.documents.pieces, field) for field in _PIECE_ARRAYS}
    about = json.dumps({"key": key, "words": read.vocabulary.words, "unread": read.unread}).encode()
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez(file, about=np.frombuffer(about, np.uint8), spans=read.spans, **arrays)


def _read_cache(path: Path, key: str) -> _Read | None:
    with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as arrays:
        about = json.loads(arrays["about"].tobytes())
        if about["key"] == key:
            pieces = Pieces(*(arrays[field] for field in _PIECE_ARRAYS)) if "ids" in arrays else None
            documents = Documents(**{field: arrays[field] for field in _WORD_ARRAYS}, pieces=pieces)
            return _Read(Vocabulary(tuple(about["words"])), documents, arrays["spans"], about["unread"])
    return None
