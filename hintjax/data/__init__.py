"""Reads labelled and unlabelled documents from tables, folders and named data sets."""

from hintjax.data.corpus import read_corpus, split_rows, stream_rows
from hintjax.data.labels import match_label
from hintjax.data.records import Corpus, ReadOptions, Row, RowStream
from hintjax.data.sources import resolve_source, source_stem
from hintjax.data.splits import text_key

__all__ = [
    "Corpus",
    "ReadOptions",
    "Row",
    "RowStream",
    "match_label",
    "read_corpus",
    "resolve_source",
    "source_stem",
    "split_rows",
    "stream_rows",
    "text_key",
]
