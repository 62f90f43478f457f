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
from hintjax.data.columns import scales
from hintjax.data.columns.ratings import RatingStyle
from hintjax.data.records import Cell, Label, ReadOptions, Row
from hintjax.data.wording import Tally, abridged, counted, listed, quoted, say
from hintjax.errors import InputError

_TICKED = {"1", "true", "yes", "y", "x", "✓"}
_UNTICKED = {"0", "false", "no", "n", ""}


def is_tick_box(cells: Sequence[Cell]) -> bool:
    """Whether a column says yes or no, as 0 and 1 do."""
    keys = {label_key(as_text(cell)) for cell in cells}
    return keys <= _TICKED | _UNTICKED and bool(keys & _TICKED)


def with_scale(table: str, options: ReadOptions, trained: ReadOptions, cells: Sequence[Cell]) -> ReadOptions:
    """The options with the scale of the ratings: that of training, or else the one that these first cells show."""
    if options.as_written or not (options.is_rated and options.label_column):
        return options
    known = trained if trained.label_column and not trained.as_written else options
    texts = [text for cell in cells if (text := as_text(cell).strip())]
    style = RatingStyle.of(texts)
    read = {text: style.read(text) for text in set(texts)}
    off = {text for text in read if scales.is_off_the_scale(text)}
    numbers = [number for text in texts if text not in off and (number := read[text]) is not None]
    codes = set(known.missing_codes) or scales.missing_codes(numbers)
    codes |= {number for text in off if (number := read[text]) is not None and number not in numbers}
    words = [text for text in texts if read[text] is None and text not in off]
    ranks = known.scale_ranks or scales.ranks_by_point(words, set(numbers) - codes)
    points = {word: ranks.index(rank) for word in words if (rank := scales.rank_of(word)) is not None and rank in ranks}
    strange = collections.Counter(word for word in words if word not in points)
    if points and max(strange.values(), default=0) > max(2, len(texts) / 20):  # a mean without them would be wrong
        raise InputError(
            f"{table}: {listed(strange, 3)} has no known place on the scale of {listed(points)}. "
            "Write the answers as numbers, or give --target=class and --order=WORST,...,BEST."
        )
    if points:
        pairs = [f"{quoted(word)} as {points[word]}" for word in sorted(points, key=points.__getitem__)]
        say(f"{quoted(options.label_column)} is a scale in words. Read {abridged(pairs, 11)}.")
    rated = {text: number for text, number in read.items() if number is not None and number not in codes}
    if options.target == "rating" and scales.is_best_first(rated):
        worst, best = max(rated.values()), min(rated.values())
        say(f"In {quoted(options.label_column)}, the words show that {best:g} is best and {worst:g} is worst.")
        options = dataclasses.replace(options, order=f"{worst:g},{best:g}")
    out_of = known.out_of or style.scale or None
    return dataclasses.replace(options, out_of=out_of, scale_ranks=ranks, missing_codes=tuple(sorted(codes)))


class LabelReader:
    """Turns a row's label cells into a label of `options.target`. The first rows, `head`, show the decimal mark."""

    def __init__(self, options: ReadOptions, head: Sequence[Sequence[Cell]] = ()) -> None:
        self._options = options
        self._unread: dict[str, tuple[Tally, list[str]]] = collections.defaultdict(lambda: (Tally(), []))
        is_rated = options.is_rated and options.label_column and head
        style = RatingStyle.of(as_text(cells[0]) for cells in head) if is_rated else RatingStyle()
        self._style = dataclasses.replace(style, scale=options.out_of or style.scale)
        self._read_rating = functools.lru_cache(1024)(self._on_the_scale)

    def __call__(self, cells: Sequence[Cell], place: str) -> Label:
        if all(map(is_blank, cells)):
            return None
        if self._options.tag_columns:
            return self._ticked(cells, place)
        [cell] = cells
        if self._options.target == "tags":
            return _tags(cell, self._options.label_separator)
        if self._options.is_rated:
            return self._rating(cell, place)
        if isinstance(cell, list) and len(cell) > 1:
            raise InputError(
                f"{place} has several labels: {listed(map(as_text, cell))}. Give each document one, or --target=tags."
            )
        return as_text(cell).strip() or None

    def _rating(self, cell: Cell, place: str) -> float | None:
        rating = self._read_rating(cell if isinstance(cell, float) else as_text(cell).strip())
        if isinstance(rating, float):
            return rating
        tally, examples = self._unread[rating]
        tally.add(place)
        if len(examples) < 10:
            examples.append(as_text(cell).strip())
        return None

    def _on_the_scale(self, cell: str | float) -> float | str:
        """The rating, or what the cell has in its place."""
        text, options = as_text(cell), self._options
        rating = cell if isinstance(cell, float) else self._style.read(text)
        if rating is None and (rank := scales.rank_of(text)) is not None and rank in options.scale_ranks:
            return float(options.scale_ranks.index(rank))
        if rating in options.missing_codes or (scales.is_off_the_scale(text) and not options.as_written):
            return "a code or words for a missing answer"
        return "no clear rating on the column's scale" if rating is None else rating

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
        for why, (tally, examples) in self._unread.items():
            rows = counted(tally.count, "row") + (" has" if tally.count == 1 else " have")
            say(f"{rows} {why}, and so no label ({listed(dict.fromkeys(examples))}): {tally.where()}.", logging.WARNING)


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
    say(f"Labels that differ only in spelling are one: read {abridged(merged, 10, '; ')}.", logging.WARNING)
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
