"""Reads a codebook: a table of topics' names and examples, as `topics --out` writes it or a person does."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hintjax.data.cells import as_text, plain
from hintjax.data.formats import open_table
from hintjax.data.records import ReadOptions, Request
from hintjax.data.wording import listed, quoted
from hintjax.errors import InputError

_COLUMNS = ("name", "examples", "topic")
_GUARD = re.compile(r"(?:^|(?<=[;\t\r\n]))'(?=[\s\"]*[=+\-@＝＋－＠])")  # what keeps a spreadsheet from running a cell
_WANTED = "A codebook has the columns name, examples and, for a topic that exists, topic."


class Entry(NamedTuple):
    """One row. `topic` is None for a new topic, and `place` names the row in an error."""

    topic: int | None
    name: str
    examples: list[str]
    place: str


Codebook = str | os.PathLike[str] | Iterable[Entry | Mapping[str, Any]]


def read_codebook(codebook: Codebook, *, keep_ids: bool = True) -> list[Entry]:
    """From a file, records or a data frame. Without `keep_ids`, as for a new model, every row is a new topic."""
    if isinstance(codebook, str | os.PathLike):
        source, entries = Path(codebook).name, _read(Path(codebook).expanduser())
    else:
        records = codebook.to_dict("records") if hasattr(codebook, "to_dict") else codebook
        source, entries = "The codebook", [_entry(one, f"The codebook, row {n}") for n, one in enumerate(records, 1)]
    found = [entry if keep_ids else entry._replace(topic=None) for entry in entries if entry]
    if not found:
        raise InputError(f"{source} lists no topics. {_WANTED}")
    return found


def split_examples(cell: Any) -> list[str]:
    """A list's items, a cell's lines, or else what stands between its semicolons."""
    text = _text(cell)
    parts = text.splitlines() if "\n" in text or isinstance(cell, list | tuple) else re.split("[;；]", text)
    return [part.strip() for part in parts if part.strip()]


def tidy(name: str) -> str:
    return " ".join(name.split())


def _read(path: Path) -> list[Entry | None]:
    if not path.is_file():
        raise InputError(f"There is no codebook {path}. `hintjax topics --out=codebook.csv` writes one to start from.")
    table = open_table(path, Request(ReadOptions(), "ignored", ReadOptions(_COLUMNS, sheet="Codebook")))
    rows = ((number, dict(zip(table.columns, cells, strict=False))) for number, cells in table.records)
    return [_entry(row, f"{table.name}, {table.unit} {number}") for number, row in rows]


def _entry(record: Entry | Mapping[str, Any], place: str) -> Entry | None:
    """None for an empty row."""
    if isinstance(record, Entry):
        return record
    if not isinstance(record, Mapping):
        raise InputError(f"{place} is a {type(record).__name__}. Give a dictionary with a name and examples.")
    cells = {str(key).strip().lower(): cell for key, cell in record.items()}
    if "name" not in cells:
        raise InputError(f"{place}: there is no column 'name', only {listed(map(str, record))}. {_WANTED}")
    topic, name, examples = _text(cells.get("topic")), tidy(_text(cells["name"])), split_examples(cells.get("examples"))
    if not (topic or name or examples):
        return None
    if not name:
        raise InputError(f"{place} has no name. Give it one, or delete the row.")
    if topic and not re.fullmatch(r"\d{1,9}([.,]0*)?", topic):
        raise InputError(f"{place}: the topic is {quoted(topic)}. Give a topic's number, or nothing for a new topic.")
    return Entry(int(re.split("[.,]", topic)[0]) if topic else None, name, examples, place)


def _text(cell: Any) -> str:
    return _GUARD.sub("", as_text(plain(cell))).strip()
