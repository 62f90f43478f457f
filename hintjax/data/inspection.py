"""How a source is read, for a person to check before training."""

import dataclasses
import logging
from typing import Any

from hintjax.data.labels import check_class_limit, class_counts, warn_of_odd_classes, why_unlearnable
from hintjax.data.loading import Split, load_source, overlap
from hintjax.data.records import ReadOptions, Request
from hintjax.data.splits import text_key
from hintjax.errors import InputError

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Inspection:
    """The splits by name ("all" for a source without any), and how many rows of each have their text in train."""

    splits: dict[str, Split]
    also_in_train: dict[str, int]

    def summary(self) -> dict[str, Any]:
        """Everything but the rows, as JSON values."""
        rows = [row for split in self.splits.values() for row in split.rows]
        splits = {name: self._split_summary(name) for name in self.splits}
        return {"rows": len(rows), "classes": class_counts(rows), "splits": splits}

    def _split_summary(self, name: str) -> dict[str, Any]:
        split = self.splits[name]
        return {
            "name": split.stream.name,
            "format": split.stream.format,
            "columns": split.stream.columns,
            "text_columns": split.stream.chosen.text_columns,
            "label_column": split.stream.chosen.label_column,
            "id_column": split.stream.chosen.id_column,
            "rows": len(split.rows),
            "classes": class_counts(split.rows),
            "set_aside": {why: {"rows": tally.count, "first": tally.places} for why, tally in split.set_aside.items()},
            "also_in_train": self.also_in_train.get(name, 0),
        }


def inspect_source(source: str, options: ReadOptions) -> Inspection:
    """Reads a source as training does, but only warns where the labels are missing or unfit to train on."""
    splits = load_source(source, Request(options, "expected"))
    if not any(split.rows for split in splits.values()):
        raise InputError(f"{source}: no row has both a text and a label. Check --text_column and --label_column.")
    first = splits.get("all") or splits.get("train")
    if first is None:
        return Inspection(splits, {})
    column = first.stream.chosen.label_column
    if column is None:
        _log.warning("Found no labels, which train and eval need. If there are some, give --label_column.")
    elif problem := why_unlearnable(first.rows, column):
        _log.warning("Cannot train on %s: %s", first.stream.name, problem)
    else:
        check_class_limit(first.rows, options.max_classes)
        warn_of_odd_classes(first.rows)
    others = {name: split for name, split in splits.items() if split is not first}
    keys = {text_key(row.text) for row in first.rows} if others else set()
    return Inspection(splits, {name: overlap(keys, split.rows, name).count for name, split in others.items()})
