"""How a source is read, for a person to check before training."""

import dataclasses
import logging
from typing import Any

from hintjax.data.columns.checks import check_classes, why_unlearnable
from hintjax.data.columns.labels import class_counts
from hintjax.data.loading import SILENT, LoadedRows, load_source, overlap
from hintjax.data.records import ReadOptions, Request, Row
from hintjax.data.splits import text_key
from hintjax.errors import InputError

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Inspection:
    """The splits by name ("all" for a source without any), and how many rows of each have their text in train."""

    splits: dict[str, LoadedRows]
    also_in_train: dict[str, int]

    def rows(self, name: str) -> list[Row]:
        """A split's labelled rows, or all its rows where it has no column of labels."""
        split = self.splits[name]
        return split.labelled if split.stream.chosen.label_columns else split.rows

    def summary(self) -> dict[str, Any]:
        """What `inspect --json` prints."""
        rows = [row for name in self.splits for row in self.rows(name)]
        splits = {name: self._split_summary(name) for name in self.splits}
        return {"rows": len(rows), "classes": class_counts(rows), "splits": splits}

    def _split_summary(self, name: str) -> dict[str, Any]:
        stream, lacking, rows = self.splits[name].stream, self.splits[name].lacking, self.rows(name)
        return {
            "name": stream.name,
            "format": stream.format,
            "columns": stream.columns,
            "text_columns": stream.chosen.text_columns,
            "label_column": stream.chosen.label_column,
            "tag_columns": stream.chosen.tag_columns,
            "id_column": stream.chosen.id_column,
            "rows": len(rows),
            "classes": class_counts(rows),
            "set_aside": {
                why: {"rows": tally.count, "first": tally.places} for why, tally in lacking.items() if why != SILENT
            },
            "silent": sum(not row.has_text for row in rows),
            "also_in_train": self.also_in_train.get(name, 0),
        }


def inspect_source(source: str, options: ReadOptions) -> Inspection:
    """Reads a source as training does, but only warns where the labels are missing or unfit to train on."""
    splits = load_source(source, Request(options, "ignored" if options.target == "none" else "expected"))
    if not any(row.has_text for name in splits for row in Inspection(splits, {}).rows(name)):
        raise InputError(f"{source}: no row has both a text and a label. Check --text_column and --label_column.")
    first = splits.get("all") or splits.get("train")
    if first is None or options.target == "none":
        return Inspection(splits, {})
    chosen = first.stream.chosen
    if not chosen.label_columns:
        _log.warning("Found no labels. If there are some, give --label_column; if not, train with --target=none.")
    elif problem := why_unlearnable([row for row in first.labelled if row.has_text], chosen):
        _log.warning("Cannot train on %s: %s", first.stream.name, problem)
    else:
        check_classes(first.labelled, chosen)
    others = {name: split for name, split in splits.items() if split is not first}
    keys = {text_key(row.text) for row in first.labelled if row.has_text} if others else set()
    return Inspection(splits, {name: overlap(keys, split.rows, name).count for name, split in others.items()})
