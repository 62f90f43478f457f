"""Reads labelled and unlabelled documents from tables, folders and named data sets. It is not public."""

from hintjax.data.corpus import corpus_of, read_corpus, split_rows, stream_rows
from hintjax.data.records import Corpus, Label, ReadOptions, Row, RowStream
