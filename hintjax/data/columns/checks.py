"""Refuses labels that cannot be learned, and warns of those that may not be meant."""

import collections
import logging
import re
from collections.abc import Sequence

from hintjax.data.cells import label_key
from hintjax.data.columns.labels import name_counts, names_in
from hintjax.data.columns.ratings import RatingStyle
from hintjax.data.records import Label, ReadOptions, Row
from hintjax.data.wording import abridged, listed, quoted, say
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

_MISSING = {"na", "n/a", "#n/a", "nan", "null", "\\n", "?", "-"}
_FEW = 3
_ENOUGH = 2_000  # names, to tell what kind they are


def why_unlearnable(rows: Sequence[Row], options: ReadOptions) -> str | None:
    """What is wrong where the labels are missing, all alike or all different, and otherwise None."""
    columns = options.label_columns
    where = f"the column {listed(columns)}" if columns else "the labels"
    if not rows:
        return f"no row has both a text and a {'rating' if options.is_rated else 'label'} in {where}."
    if options.target == "nps" and not _could_be_nps({row.label for row in rows}):
        found = sorted({row.label for row in rows if isinstance(row.label, float)})
        return (
            f"NPS needs whole numbers from 0 to 10, and {where} runs from {found[0]:g} to {found[-1]:g} in "
            f"{len(found)} steps. Correct it, or give --target=rating."
        )
    if options.target != "class" and len({row.label for row in rows}) == 1:
        return f"every row has the same {options.target} in {where}. Training needs rows that differ."
    counts = name_counts(rows)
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


def _could_be_nps(labels: set[Label]) -> bool:
    return labels <= set(range(11)) and not labels <= set(range(8))


def check_classes(rows: Sequence[Row], options: ReadOptions) -> None:
    """Refuses too many classes or tags, and warns of those that may not be meant."""
    counts = name_counts(rows)
    numbers: set[Label] = {RatingStyle().read(name) for name in list(counts)[:12]} or {row.label for row in rows}
    if options.target != "nps" and _could_be_nps(numbers) and {0, 10} <= numbers:
        say("The scores run from 0 to 10. If they say how likely people are to recommend you, give --target=nps.")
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
