"""Reads one table file, whatever its format, as rows of documents."""

import dataclasses
import datetime
import logging
from collections.abc import Iterator
from pathlib import Path

from hintjax.data.cells import as_text, is_blank, peek
from hintjax.data.columns import choose_columns, spill_columns
from hintjax.data.formats.decoding import TextFile, open_bytes, text_file
from hintjax.data.formats.delimited import delimited_table, fasttext_table, is_fasttext
from hintjax.data.formats.json_tables import JSON_SUFFIXES, is_json, json_table
from hintjax.data.formats.parquet import parquet_table
from hintjax.data.formats.workbooks import workbook_table
from hintjax.data.label_cells import LabelReader
from hintjax.data.limits import cell_too_long
from hintjax.data.records import ReadOptions, Record, Request, Row, RowStream, Table
from hintjax.data.wording import Tally, counted, listed
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".parquet", *JSON_SUFFIXES)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "is an old .xls workbook, or has a password. Save it as .xlsx or CSV, without one",
    b"%PDF-": "is a PDF. Save its text as a table, such as CSV",
    b"SQLite format 3": "is a database. Export its table as CSV",
    b"\xfd7zXZ": "is compressed with xz. Unpack it first",
    b"BZh91AY": "is compressed with bzip2. Unpack it first",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd. Unpack it first",
    b"7z\xbc\xaf": "is a 7-Zip archive. Unpack it first",
    b"version https://git-lfs": "is only a Git LFS pointer. Fetch the file with `git lfs pull`",
    b"<!DOCTYPE html": "is a web page, not a table. Download the file itself",
    b"<!doctype html": "is a web page, not a table. Download the file itself",
    b"<?xml": "is XML. Save it as .xlsx or CSV",
}


def table_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(path: Path, request: Request) -> RowStream:
    return table_stream(open_table(path, request), request)


def table_stream(table: Table, request: Request) -> RowStream:
    head, records = peek(table.records)
    if not head:
        raise InputError(f"{table.name} has no rows, only the header {listed(table.columns)}.")
    rows = [cells for _, cells in head]
    spills = spill_columns(table.columns, rows)
    try:
        chosen = choose_columns(table.name, table.columns, rows, request, spills)
    except InputError as error:
        raise InputError(" ".join([*list(table.faults.values())[:1], str(error)])) from None
    for at, fault in table.faults.items():
        if at < len(table.columns) and table.columns[at] in (*chosen.text_columns, *chosen.label_columns):
            raise InputError(fault)
        _log.warning("%s", fault)
    chosen = dataclasses.replace(chosen, sheet=table.sheet, encoding=table.encoding)
    return RowStream(
        table.columns,
        _rows(table, head, _watched(table, records, spills, chosen), chosen),
        table.name,
        table.format,
        chosen,
    )


def open_table(path: Path, request: Request) -> Table:
    """Goes by the content, since files are often misnamed."""
    with open_bytes(path, request.options) as content:
        magic = content.read(512)
    for start, problem in _OTHER_FORMATS.items():
        if magic.startswith(start):
            raise InputError(f"{path.name} {problem}.")
    if magic[257:262] == b"ustar":
        raise InputError(f"{path.name} is a tar archive. Unpack it first, or use eraser:PATH for ERASER's layout.")
    if magic.startswith(b"PK\x03\x04"):
        return workbook_table(path, request)
    if magic.startswith(b"PAR1\x15") or (magic.startswith(b"PAR1") and table_suffix(path) == ".parquet"):
        return parquet_table(path, request.options)
    file = text_file(path, request.options, request.prefer.encoding)
    return dataclasses.replace(_text_table(file, request), encoding=file.encoding)


def _text_table(file: TextFile, request: Request) -> Table:
    path = file.path
    opening = file.read(65_536)
    if not opening.strip():
        raise InputError(f"{path.name} is empty.")
    if file.guessed:
        _log.warning(
            "%s is not UTF-8; reading it as %s. If letters look wrong, give --encoding.", path.name, file.encoding
        )
    if is_json(opening, table_suffix(path)):
        return json_table(file, request.names)
    if table_suffix(path) in JSON_SUFFIXES:
        raise InputError(f"{path.name} is not JSON: it begins {listed([opening.strip()])}. Correct it or rename it.")
    if is_fasttext(opening):
        return fasttext_table(file)
    return delimited_table(file, table_suffix(path), request.names)


def _watched(table: Table, records: Iterator[Record], spills: list[str], chosen: ReadOptions) -> Iterator[Record]:
    """Names the rows that go on into nameless columns."""
    beyond, spilled = [table.columns.index(name) for name in spills if name not in chosen.columns], Tally()
    for number, cells in records:
        if not all(is_blank(cells[at]) for at in beyond):
            spilled.add(f"{table.name}, {table.unit} {number}")
        yield number, cells
    if spilled.count:
        _log.warning(
            "The cells that spill into nameless columns, in %s, are not read: %s. If a text was cut at a separator, "
            "put it in double quotes, or join the columns by repeating --text_column.",
            counted(spilled.count, "row"),
            spilled.where(),
        )


def _rows(table: Table, head: list[Record], records: Iterator[Record], chosen: ReadOptions) -> Iterator[Row]:
    texts = [table.columns.index(name) for name in chosen.text_columns]
    labels = [table.columns.index(name) for name in chosen.label_columns]
    id_at = table.columns.index(chosen.id_column) if chosen.id_column else None
    read_label = LabelReader(chosen, [[cells[at] for at in labels] for _, cells in head])
    for position, (number, cells) in enumerate(records, 1):
        place = f"{table.name}, {table.unit} {number}"
        parts = [as_text(cells[at]) for at in texts]
        if any(isinstance(cell, str) and len(cell) > chosen.max_cell_characters for cell in (*cells, *parts)):
            raise cell_too_long(place, chosen)
        label = read_label([cells[at] for at in labels], place)
        row_id = position if id_at is None else cells[id_at]
        row_id = str(row_id) if isinstance(row_id, datetime.date) else row_id
        yield Row(row_id, "\n\n".join(filter(None, parts)), label, place, cells, number=position)
    read_label.announce()


def fixed_stream(rows: Iterator[Row], name: str, format: str, request: Request, labelled: bool = True) -> RowStream:
    """The stream of a source that has no columns to choose from."""
    options, columns = request.options, ("id", "text", "label")
    if set(options.columns) - set(columns):
        _log.warning("%s has no columns to choose from, so the column flags are not used.", name)
    label = "label" if labelled and request.labels != "ignored" else None
    chosen = dataclasses.replace(options, text_columns=("text",), label_column=label, tag_columns=(), id_column="id")

    def with_cells() -> Iterator[Row]:
        read_label = LabelReader(chosen)
        for position, row in enumerate(rows, 1):
            if len(row.text) > options.max_cell_characters:
                raise cell_too_long(row.place, options)
            found = read_label([row.label], row.place) if label else None
            yield dataclasses.replace(row, label=found, cells=(row.id, row.text, row.label), number=position)
        read_label.announce()

    return RowStream(columns, with_cells(), name, format, chosen)
