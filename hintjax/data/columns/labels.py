"""Labels: which spellings are one class or tag, and which sets of labels cannot be learned."""

import collections
import dataclasses
import logging
import re
from collections.abc import Iterable, Sequence

from hintjax.data.cells import label_key
from hintjax.data.columns.ratings import RatingStyle
from hintjax.data.records import Label, ReadOptions, Row
from hintjax.data.wording import abridged, listed, quoted
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

_MISSING = {"na", "n/a", "#n/a", "nan", "null", "\\n", "?", "-"}
_FEW = 3
_ENOUGH = 2_000  # names, to tell what kind they are


def match_label(label: str, classes: Sequence[str]) -> str | None:
    """The class that `label` means, or None if it means none, or could mean several."""
    if label in classes:
        return label
    key = label_key(label)
    matches = [name for name in classes if label_key(name) == key]
    return matches[0] if len(matches) == 1 else None


def match_labels(label: Label, names: Sequence[str]) -> Label:
    """A label as a model with these classes or tags spells it, or None if it has one that the model lacks."""
    if isinstance(label, str):
        return match_label(label, names)
    if isinstance(label, tuple):
        found = {match_label(tag, names) for tag in label}
        return None if None in found else tuple(sorted(filter(None, found)))
    return label


def names_in(label: Label) -> tuple[str, ...]:
    """A row's class or tags. A rating has none."""
    return (label,) if isinstance(label, str) else label if isinstance(label, tuple) else ()


def _counts(rows: Iterable[Row]) -> collections.Counter[str]:
    return collections.Counter(name for row in rows for name in names_in(row.label))


def merge_spellings(splits: Sequence[list[Row]]) -> None:
    """Gives each class or tag, in place, its commonest spelling (the first, on a tie) in the first split with it."""
    spellings: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for rows in splits:
        for name, _ in _counts(rows).most_common():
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
    counts = _counts(rows)
    names = sorted(counts)
    if all(RatingStyle().read(name) is not None for name in names):
        names.sort(key=lambda name: RatingStyle().read(name) or 0)
    return {name: counts[name] for name in names}


def why_unlearnable(rows: Sequence[Row], options: ReadOptions) -> str | None:
    """What is wrong with labels that are missing, all alike or all different."""
    columns = options.label_columns
    where = f"the column {listed(columns)}" if columns else "the labels"
    if not rows:
        return f"no row has both a text and a {'rating' if options.target == 'rating' else 'label'} in {where}."
    if options.target != "class" and len({row.label for row in rows}) == 1:
        return f"every row has the same {options.target} in {where}. Training needs rows that differ."
    counts = _counts(rows)
    if options.target == "class" and len(counts) == 1:
        return f"there is only one class, {listed(counts)}, in {where}. Training needs examples of two or more."
    if len(rows) >= 5 and len(counts) > 0.8 * max(len(rows), counts.total()):
        advice = (
            _rating_advice(counts, options) or _tags_advice(counts, options) or "Choose another with --label_column."
        )
        return (
            f"there are {len(counts):,} different values in {len(rows):,} rows of {where} ({listed(counts, 3)}): "
            f"they look like ids or measurements, not classes. {advice}"
        ).strip()
    return None


def check_classes(rows: Sequence[Row], options: ReadOptions) -> None:
    """Refuses too many classes or tags, and warns of those that may not be meant."""
    counts = _counts(rows)
    tags = _tags_advice(counts, options)
    advice = _rating_advice(counts, options) or tags
    places = {name: row.place for row in reversed(rows) for name in names_in(row.label)}
    if len(counts) > options.max_classes:
        name = list(counts)[options.max_classes]
        raise InputError(
            f"{places[name]}: the label {quoted(name)} makes more than {options.max_classes:,} classes. "
            f"Check --label_column, or raise --config.data.max_classes. {advice or ''}".strip()
        )
    kind, kinds = ("tag", "Tags") if options.target == "tags" else ("class", "Classes")
    if missing := [name for name in counts if label_key(name) in _MISSING]:
        _log.warning("%s counts as a %s. If it means that there is no label, empty those cells.", listed(missing), kind)
    if advice:
        _log.warning("%s", advice)
    rare = [f"{quoted(name)} ({places[name]})" for name in sorted(counts) if counts[name] < _FEW]
    if rare and not tags:
        message = "%s with under %d rows can hardly be learned, and may be typos: %s."
        _log.warning(message, kinds, _FEW, abridged(rare, 5, "; "))


def _rating_advice(counts: collections.Counter[str], options: ReadOptions) -> str | None:
    names = list(counts)[:_ENOUGH]
    ratings = {name: counts[name] for name in names if RatingStyle().read(name) is not None}
    are_codes = ratings.keys() in ({"0", "1", "2"}, {"-1", "0", "1"})
    are_most = sum(ratings.values()) > 0.8 * sum(counts[name] for name in names)
    if options.target != "class" or len(ratings) < 3 or are_codes or not are_most:
        return None
    return f"Labels such as {listed(list(ratings)[:3])} look like ratings or amounts. If so, give --target=rating."


def _tags_advice(counts: collections.Counter[str], options: ReadOptions) -> str | None:
    """The flags that fit, where a class or a tag looks like several tags."""
    names = list(counts)[:_ENOUGH]
    if options.target == "class" and (lists := [name for name in names if re.fullmatch(r"\[\s*['\"].*\]", name)]):
        return f"Labels such as {quoted(lists[0])} look like lists of tags. If so, give --target=tags."
    for mark in ";,|/+":
        parts = collections.Counter(label_key(part) for name in names for part in set(name.split(mark)))
        # In a path such as billing/refund only the first part comes again. Tags all do.
        joined = [name for name in names if mark in name and all(parts[label_key(p)] > 1 for p in name.split(mark))]
        if len(joined) > sum(mark in name for name in names) / 2:
            flags = ["--target=tags"] * (options.target == "class") + [f'--label_separator="{mark}"'] * (mark != ";")
            flags = flags or [f'--label_separator="{mark}"']
            return f"Labels such as {quoted(joined[0])} look like several tags. If so, give {' '.join(flags)}."
    return None
