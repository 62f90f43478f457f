"""Folders: of train, dev and test tables, or of documents in a subfolder for each class."""

import dataclasses
import functools
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from hintjax.data.formats import TABLE_SUFFIXES, table_suffix
from hintjax.data.formats.decoding import text_file
from hintjax.data.records import Reader, Request, Row, RowStream
from hintjax.data.tables import fixed_stream, read_table
from hintjax.data.wording import Tally, listed
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

SPLIT_NAMES = {
    "train": ("train", "training"),
    "dev": ("dev", "val", "valid", "validation"),
    "test": ("test", "testing"),
}
_DOCUMENT_SUFFIX = re.compile(r"|\.(txt|text|md|rst|eml|html?|\d+|[0-9a-f]{16,})")
_SHARD = re.compile(r"-\d+-of-\d+.*")
_UNLABELLED = "unsup"  # the IMDB archive's folder of reviews without a rating


def path_readers(source: Path) -> dict[str, Reader]:
    """A reader for each split of a folder, or one for "all" of a table or of a folder without splits."""
    if source.is_dir() and (splits := _split_paths(source)):
        return {
            name: functools.partial(read_in_turn, [functools.partial(_read_entry, path) for path in paths])
            for name, paths in splits.items()
        }
    return {"all": functools.partial(_read_entry, source)}


def _split_paths(folder: Path) -> dict[str, list[Path]]:
    """Each split's table, shards or subfolder: `train.csv`, `train-00000-of-00002.parquet`, `reviews_train.csv`."""
    entries = [path for path in _entries(folder) if path.is_dir() or table_suffix(path) in TABLE_SUFFIXES]
    stems = {
        path: _SHARD.sub("", path.name.lower().removesuffix(".gz").removesuffix(table_suffix(path))) for path in entries
    }
    exact = {split: [path for path in entries if stems[path] in names] for split, names in SPLIT_NAMES.items()}
    loose = {
        split: [path for path in entries if set(re.split(r"[-_. ]", stems[path])) & set(names)]
        for split, names in SPLIT_NAMES.items()
    }
    found = {split: exact[split] or loose[split] for split in SPLIT_NAMES}
    found = {split: paths for split, paths in found.items() if paths}
    # A class may be called "training" or "test drive", and a document "test.txt".
    is_clear = "train" in found and "test" in found
    if not is_clear and not any(path.is_file() and table_suffix(path) != ".txt" for p in found.values() for path in p):
        taken = sum(map(len, found.values()))
        if taken < len(entries):
            return {}
    for split, paths in found.items():
        if len(paths) > 1 and not all(_SHARD.search(path.name) for path in paths):
            raise InputError(f"{folder} has several {split} splits: {listed(path.name for path in paths)}. Keep one.")
    return found


def read_in_turn(readers: Sequence[Reader], request: Request) -> RowStream:
    """Several tables as one, under the columns of the first."""
    first = readers[0](request)
    if len(readers) == 1:
        return first

    def rows() -> Iterator[Row]:
        yield from first.rows
        for reader in readers[1:]:
            stream = reader(dataclasses.replace(request, prefer=first.chosen))
            for row in stream.rows:
                cells = dict(zip(stream.columns, row.cells, strict=True))
                yield dataclasses.replace(row, cells=tuple(map(cells.get, first.columns)))

    numbered = (dataclasses.replace(row, number=position) for position, row in enumerate(rows(), 1))
    if not first.chosen.id_column:
        numbered = (dataclasses.replace(row, id=row.number) for row in numbered)
    chosen = dataclasses.replace(first.chosen, sheet=request.options.sheet, encoding=request.options.encoding)
    name = f"{first.name} and {len(readers) - 1} more"
    return dataclasses.replace(first, rows=numbered, name=name, chosen=chosen)


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$", "__MACOSX")))


def _read_entry(path: Path, request: Request) -> RowStream:
    if not path.is_dir():
        return read_table(path, request)
    entries = _entries(path)
    files = [entry for entry in entries if not entry.is_dir()]
    classes = [entry for entry in entries if entry.is_dir()]
    tables = [file for file in files if table_suffix(file) in TABLE_SUFFIXES and table_suffix(file) != ".txt"]
    if len(classes) > 1 or (classes and not files):
        if len(classes) > 2 and path / _UNLABELLED in classes:
            _log.info("%s holds unlabelled documents and is not read.", path / _UNLABELLED)
            classes.remove(path / _UNLABELLED)
        if files:
            _log.info("Files beside the class folders are not read: %s.", listed((file.name for file in files), 5))
        documents = ((file, folder.name) for folder in classes for file in _files_below(folder))
        return fixed_stream(_documents(path, documents, request), path.resolve().name, "a folder per class", request)
    if len(tables) == 1:
        return read_table(tables[0], request)
    if tables or not files or request.labels == "required":
        found = f"It holds {listed((entry.name for entry in entries), 6)}" if entries else "It is empty"
        raise InputError(
            f"{path} has neither train and test tables nor a subfolder for each class. {found}. "
            "Give --data a table file, or such a folder."
        )
    rows = _documents(path, ((file, None) for file in files), request)
    return fixed_stream(rows, path.resolve().name, "a file per document", request, labelled=False)


def _files_below(folder: Path) -> Iterator[Path]:
    for entry in _entries(folder):
        if entry.is_dir() and not entry.is_symlink():
            yield from _files_below(entry)
        else:
            yield entry


def _documents(root: Path, files: Iterator[tuple[Path, str | None]], request: Request) -> Iterator[Row]:
    skipped, guessed, read = Tally(), Tally(), 0
    for path, label in files:
        name = path.relative_to(root).as_posix()
        if not path.is_file() or not _DOCUMENT_SUFFIX.fullmatch(table_suffix(path)):
            skipped.add(name)
            continue
        file = text_file(path, request.options)
        if file.guessed:
            guessed.add(f"{name} as {file.encoding}")
        read += 1
        yield Row(name, file.read(request.options.max_cell_characters + 1), label, f"{root.name}/{name}")
    if not read:
        others = f" It has {skipped.where()}." if skipped.count else ""
        raise InputError(
            f"{root} holds no text files.{others} Give --data a table, or a folder of .txt files per class."
        )
    skipped.announce("Skipped {count} of another kind than text: {where}.", "file")
    guessed.announce("Some files are not UTF-8. If letters look wrong, give --encoding. Read {where}.")
