"""The user's own table, with the coding of each row beside it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hintjax.api.read import open_rows
from hintjax.data import ReadOptions
from hintjax.errors import InputError
from hintjax.report.tidy import coding_columns
from hintjax.report.workbook.book import workbook
from hintjax.report.workbook.cells import typed_rows
from hintjax.workdir.results import Fitted


def write_coded(path: Path, fitted: Fitted, files: Sequence[tuple[Path, ReadOptions]]) -> None:
    """A sheet for each of the `files` that the table came from, or without any, one of what the model kept of it.

    Every cell is as it was, and nothing is masked. A row that does not count, such as a total, has no coding.
    """
    mentions = fitted.analysis.mentions
    if mentions is None or mentions.texts is None:
        raise InputError("This model does not hold its table's text, so it cannot give the table back.")
    header, coding = coding_columns(fitted.topics or (), mentions)
    by_text = dict(zip(mentions.texts, coding, strict=True))
    with workbook(path) as book:
        for number, (file, options) in enumerate(files):
            stream = open_rows(fitted.model, str(file), options, "ignored")
            rows: Iterator[list[Any]] = (
                [*row.cells, *by_text.get(row.text, [None] * len(header))] for row in stream.rows
            )
            others = [place for place, name in enumerate(stream.columns) if name not in stream.chosen.text_columns]
            whole = [*stream.columns, *header]
            book.table(f"Added {number}" if number else "Table", whole, typed_rows(whole, rows, others))
        if not files:
            own = {"id": mentions.ids, "text": mentions.texts, "label": mentions.target.decode(mentions.labels)}
            kept = zip(*own.values(), *mentions.columns.values(), strict=True)
            lines = ([*cells, *codes] for cells, codes in zip(kept, coding, strict=True))
            book.table("Table", [*own, *mentions.columns, *header], lines)
