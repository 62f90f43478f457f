"""The readers' entry points: a corpus for training, and a stream of rows for everything else."""

import dataclasses
import logging
import math
from collections.abc import Sequence
from typing import Literal

from ml_collections import ConfigDict

from hintjax.data.columns.checks import check_classes, why_unlearnable
from hintjax.data.columns.labels import class_counts, merge_spellings, names_in
from hintjax.data.folders import read_in_turn
from hintjax.data.limits import with_limits
from hintjax.data.loading import LoadedRows, describe_columns, describe_labels, load_source, overlap, usable_rows
from hintjax.data.people import one_row_each
from hintjax.data.records import Corpus, Label, ReadOptions, Request, Row, RowStream
from hintjax.data.sources import open_source
from hintjax.data.splits import hold_out, stratified_sample, text_key
from hintjax.data.wording import Tally, counted, listed, quoted
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

_DEFAULTS = ReadOptions()
_LONGEST_COMMON_PHRASE = 30  # characters: many people write "Good"
_LONGEST_COMMON_ANSWER = 100  # two people may write one short answer, and each give a rating of their own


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
    cut 80/10/10. Cuts are seeded and stratified, and keep copies of a text together. Without a target,
    nothing is cut.

    Args:
        source: A file, a folder, `demo`, or one of `tfds:NAME`, `yelp:DIR`, `guardian:PATH` and `eraser:PATH`.
        options: The target, columns, encoding and limits.
        seed: Decides samples and cuts.
        max_documents: The size of a stratified sample of the training rows, or of all rows, taken before any cut.
            Unlabelled rows are sampled to that size too.
        max_test_documents: The same for a source's own test split.
    """
    splits = load_source(source, Request(options, "ignored" if options.target == "none" else "required"))
    first = splits.get("all") or splits.get("train")
    if first is None:
        raise InputError(f"{source} has a {' and a '.join(splits)} split but no train split. Add one.")
    columns = tuple(dict.fromkeys(name for split in splits.values() for name in split.columns))
    rows: dict[str, list[Row]] = {"train": [], "dev": [], "test": []}
    unlabelled: list[Row] = []
    silent: list[Row] = []
    for name, split in splits.items():
        _announce(name, split)
        for row in _with_columns(split, columns):
            if not row.has_text:
                silent.append(row)
            elif row.label is not None or (options.target == "none" and split is first):
                rows["train" if split is first else name].append(row)
            else:
                unlabelled.append(row)

    classes = _classes(rows["train"], first.stream.name, first.stream.chosen)
    for name in ("dev", "test"):
        _check_known(rows[name], classes, name)
    if max_documents is not None and max_documents < max(len(classes), 1):
        raise InputError(f"data.max_documents is {max_documents}, fewer than the {len(classes)} classes. Raise it.")
    train, dev = _sample(rows["train"], max_documents, seed, "data.max_documents"), rows["dev"]
    test = _sample(rows["test"], max_test_documents, seed, "data.max_test_documents")
    unlabelled = _sample(unlabelled, max_documents, seed, "those without a label; data.max_documents")
    sampled = (len(train) + len(dev) + len(test)) / sum(map(len, rows.values()))
    silent = _sample(_known(silent, classes), round(sampled * len(silent)), seed, "those without a text")
    own_splits = tuple(name for name in ("dev", "test") if rows[name])
    if options.target != "none":
        train, dev, test = _cut(train, dev, test, seed, cut_test="all" in splits)
        _log.info("Split into %s train, %s dev and %s test rows.", *(f"{len(part):,}" for part in (train, dev, test)))
    chosen = _remembered(first, splits)
    if source.startswith("guardian:"):  # naming its label column would read every section next time
        chosen = dataclasses.replace(chosen, label_column=options.label_column)
    return Corpus(train, dev, test, classes, chosen, unlabelled, columns, own_splits, silent)


def _announce(name: str, split: LoadedRows) -> None:
    stream = split.stream
    _log.info("Read %s (%s): %s.", stream.name, stream.format, describe_columns(stream))
    if labelled := split.labelled:
        _log.info("  %s: %s", counted(len(labelled), "row"), describe_labels(labelled))
    elif name in ("dev", "test") and stream.chosen.target != "none":
        _log.warning("%s has no labels, so it is not the %s split. Its rows count in the topics.", stream.name, name)


def _with_columns(split: LoadedRows, columns: tuple[str, ...]) -> list[Row]:
    """A split's rows that have a text or a label, with a cell for each of all splits' columns."""
    rows = split.rows if split.stream.chosen.label_columns else list(usable_rows(split.rows, {}, "none"))
    if split.columns == columns:
        return rows
    cells = (dict(zip(split.columns, row.cells, strict=True)) for row in rows)
    return [dataclasses.replace(row, cells=tuple(map(own.get, columns))) for row, own in zip(rows, cells, strict=True)]


def _remembered(first: LoadedRows, splits: dict[str, LoadedRows]) -> ReadOptions:
    """The options that read the source again. They name a sheet or an encoding only if all splits share it."""
    chosen = first.stream.chosen
    sheets = {split.stream.chosen.sheet for split in splits.values()}
    encodings = {split.stream.chosen.encoding for split in splits.values()}
    sheet, encoding = (found.pop() if len(found) == 1 else None for found in (sheets - {None}, encodings - {None}))
    return dataclasses.replace(chosen, sheet=sheet, encoding=encoding)


def _cut(train: list[Row], dev: list[Row], test: list[Row], seed: int, cut_test: bool) -> list[list[Row]]:
    """Train, dev and test. Dev is cut from train if there is none, and with `cut_test` so is test."""
    keys = [text_key(row.text) for row in train]
    _warn_of_conflicts(train, keys)
    overlap(set(keys), dev, "dev")
    overlap(set(keys), test, "test")
    if cut_test:
        return hold_out(train, keys, 2, seed)
    return [train, dev, test] if dev else [*hold_out(train, keys, 1, seed), test]


def corpus_of(config: ConfigDict, options: ReadOptions = _DEFAULTS) -> Corpus:
    """A run's own corpus: its source, under its limits, sampled and cut with its seed."""
    sizes = {"max_documents": config.data.max_documents, "max_test_documents": config.data.max_test_documents}
    return read_corpus(config.data.source, with_limits(options, config), seed=config.seed, **sizes)


