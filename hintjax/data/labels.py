"""Labels: which spellings are one class, and which sets of classes cannot be learned."""

import collections
import logging
import re
import unicodedata
from collections.abc import Sequence

from hintjax.data.records import Row
from hintjax.data.wording import listed, quoted
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

_MISSING = {"na", "n/a", "#n/a", "nan", "null", "\\n", "?", "-"}
_FEW = 3


def label_key(label: str) -> str:
    """What is left of a label without its case, its spacing, a closing full stop or the ".0" of a whole number."""
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    if whole := re.fullmatch(r"([-+]?\d+)(?:\.0+|,00?)", key):
        return whole[1]
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def match_label(label: str, classes: Sequence[str]) -> str | None:
    """The class that `label` means, or None if it means none, or could mean several."""
    if label in classes:
        return label
    key = label_key(label)
    matches = [name for name in classes if label_key(name) == key]
    return matches[0] if len(matches) == 1 else None


def common_spellings(splits: Sequence[Sequence[Row]]) -> dict[str, str]:
    """Maps each label to its commonest spelling (the first, on a tie) in the first split that has it."""
    spellings: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for rows in splits:
        for label, _ in collections.Counter(row.label for row in rows if row.label is not None).most_common():
            spellings[label_key(label)][label] = None
    groups = [list(group) for group in spellings.values()]
    if merged := [f"{listed(group[1:])} as {quoted(group[0])}" for group in groups if len(group) > 1]:
        more = f"; and {len(merged) - 10:,} more" if len(merged) > 10 else ""
        _log.warning("Labels that differ only in spelling are one class: read %s%s.", "; ".join(merged[:10]), more)
    return {label: group[0] for group in groups for label in group}


def class_counts(rows: Sequence[Row]) -> dict[str, int]:
    return dict(sorted(collections.Counter(row.label for row in rows if row.label is not None).items()))


def why_unlearnable(rows: Sequence[Row], column: str | None) -> str | None:
    """What is wrong with labels that are all alike or all different."""
    counts = class_counts(rows)
    where = f"the column {quoted(column)}" if column else "the labels"
    advice = " Choose another with --label_column." if column else ""
    if not counts:
        return "no row has both a text and a label."
    if len(counts) == 1:
        return f"there is only one class, {listed(counts)}, in {where}. Training needs examples of two or more."
    if len(rows) >= 5 and len(counts) > 0.8 * len(rows):
        return (
            f"there are {len(counts):,} different values in {len(rows):,} rows of {where} ({listed(counts, 3)}): "
            f"they look like ids or measurements, not classes.{advice}"
        )
    return None


def check_class_limit(rows: Sequence[Row], max_classes: int) -> None:
    seen = set()
    for row in rows:
        seen.add(row.label)
        if len(seen) > max_classes:
            raise InputError(
                f"{row.place}: the label {quoted(str(row.label))} makes more than {max_classes:,} classes. "
                "Check --label_column, or raise --config.data.max_classes."
            )


def warn_of_odd_classes(rows: Sequence[Row]) -> None:
    counts = class_counts(rows)
    if missing := [label for label in counts if label_key(label) in _MISSING]:
        _log.warning("%s counts as a class. If it means that there is no label, empty those cells.", listed(missing))
    if rare := {label for label, count in counts.items() if count < _FEW}:
        places = {row.label: row.place for row in reversed(rows) if row.label in rare}
        shown = "; ".join(f"{quoted(label)} ({places[label]})" for label in sorted(rare)[:5])
        more = f"; and {len(rare) - 5:,} more" if len(rare) > 5 else ""
        _log.warning("Classes with under %d rows can hardly be learned, and may be typos: %s%s.", _FEW, shown, more)
