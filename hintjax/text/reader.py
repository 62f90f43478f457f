"""How a model's config turns a text into words, sentences and, for a transformer, pieces."""

import copy
import dataclasses
import zlib
from collections.abc import Sequence
from typing import Self

from ml_collections import ConfigDict

from hintjax.text.clauses import cut_clauses
from hintjax.text.passages import passage_spans
from hintjax.text.segment import Reading, Segments, segment
from hintjax.text.splitter import PieceSplitter


class TextReader:
    """Readers of equal `identity` give equal results.

    Args:
        tokenizer: The text of a transformer's tokenizer.json.
        positions: The most pieces that it reads of a sentence, or with `whole_documents` of a document.
        spells: Whether the model reads the spelling of words outside its vocabulary too.
        cuts: Whether sentences are cut into clauses.

    Attributes:
        unread_cause: Why some words may not have been read.
    """

    def __init__(
        self,
        config: ConfigDict,
        tokenizer: str | None = None,
        positions: int = 0,
        whole_documents: bool = False,
        spells: bool = False,
        cuts: bool = False,
    ) -> None:
        self._reading = Reading(**{field.name: config.data[field.name] for field in dataclasses.fields(Reading)})
        self._splitter = PieceSplitter(tokenizer, positions, whole_documents) if tokenizer else None
        causes = ["data.read_sentences, read_words"] if self._reading.read_sentences or self._reading.read_words else []
        if tokenizer:
            unit = "document" if whole_documents else "sentence"
            causes.append(f"the transformer reads {positions} word pieces of a {unit}")
        self.unread_cause, self.spells, self.reads_pieces = "; ".join(causes), spells, bool(tokenizer)
        self.cuts, self._passages = cuts, frozenset[str]()
        digest = tokenizer and zlib.crc32(tokenizer.encode())
        self.identity: tuple[object, ...] = (self._reading, self.unread_cause, spells, cuts, digest)

    def keeping_apart(self, passages: Sequence[str]) -> Self:
        """A reader to which each of these `shared_passages` is a sentence of its own."""
        reader = copy.copy(self)
        reader._passages, reader.identity = frozenset(passages), (*self.identity, *passages)
        return reader

    def __call__(self, text: str, place: str = "the text") -> Segments:
        breaks = [edge for span in passage_spans(text, self._passages) for edge in span]
        segments = segment(text, self._reading, place, breaks)
        if self.cuts:
            segments = cut_clauses(text, segments)
        return self._splitter(text, segments) if self._splitter else segments