def split_rows(
    rows: list[Row],
    *,
    seed: int,
    target: str = "class",
    columns: Sequence[str] = (),
    max_classes: int = _DEFAULTS.max_classes,
) -> Corpus:
    """Checks rows that are already in memory as a file's are checked, and cuts a tenth for dev.

    A class's name may change to its commonest spelling: see `match_labels`. Rows are numbered from 1.
    """
    options = ReadOptions(target=target, max_classes=max_classes)
    tidy = [dataclasses.replace(row, label=_tidy(row.label, target), number=at) for at, row in enumerate(rows, 1)]
    rows = list(usable_rows(tidy, {}, target))
    merge_spellings([rows])
    rows, silent = [row for row in rows if row.has_text], [row for row in rows if not row.has_text]
    train = [row for row in rows if row.label is not None or target == "none"]
    unlabelled = [row for row in rows if row.label is None and target != "none"]
    classes = _classes(train, "Cannot train", options)
    train, dev, _ = (train, [], []) if target == "none" else _cut(train, [], [], seed, cut_test=False)
    return Corpus(train, dev, [], classes, options, unlabelled, tuple(columns), silent=_known(silent, classes))


def _tidy(label: Label, target: str) -> Label:
    if label is None or target == "none":
        return None
    if isinstance(label, str):
        return label if label.strip() else None
    if isinstance(label, tuple):
        return tuple(sorted({tag for tag in label if tag.strip()}))
    return float(label) if math.isfinite(label) else None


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
        options: The target, columns, encoding and limits.
        labels: "required" sets aside, with a warning, rows that lack a text or a label. The others yield every row:
            "optional" with labels where their column is clear, and "ignored" without. See also `match_labels`.
        prefer: A `Corpus.chosen`, to follow where the source allows and no option says otherwise.
    """
    readers = open_source(source, options)
    labels = "ignored" if options.target == "none" else labels
    request = Request(options, labels, prefer or _DEFAULTS)
    stream = readers["test"](request) if "test" in readers else read_in_turn(list(readers.values()), request)
    _log.info("Reading %s (%s): %s.", stream.name, stream.format, describe_columns(stream))
    if labels != "required":
        return stream
    return dataclasses.replace(stream, rows=usable_rows(one_row_each(stream).rows, {}, options.target, need_label=True))


def _classes(rows: list[Row], name: str, options: ReadOptions) -> tuple[str, ...]:
    if options.target == "none":
        if not rows:
            raise InputError(f"{name}: no row has a text.")
        return ()
    if problem := why_unlearnable(rows, options):
        raise InputError(f"{name}: {problem}")
    check_classes(rows, options)
    return ("rating",) if options.is_rated else tuple(class_counts(rows))


def _known(silent: list[Row], classes: tuple[str, ...]) -> list[Row]:
    """The rows without a text, but for those of a class that no text shows, for which a model has no output."""
    kept, known, lost = [], set(classes), Tally()
    for row in silent:
        if known.issuperset(names_in(row.label)):
            kept.append(row)
        else:
            lost.add(row.place)
    lost.announce("Set aside {count} with no text and a label that no row with a text has: {where}.")
    return kept


def _check_known(rows: list[Row], classes: tuple[str, ...], name: str) -> None:
    known = set(classes)
    if unknown := [row for row in rows if not known.issuperset(names_in(row.label))]:
        label = min(set(names_in(unknown[0].label)) - known)
        raise InputError(
            f"{unknown[0].place}: the label {quoted(label)} is not among train's classes "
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
    first_label: dict[int, Label] = {}
    conflicts = Tally()
    for row, key in zip(rows, keys, strict=True):
        by_chance = _LONGEST_COMMON_ANSWER if isinstance(row.label, float) else _LONGEST_COMMON_PHRASE
        if first_label.setdefault(key, row.label) != row.label and len(row.text) > by_chance:
            conflicts.add(row.place)
    conflicts.announce("Kept {count} whose text stands earlier with another label: {where}.")
