"""Loads every split of a source into memory, and says what it found."""

import dataclasses
import logging
from collections.abc import Iterator

from hintjax.data.labels import class_counts, common_spellings
from hintjax.data.names import is_positional
from hintjax.data.records import ReadOptions, Request, Row, RowStream
from hintjax.data.sources import open_source
from hintjax.data.splits import text_key
from hintjax.data.wording import Tally, counted, listed, quoted

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Split:
    """A used-up stream, the rows that were kept of it, without their cells, and those set aside, by reason."""

    stream: RowStream
    rows: list[Row]
    set_aside: dict[str, Tally]


def load_source(source: str, request: Request) -> dict[str, Split]:
    """The splits by name, "all" for a source without any, with each class under one spelling.

    A split without labels, such as a competition's test file, keeps all its rows.
    """
    splits: dict[str, Split] = {}
    for name, reader in open_source(source, request.options).items():
        stream = reader(request)
        set_aside: dict[str, Tally] = {}
        kept = usable_rows(stream.rows, set_aside) if stream.chosen.label_column else stream.rows
        rows = [Row(row.id, row.text, row.label, row.place, (), row.rationales) for row in kept]
        if not splits:
            request = _like_the_first(request.options, remembered(stream.chosen))
        splits[name] = Split(stream, rows, set_aside)
    spelling = common_spellings([split.rows for split in splits.values()])
    for split in splits.values():
        for index, row in enumerate(split.rows):
            if row.label is not None and spelling[row.label] != row.label:
                split.rows[index] = dataclasses.replace(row, label=spelling[row.label])
    return splits


def _like_the_first(options: ReadOptions, names: ReadOptions) -> Request:
    """Later splits are read by the first one's column names, and may lack its labels."""
    if names.label_column is None:
        return Request(options, "expected", names)
    return Request(dataclasses.replace(options, label_column=None), "optional", names)


def remembered(chosen: ReadOptions) -> ReadOptions:
    """The chosen columns' names. A mere position would mean something else in another file."""
    label, id_column = (
        name if name and not is_positional(name) else None for name in (chosen.label_column, chosen.id_column)
    )
    return ReadOptions(tuple(name for name in chosen.text_columns if not is_positional(name)), label, id_column)


def usable_rows(rows: Iterator[Row], set_aside: dict[str, Tally]) -> Iterator[Row]:
    """The rows that have a text and a label. The others are counted in `set_aside`, and announced at the end."""
    for row in rows:
        reason = "no text" if not row.text or row.text.isspace() else "no label" if row.label is None else None
        if reason:
            set_aside.setdefault(reason, Tally()).add(row.place)
        else:
            yield row
    for reason, tally in set_aside.items():
        _log.warning("Set aside %s with %s: %s.", counted(tally.count, "row"), reason, tally.where())


def describe_columns(stream: RowStream) -> str:
    chosen = stream.chosen
    roles = [f"text from {' + '.join(map(quoted, chosen.text_columns))}"]
    roles += [f"label from {quoted(chosen.label_column)}"] if chosen.label_column else []
    roles += [f"id from {quoted(chosen.id_column)}"] if chosen.id_column else []
    used = (*chosen.text_columns, chosen.label_column, chosen.id_column)
    unused = [name for name in stream.columns if name not in used]
    return ", ".join(roles) + (f"; not used: {listed(unused, 8)}" if unused else "")


def describe_classes(rows: list[Row], shown: int = 20) -> str:
    counts = class_counts(rows)
    more = f" and {len(counts) - shown:,} more classes" if len(counts) > shown else ""
    return ", ".join(f"{quoted(label)} {count:,}" for label, count in list(counts.items())[:shown]) + more


def overlap(train_keys: set[int], rows: list[Row], name: str) -> Tally:
    """Finds and announces the rows of another split whose text is also in train."""
    shared = Tally()
    for row in rows:
        if text_key(row.text) in train_keys:
            shared.add(row.place)
    if shared.count:
        message = "The text of %s is also in train, which flatters the %s scores: %s."
        _log.warning(message, counted(shared.count, f"{name} row"), name, shared.where())
    return shared
