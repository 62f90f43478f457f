"""The readers' entry points: a corpus for training, and a stream of rows for everything else."""

import dataclasses
import logging
from typing import Literal

from ml_collections import ConfigDict

from hintjax.data.folders import read_in_turn
from hintjax.data.labels import check_class_limit, class_counts, warn_of_odd_classes, why_unlearnable
from hintjax.data.limits import with_limits
from hintjax.data.loading import describe_classes, describe_columns, load_source, overlap, remembered, usable_rows
from hintjax.data.records import Corpus, ReadOptions, Request, Row, RowStream
from hintjax.data.sources import open_source
from hintjax.data.splits import hold_out, stratified_sample, text_key
from hintjax.data.wording import Tally, counted, listed, quoted
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

_DEFAULTS = ReadOptions()


def read_corpus(
    source: str,
    options: ReadOptions = _DEFAULTS,
    *,
    seed: int = 0,
    max_documents: int | None = None,
    max_test_documents: int | None = None,
) -> Corpus:
    """Reads a source for training.

    A source's own splits are kept, and a tenth of train becomes dev where it has none. A source without splits is
    cut 80/10/10. Cuts are seeded and stratified, and keep copies of a text together.

    Args:
        source: A file, a folder, `demo`, or one of `tfds:NAME`, `yelp:DIR`, `guardian:PATH` and `eraser:PATH`.
        options: Columns, encoding and limits.
        seed: Decides samples and cuts.
        max_documents: The size of a stratified sample of the training rows, or of all rows, taken before any cut.
        max_test_documents: The same for a source's own test split.
    """
    splits = load_source(source, Request(options, "required"))
    rows: dict[str, list[Row]] = {}
    for name, split in splits.items():
        stream = split.stream
        _log.info("Read %s (%s): %s.", stream.name, stream.format, describe_columns(stream))
        if stream.chosen.label_column and split.rows:
            _log.info("  %s: %s", counted(len(split.rows), "row"), describe_classes(split.rows))
            rows[name] = split.rows
        elif name in ("dev", "test"):
            _log.warning("%s has no labels, so it is not used as the %s split.", stream.name, name)
    first = splits.get("all") or splits.get("train")
    if first is None:
        raise InputError(f"{source} has a {' and a '.join(splits)} split but no train split. Add one.")
    train, chosen = first.rows, first.stream.chosen
    classes = _classes(train, first.stream.name, chosen.label_column, options.max_classes)
    for name in ("dev", "test"):
        _check_known(rows.get(name, []), classes, name)
    if max_documents is not None and max_documents < len(classes):
        raise InputError(f"data.max_documents is {max_documents}, fewer than the {len(classes)} classes. Raise it.")
    train = _sample(train, max_documents, seed, "data.max_documents")
    test = _sample(rows.get("test", []), max_test_documents, seed, "data.max_test_documents")
    dev = rows.get("dev", [])

    keys = [text_key(row.text) for row in train]
    _warn_of_conflicts(train, keys)
    overlap(set(keys), dev, "dev")
    overlap(set(keys), test, "test")
    if "all" in splits:
        train, dev, test = hold_out(train, keys, 2, seed)
    elif not dev:
        train, dev = hold_out(train, keys, 1, seed)
    _log.info("Split into %s train, %s dev and %s test rows.", *(f"{len(part):,}" for part in (train, dev, test)))
    return Corpus(train, dev, test, classes, remembered(chosen))


def corpus_of(config: ConfigDict, options: ReadOptions = _DEFAULTS) -> Corpus:
    """A run's own corpus: its source, under its limits, sampled and cut with its seed."""
    sizes = {"max_documents": config.data.max_documents, "max_test_documents": config.data.max_test_documents}
    return read_corpus(config.data.source, with_limits(options, config), seed=config.seed, **sizes)


def split_rows(rows: list[Row], *, seed: int) -> Corpus:
    """Checks rows that are already in memory, and cuts a tenth for dev. Labels are taken exactly as given."""
    rows = list(usable_rows(iter(rows), {}))
    classes = _classes(rows, "Cannot train", None, _DEFAULTS.max_classes)
    keys = [text_key(row.text) for row in rows]
    _warn_of_conflicts(rows, keys)
    train, dev = hold_out(rows, keys, 1, seed)
    return Corpus(train, dev, [], classes)


def stream_rows(
    source: str,
    options: ReadOptions = _DEFAULTS,
    *,
    labels: Literal["required", "optional", "ignored"],
    prefer: ReadOptions | None = None,
) -> RowStream:
    """Reads a source's test split, or all its rows where it has none, a row at a time.

    Args:
        source: As for `read_corpus`.
        options: Columns, encoding and limits.
        labels: "required" sets aside, with a warning, rows that lack a text or a label. The others yield every row:
            "optional" with labels where their column is clear, and "ignored" without. See also `match_label`.
        prefer: Column names, such as `Corpus.chosen`, to use where the source has them and no option names another.
    """
    readers = open_source(source, options)
    request = Request(options, labels, prefer or _DEFAULTS)
    stream = readers["test"](request) if "test" in readers else read_in_turn(list(readers.values()), request)
    _log.info("Reading %s (%s): %s.", stream.name, stream.format, describe_columns(stream))
    return dataclasses.replace(stream, rows=usable_rows(stream.rows, {})) if labels == "required" else stream


def _classes(rows: list[Row], name: str, column: str | None, max_classes: int) -> tuple[str, ...]:
    if problem := why_unlearnable(rows, column):
        raise InputError(f"{name}: {problem}")
    check_class_limit(rows, max_classes)
    warn_of_odd_classes(rows)
    return tuple(class_counts(rows))


def _check_known(rows: list[Row], classes: tuple[str, ...], name: str) -> None:
    known = set(classes)
    if unknown := [row for row in rows if row.label not in known]:
        raise InputError(
            f"{unknown[0].place}: the label {quoted(str(unknown[0].label))} is not among train's classes "
            f"({listed(classes)}). Correct or remove the {counted(len(unknown), f'{name} row')} with such labels, "
            "or add examples to train."
        )


def _sample(rows: list[Row], size: int | None, seed: int, key: str) -> list[Row]:
    if size is None or size >= len(rows):
        return rows
    if size < 0:
        raise InputError(f"{key} is {size}. It cannot be negative.")
    _log.info("Using a stratified sample of %s of %s (%s).", f"{size:,}", counted(len(rows), "row"), key)
    return stratified_sample(rows, size, seed)


def _warn_of_conflicts(rows: list[Row], keys: list[int]) -> None:
    first_label: dict[int, str | None] = {}
    conflicts = Tally()
    for row, key in zip(rows, keys, strict=True):
        if first_label.setdefault(key, row.label) != row.label:
            conflicts.add(row.place)
    if conflicts.count:
        message = "Kept %s whose text stands earlier with another label: %s."
        _log.warning(message, counted(conflicts.count, "row"), conflicts.where())
