"""Reads a table that a person filled in, from a file, from records or from a data frame."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hintjax.data.cells import as_text, plain
from hintjax.data.formats import open_table
from hintjax.data.records import ReadOptions, Request
from hintjax.data.wording import listed
from hintjax.errors import InputError

Source = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

_GUARD = re.compile(r"(?:^|(?<=[;\t\r\n]))'(?=[\s\"]*[=+\-@＝＋－＠])")  # what keeps a spreadsheet from running a cell


class Layout(NamedTuple):
    """A kind of table: what messages call it, its usual sheet, its columns, those it must have, and what to tell."""

    kind: str
    sheet: str
    columns: tuple[str, ...]
    needed: tuple[str, ...]
    advice: str


def name_of(source: Source, layout: Layout) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else f"The {layout.kind}"


def records_of(source: Source, layout: Layout) -> Iterator[tuple[str, dict[str, Any]]]:
    """Where each row is, for an error, and its cells by their headings in lower case."""
    for place, record in _rows(source, layout):
        if not isinstance(record, Mapping):
            raise InputError(f"{place} is a {type(record).__name__}. Give a dictionary. {layout.advice}")
        cells = {str(key).strip().lower(): cell for key, cell in record.items()}
        if missing := [column for column in layout.needed if column not in cells]:
            raise InputError(
                f"{place}: there is no column {missing[0]!r}, only {listed(map(str, record))}. {layout.advice}"
            )
        yield place, cells


def text_of(cell: Any) -> str:
    return _GUARD.sub("", as_text(plain(cell))).strip()


def parts_of(cell: Any) -> list[str]:
    """A list's items, a cell's lines, or else what stands between its semicolons."""
    if isinstance(cell, list | tuple):
        return [text for part in cell if (text := text_of(part))]
    text = text_of(cell)
    return [part.strip() for part in (text.splitlines() if "\n" in text else re.split("[;；]", text)) if part.strip()]


def _rows(source: Source, layout: Layout) -> Iterator[tuple[str, Any]]:
    if not isinstance(source, str | os.PathLike):
        records = source.to_dict("records") if hasattr(source, "to_dict") else source
        return ((f"{name_of(source, layout)}, row {number}", one) for number, one in enumerate(records, 1))
    if not (path := Path(source).expanduser()).is_file():
        raise InputError(f"There is no {layout.kind} {path}. {layout.advice}")
    table = open_table(path, Request(ReadOptions(), "ignored", ReadOptions(layout.columns, sheet=layout.sheet)))
    blank = dict.fromkeys(table.columns)
    return (
        (f"{table.name}, {table.unit} {number}", blank | dict(zip(table.columns, cells, strict=False)))
        for number, cells in table.records
    )
