"""How a model's config turns a text into words, sentences and, for a transformer, pieces."""

import dataclasses
import zlib

from ml_collections import ConfigDict

from hintjax.features.pretrained import Pretrained
from hintjax.text.segment import Reading, Segments, segment
from hintjax.text.splitter import PieceSplitter


class TextReader:
    """`unread_cause` says why some words may not have been read. Readers of equal `identity` give equal results."""

    def __init__(self, config: ConfigDict, pretrained: Pretrained | None = None) -> None:
        self._reading = Reading(**{field.name: config.data[field.name] for field in dataclasses.fields(Reading)})
        self._splitter = None
        causes = ["data.read_sentences, read_words"] if self._reading.read_sentences or self._reading.read_words else []
        if pretrained:
            whole, positions = config.model.name == "bert", pretrained.settings.positions
            self._splitter = PieceSplitter(pretrained.tokenizer, positions, whole)
            causes.append(f"the transformer reads {positions} word pieces of a {'document' if whole else 'sentence'}")
        self.unread_cause = "; ".join(causes)
        self.identity = (self._reading, self.unread_cause, pretrained and zlib.crc32(pretrained.tokenizer.encode()))

    def __call__(self, text: str, place: str = "the text") -> Segments:
        segments = segment(text, self._reading, place)
        return self._splitter(text, segments) if self._splitter else segments
