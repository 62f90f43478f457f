"""What the readers take and return."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, Literal


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    """How to read a source. Whatever is left empty is worked out from the source itself."""

    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    id_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    max_classes: int = 1_000
    max_cell_characters: int = 5_000_000
    max_expansion: int = 500


@dataclasses.dataclass(frozen=True, slots=True)
class Row:
    """One document as read.

    Attributes:
        id: The id as written, or the row's position, from 1, where the source has no ids.
        text: The text, unchanged.
        label: The label, or None where there is none.
        place: Where a person finds the row, for messages: "reviews.csv, row 12".
        cells: The row's values, one for each of the stream's columns.
        rationales: Character spans that people marked as evidence, where the source has them.
    """

    id: Any
    text: str
    label: str | None
    place: str
    cells: tuple[Any, ...] = ()
    rationales: tuple[tuple[int, int], ...] = ()


@dataclasses.dataclass(frozen=True)
class RowStream:
    """Rows that are read as they are asked for, once.

    Attributes:
        columns: The names of each row's cells.
        rows: The rows.
        name: What messages call the source.
        format: How it is stored, in words.
        chosen: The columns that gave the text, the label and the id. `label_column` is None without labels.
    """

    columns: tuple[str, ...]
    rows: Iterator[Row]
    name: str = ""
    format: str = ""
    chosen: ReadOptions = ReadOptions()


@dataclasses.dataclass(frozen=True)
class Corpus:
    """Labelled rows, split for training. `test`, and for a handful of rows `dev`, may be empty.

    `chosen` holds the names of the columns that were read, for `stream_rows(..., prefer=chosen)`.
    """

    train: list[Row]
    dev: list[Row]
    test: list[Row]
    classes: tuple[str, ...]
    chosen: ReadOptions = ReadOptions()


@dataclasses.dataclass(frozen=True)
class Request:
    """What a caller wants of a reader.

    Attributes:
        options: The user's flags and limits.
        labels: "required" fails without one clear label column. "expected" does without any, but fails where
            several could be it. "optional" never fails, and "ignored" does not look.
        prefer: Column names to use where the table has them.
    """

    options: ReadOptions
    labels: Literal["required", "expected", "optional", "ignored"]
    prefer: ReadOptions = ReadOptions()

    @property
    def names(self) -> tuple[str, ...]:
        """Every column name that the caller knows of."""
        both = (self.options, self.prefer)
        return tuple(name for o in both for name in (*o.text_columns, o.label_column, o.id_column) if name)


Reader = Callable[[Request], RowStream]
Record = tuple[int, tuple[Any, ...]]


@dataclasses.dataclass(frozen=True)
class Table:
    """A file's cells, before any column has a role.

    Attributes:
        name: What messages call it.
        format: How it is stored, in words.
        columns: Distinct names, one for each cell of a record.
        records: Each record's number, as a person would find it, and its cells.
        unit: What those numbers count: "row", "line" or "item".
    """

    name: str
    format: str
    columns: tuple[str, ...]
    records: Iterator[Record]
    unit: str = "row"
