"""Reads a row's label from its cells, as a class, a rating or some tags, and finds which spellings are one."""

import ast
import collections
import contextlib
import dataclasses
import functools
import json
import logging
import re
from collections.abc import Iterable, Sequence

from hintjax.data.cells import as_text, is_blank, label_key
from hintjax.data.columns.ratings import RatingStyle
from hintjax.data.records import Cell, Label, ReadOptions, Row
from hintjax.data.wording import Tally, abridged, counted, listed, quoted
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

_TICKED = {"1", "true", "yes", "y", "x", "✓"}
_UNTICKED = {"0", "false", "no", "n", ""}


def is_tick_box(cells: Sequence[Cell]) -> bool:
    """Whether a column says yes or no, as 0 and 1 do."""
    keys = {label_key(as_text(cell)) for cell in cells}
    return keys <= _TICKED | _UNTICKED and bool(keys & _TICKED)


class LabelReader:
    """Turns a row's label cells into a label of `options.target`. Those of the first rows, `head`, show the scale."""

    def __init__(self, options: ReadOptions, head: Sequence[Sequence[Cell]] = ()) -> None:
        self._options = options
        self._unread, self._examples = Tally(), list[str]()
        is_rated = options.target == "rating" and options.label_column and head
        style = RatingStyle.of(as_text(cells[0]) for cells in head) if is_rated else RatingStyle()
        self._read_rating = functools.lru_cache(1024)(style.read)

    def __call__(self, cells: Sequence[Cell], place: str) -> Label:
        if all(map(is_blank, cells)):
            return None
        if self._options.tag_columns:
            return self._ticked(cells, place)
        [cell] = cells
        if self._options.target == "tags":
            return _tags(cell, self._options.label_separator)
        if self._options.target == "rating":
            return self._rating(cell, place)
        if isinstance(cell, list) and len(cell) > 1:
            raise InputError(
                f"{place} has several labels: {listed(map(as_text, cell))}. Give each document one, or --target=tags."
            )
        return as_text(cell).strip() or None

    def _rating(self, cell: Cell, place: str) -> float | None:
        rating = float(cell) if isinstance(cell, float) else self._read_rating(as_text(cell))
        if rating is None:
            self._unread.add(place)
            if len(self._examples) < 10:
                self._examples.append(as_text(cell).strip())
        return rating

    def _ticked(self, cells: Sequence[Cell], place: str) -> tuple[str, ...]:
        tags = []
        for name, cell in zip(self._options.tag_columns, cells, strict=True):
            key = label_key(as_text(cell))
            if key in _TICKED or key == label_key(name):
                tags.append(name)
            elif key not in _UNTICKED:
                raise InputError(f"{place}: the tag column {quoted(name)} holds {quoted(as_text(cell))}. Write 1 or 0.")
        return tuple(sorted(tags))

    def announce(self) -> None:
        """Warns of the cells that held no clear rating."""
        if self._unread.count:
            _log.warning(
                "%s no clear rating on the column's scale, and so no label (%s): %s.",
                counted(self._unread.count, "row") + (" has" if self._unread.count == 1 else " have"),
                listed(dict.fromkeys(self._examples)),
                self._unread.where(),
            )


def _tags(cell: Cell, separator: str | None) -> tuple[str, ...]:
    if isinstance(cell, str) and cell.strip().startswith("[") and cell.strip().endswith("]"):
        cell = _written_list(cell.strip())
    if not isinstance(cell, list):
        cell = re.split(re.escape(separator) if separator else r"[;\n]", as_text(cell))
    tags = {as_text(item).strip() for item in cell} - {""}
    return () if set(map(label_key, tags)) == {"none"} else tuple(sorted(tags))


def _written_list(cell: str) -> Cell:
    """A list as JSON writes it, as Python does, or without any quote marks."""
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return list(parse(cell.replace("' '", "', '")))  # NumPy writes no commas
    return list(re.split("[,;]", cell[1:-1]))


def _match_label(label: str, classes: Sequence[str]) -> str | None:
    """The class that `label` means, or None if it means none, or could mean several."""
    if label in classes:
        return label
    key = label_key(label)
    matches = [name for name in classes if label_key(name) == key]
    return matches[0] if len(matches) == 1 else None


def match_labels(label: Label, names: Sequence[str]) -> Label:
    """A label as a model with these classes or tags spells it, or None if it has one that the model lacks."""
    if isinstance(label, str):
        return _match_label(label, names)
    if isinstance(label, tuple):
        found = {_match_label(tag, names) for tag in label}
        return None if None in found else tuple(sorted(filter(None, found)))
    return label


def names_in(label: Label) -> tuple[str, ...]:
    """A row's class or tags. A rating has none."""
    return (label,) if isinstance(label, str) else label if isinstance(label, tuple) else ()


def name_counts(rows: Iterable[Row]) -> collections.Counter[str]:
    """How many rows have each class or tag, in order of appearance."""
    return collections.Counter(name for row in rows for name in names_in(row.label))


def merge_spellings(splits: Sequence[list[Row]]) -> None:
    """Gives each class or tag, in place, its commonest spelling (the first, on a tie) in the first split with it."""
    spellings: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for rows in splits:
        for name, _ in name_counts(rows).most_common():
            spellings[label_key(name)][name] = None
    groups = [list(group) for group in spellings.values() if len(group) > 1]
    if not groups:
        return
    merged = [f"{listed(others)} as {quoted(usual)}" for usual, *others in groups]
    _log.warning("Labels that differ only in spelling are one: read %s.", abridged(merged, 10, "; "))
    usual = {other: group[0] for group in groups for other in group[1:]}
    for rows in splits:
        for index, row in enumerate(rows):
            if not usual.keys().isdisjoint(names_in(row.label)):
                names = sorted({usual.get(name, name) for name in names_in(row.label)})
                rows[index] = dataclasses.replace(row, label=names[0] if isinstance(row.label, str) else tuple(names))


def class_counts(rows: Sequence[Row]) -> dict[str, int]:
    """The rows of each class or tag, in alphabetical order, or by value where all are numbers."""
    counts = name_counts(rows)
    names = sorted(counts)
    if all(RatingStyle().read(name) is not None for name in names):
        names.sort(key=lambda name: RatingStyle().read(name) or 0)
    return {name: counts[name] for name in names}
