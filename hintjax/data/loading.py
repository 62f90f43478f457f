"""Loads every split of a source into memory, and says what it found."""

import dataclasses
import datetime
import itertools
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence

from hintjax.data.cells import Profile
from hintjax.data.columns.labels import class_counts, merge_spellings
from hintjax.data.columns.names import is_positional
from hintjax.data.people import one_row_each
from hintjax.data.records import Cell, ReadOptions, Request, Row, RowStream
from hintjax.data.sources import open_source
from hintjax.data.splits import text_key
from hintjax.data.wording import Tally, abridged, listed, quoted

_log = logging.getLogger(__name__)

NO_TEXT, NO_LABEL, SILENT = "no text", "no label", "a label and no text"
_LONGEST_GROUP = 80  # a column whose cells are longer, on average, is free text


@dataclasses.dataclass(frozen=True)
class LoadedRows:
    """All the rows of a stream, with the cells of `columns` alone. `lacking` counts those without a text or label."""

    stream: RowStream
    columns: tuple[str, ...]
    rows: list[Row]
    lacking: dict[str, Tally]

    @property
    def labelled(self) -> list[Row]:
        return [row for row in self.rows if row.label is not None]


def load_source(source: str, request: Request) -> dict[str, LoadedRows]:
    """The splits by name, "all" for a source without any, with each class under one spelling.

    A split without labels, such as a competition's test file, keeps all its rows. Any other keeps those with either.
    """
    splits: dict[str, LoadedRows] = {}
    numbers = itertools.count(1)
    for name, reader in open_source(source, request.options).items():
        stream = reader(dataclasses.replace(request, whole=True))
        if not splits:
            request = _like_the_first(request, stream.chosen)
        splits[name] = _load(one_row_each(stream), numbers)
    merge_spellings([split.rows for split in splits.values()])
    return splits


def _like_the_first(request: Request, chosen: ReadOptions) -> Request:
    """The request for later splits, which are read by the first one's column names and may lack its labels."""
    if all(map(is_positional, chosen.label_columns)):
        return Request(request.options, "ignored" if request.labels == "ignored" else "expected", chosen)
    return Request(dataclasses.replace(request.options, label_column=None, tag_columns=()), "optional", chosen)


def _load(stream: RowStream, numbers: Iterator[int]) -> LoadedRows:
    """Reads the stream to its end. Of the cells, it keeps only the columns that could group the rows."""
    head = list(itertools.islice(stream.rows, 200))
    kept = {}
    for at, name in enumerate(stream.columns):
        if name not in stream.chosen.columns:
            profile = Profile.of(row.cells[at] for row in head)
            if profile.mean_length <= _LONGEST_GROUP or profile.distinct <= profile.filled / 10:
                kept[name] = at

    def slimmed(row: Row) -> Row:
        cells = tuple(_stored(row.cells[at]) for at in kept.values())
        return Row(row.id, row.text, row.label, row.place, cells, row.rationales, next(numbers), row.answers)

    lacking: dict[str, Tally] = {}
    rows = map(slimmed, itertools.chain(head, stream.rows))
    usable = usable_rows(rows, lacking, stream.chosen.target) if stream.chosen.label_columns else rows
    return LoadedRows(stream, tuple(kept), list(usable), lacking)


def _stored(cell: Cell) -> Cell:
    if type(cell) is datetime.date:
        return datetime.datetime.combine(cell, datetime.time())
    return sys.intern(cell) if type(cell) is str else cell  # a group's name is kept once, not once a row


def usable_rows(rows: Iterable[Row], lacking: dict[str, Tally], target: str, need_label: bool = False) -> Iterator[Row]:
    """The rows that have a text or a label, or with `need_label` both. What they lack is counted and announced."""
    for row in rows:
        if not row.has_text:
            counts = row.label is not None and not need_label
            lacking.setdefault(SILENT if counts else NO_TEXT, Tally()).add(row.place)
            yield from [row] if counts else []
            continue
        if row.label is None and target != "none":
            lacking.setdefault(NO_LABEL, Tally()).add(row.place)
        if row.label is not None or not need_label:
            yield row
    for reason, tally in lacking.items():
        if reason == SILENT:
            tally.announce("Kept {count} with no text for the scores and the groups: {where}.", level=logging.INFO)
        elif reason == NO_TEXT or need_label:
            tally.announce(f"Set aside {{count}} with {reason}: {{where}}.")
        else:
            tally.announce("Kept {count} with no label for the topics, but not for learning labels: {where}.")
    if NO_LABEL in lacking and target == "tags":
        _log.warning("An empty cell means that a row is not tagged yet. Where no tag applies, write none.")


def describe_columns(stream: RowStream) -> str:
    chosen = stream.chosen
    roles = [f"text from {' + '.join(map(quoted, chosen.text_columns))}"]
    roles += [f"label from {listed(chosen.label_columns)}"] if chosen.label_columns else []
    roles += [f"id from {quoted(chosen.id_column)}"] if chosen.id_column else []
    others = [name for name in stream.columns if name not in chosen.columns]
    return ", ".join(roles) + (f"; others: {listed(others, 8)}" if others else "")


def describe_labels(rows: Sequence[Row], shown: int = 20) -> str:
    if ratings := [row.label for row in rows if isinstance(row.label, float)]:
        return f"from {min(ratings):,g} to {max(ratings):,g}, {sum(ratings) / len(ratings):,.2f} on average"
    counts = [f"{quoted(name)} {count:,}" for name, count in class_counts(rows).items()]
    untagged = sum(row.label == () for row in rows)
    return abridged(counts, shown) + (f"; no tag {untagged:,}" if untagged else "")


def overlap(train_keys: set[int], rows: list[Row], name: str) -> Tally:
    """Finds and announces the rows of another split whose text is also in train."""
    shared = Tally()
    for row in rows:
        if text_key(row.text) in train_keys:
            shared.add(row.place)
    message = f"The text of {{count}} is also in train, which flatters the {name} scores: {{where}}."
    shared.announce(message, f"{name} row")
    return shared
