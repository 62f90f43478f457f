"""What the readers take and return."""

import dataclasses
from collections.abc import Iterator
from typing import Any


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
    max_expansion: int = 1_000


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
    """Rows that are read as they are asked for, once, and the names of their cells."""

    columns: tuple[str, ...]
    rows: Iterator[Row]


@dataclasses.dataclass(frozen=True)
class Corpus:
    """Labelled rows, split for training. `test`, and for a handful of rows `dev`, may be empty."""

    train: list[Row]
    dev: list[Row]
    test: list[Row]
    classes: tuple[str, ...]
