"""Reads labelled and unlabelled documents from tables, folders and named data sets. It is not public."""

from hintjax.data.columns.labels import match_labels
from hintjax.data.corpus import corpus_of, read_corpus, split_rows, stream_rows
from hintjax.data.limits import with_limits
from hintjax.data.records import TARGETS, Corpus, Label, ReadOptions, Row, RowStream
from hintjax.data.sources import resolve_source, source_stem
from hintjax.data.splits import text_key
