"""`guardian:PATH`: the Guardian News articles of HINT §5.1, as Kaggle's table or as `text<TAB>label` files."""

import collections
import dataclasses
import functools
import logging
from collections.abc import Iterator
from pathlib import Path

from hintjax.data.folders import path_readers
from hintjax.data.records import Reader, ReadOptions, Request, Row, RowStream
from hintjax.data.wording import counted, listed

_log = logging.getLogger(__name__)

_TABLE = "combined_filtered.csv"
_SECTIONS = ("business", "culture", "politics", "sport", "technology")
_COLUMNS = ReadOptions(text_columns=("bodyText",), label_column="sectionId")


def guardian_readers(path: Path) -> dict[str, Reader]:
    if (path / _TABLE).is_file():
        path = path / _TABLE
    return {split: functools.partial(_read, reader) for split, reader in path_readers(path).items()}


def _read(reader: Reader, request: Request) -> RowStream:
    stream = reader(dataclasses.replace(request, prefer=_COLUMNS))
    if stream.chosen.label_column != _COLUMNS.label_column or request.options.label_column:
        return stream
    return dataclasses.replace(stream, rows=_in_the_papers_sections(stream.rows))


def _in_the_papers_sections(rows: Iterator[Row]) -> Iterator[Row]:
    others: collections.Counter[str] = collections.Counter()
    for row in rows:
        if not isinstance(row.label, str) or row.label.casefold() in _SECTIONS:
            yield row
        else:
            others[row.label] += 1
    if others:
        message = "Left out %s of other sections than the paper's five: %s. --label_column=sectionId keeps them."
        _log.info(message, counted(others.total(), "article"), listed((name for name, _ in others.most_common()), 8))
