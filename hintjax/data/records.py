"""What the readers take and return."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, Literal

Cell = Any
"""A value as its file holds it: text, a number, a date, a list, or None."""

Label = str | float | tuple[str, ...] | None
"""A class, a rating, sorted tags, or None for a row that is not labelled."""

Answer = tuple[str, int, int]
"""A question's heading, and where its answer starts and ends in a row's text."""


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    """How to read a source. Whatever is left empty is worked out from the source itself.

    Attributes:
        target: What a label is: "class", "rating", "tags" or "none".
        label_separator: What stands between the tags in a cell, if not a semicolon.
        tag_columns: One column of 0 and 1 for each tag, in place of `label_column`.
        out_of: The denominator or the currency of the ratings.
        scale_ranks: For each point of a scale in words, from 0, the `rank_of` its words.
        missing_codes: The numbers that stand for no rating.
        order: The worst rating and then the best, as in "5,1", where the words beside them show that 1 is best.
        as_written: Whether totals, repeated rows and codes are rows and ratings, as they were to a stored 0.2.0 run.
    """

    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    id_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    max_classes: int = 1_000
    max_cell_characters: int = 5_000_000
    max_expansion: int = 500
    target: str = "class"
    label_separator: str | None = None
    tag_columns: tuple[str, ...] = ()
    out_of: str | None = None
    scale_ranks: tuple[float | None, ...] = ()
    missing_codes: tuple[float, ...] = ()
    order: str | None = None
    as_written: bool = False

    @property
    def is_rated(self) -> bool:
        return self.target in ("rating", "nps")

    @property
    def label_columns(self) -> tuple[str, ...]:
        return (self.label_column,) if self.label_column else self.tag_columns

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that has a role."""
        return (*self.text_columns, *self.label_columns, *filter(None, [self.id_column]))


@dataclasses.dataclass(frozen=True, slots=True)
class Row:
    """One document as read.

    Attributes:
        id: The id as written, or the row's position, from 1, where the source has no ids.
        text: The text, unchanged.
        label: The label, or None where there is none.
        place: Where a person finds the row, for messages: "reviews.csv, row 12".
        cells: The row's values, one for each of the stream's or the corpus's columns.
        rationales: Character spans that people marked as evidence, where the source has them.
        number: The row's position in its source, from 1, through train, dev and test in turn.
        answers: The parts of the text, where it joins the answers to several questions.
    """

    id: Any
    text: str
    label: Label
    place: str
    cells: tuple[Cell, ...] = ()
    rationales: tuple[tuple[int, int], ...] = ()
    number: int = 0
    answers: tuple[Answer, ...] = ()

    @property
    def parts(self) -> tuple[Answer, ...]:
        """Its answers, or else the whole text under no question."""
        return self.answers or (("", 0, len(self.text)),)

    @property
    def has_text(self) -> bool:
        return bool(self.text) and not self.text.isspace()


@dataclasses.dataclass(frozen=True)
class RowStream:
    """Rows that are read as they are asked for, once.

    Attributes:
        columns: The names of each row's cells.
        rows: The rows.
        name: What messages call the source.
        format: How it is stored, in words.
        chosen: The sheet, the encoding, and the columns that gave the text, the label and the id.
    """

    columns: tuple[str, ...]
    rows: Iterator[Row]
    name: str = ""
    format: str = ""
    chosen: ReadOptions = ReadOptions()


@dataclasses.dataclass(frozen=True)
class Corpus:
    """Rows split for training. `test`, and for a handful of rows `dev`, may be empty.

    Attributes:
        train: Labelled rows, or all rows where the target is "none".
        classes: The names of the classes or tags, ("rating",), or ().
        chosen: How the source was read. As `options` it reads that source again; as `prefer`, any other.
        unlabelled: Rows that have a text and no label.
        columns: The table's columns that have no role and are not free text, whose values are each row's `cells`.
        own_splits: Which of "dev" and "test" the source itself supplied.
        silent: Rows that have a label and no text. They count in every figure, and no model sees them.
    """

    train: list[Row]
    dev: list[Row]
    test: list[Row]
    classes: tuple[str, ...]
    chosen: ReadOptions = ReadOptions()
    unlabelled: list[Row] = dataclasses.field(default_factory=list)
    columns: tuple[str, ...] = ()
    own_splits: tuple[str, ...] = ()
    silent: list[Row] = dataclasses.field(default_factory=list)


@dataclasses.dataclass(frozen=True)
class Request:
    """What a caller wants of a reader.

    Attributes:
        options: The user's flags and limits.
        labels: "required" fails without one clear label column. "expected" does without any, but fails where
            several could be it. "optional" never fails, and "ignored" does not look.
        prefer: How training read its table. It is followed where this one allows.
        whole: Whether all rows will be held in memory anyway, so that any of them may show what the columns are.
    """

    options: ReadOptions
    labels: Literal["required", "expected", "optional", "ignored"]
    prefer: ReadOptions = ReadOptions()
    whole: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """Every column name that the caller knows of."""
        return self.options.columns + self.prefer.columns


Reader = Callable[[Request], RowStream]
Record = tuple[int, tuple[Cell, ...]]


@dataclasses.dataclass(frozen=True)
class Table:
    """A file's cells, before any column has a role.

    Attributes:
        name: What messages call it.
        format: How it is stored, in words.
        columns: Distinct names, one for each cell of a record.
        records: Each record's number, as a person would find it, and its cells.
        unit: What those numbers count: "row", "line" or "item".
        sheet: The workbook's sheet that was read.
        encoding: The text file's encoding.
        faults: Why a column, by its index, cannot be used.
        questions: What a second row of the header asks, by the column's index, as Qualtrics does under "Q1".
    """

    name: str
    format: str
    columns: tuple[str, ...]
    records: Iterator[Record]
    unit: str = "row"
    sheet: str | None = None
    encoding: str | None = None
    faults: dict[int, str] = dataclasses.field(default_factory=dict)
    questions: dict[int, str] = dataclasses.field(default_factory=dict)
