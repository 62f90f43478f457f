"""One reader for each kind of file. `open_table` picks the reader, and returns a table of cells."""

import contextlib
import dataclasses
import logging
import warnings
from pathlib import Path

from hintjax.data.formats.decoding import TextFile, open_bytes, text_file
from hintjax.data.formats.delimited import delimited_table, fasttext_table, is_fasttext
from hintjax.data.formats.json_tables import JSON_SUFFIXES, is_json, json_table
from hintjax.data.formats.parquet import parquet_table
from hintjax.data.formats.workbooks import workbook_table
from hintjax.data.records import Request, Table
from hintjax.data.wording import listed, say
from hintjax.errors import InputError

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


def open_table(path: Path, request: Request) -> Table:
    """The file's table. Its content decides the format, since files are often misnamed."""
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
    file = text_file(path, request.options)
    return dataclasses.replace(_text_table(file, request), encoding=file.encoding)


def sheet_names(path: Path) -> list[str]:
    """The visible sheets of a workbook. Any other file, or a damaged one, has none."""
    import openpyxl

    with contextlib.suppress(Exception), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        sheets = openpyxl.load_workbook(file, read_only=True).worksheets
        return [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
    return []


def _text_table(file: TextFile, request: Request) -> Table:
    path = file.path
    opening = file.read(65_536)
    if not opening.strip():
        raise InputError(f"{path.name} is empty.")
    if file.guessed:
        advice = "If letters look wrong, give --encoding."
        say(f"{path.name} is not UTF-8; reading it as {file.encoding}. {advice}", logging.WARNING)
    if is_json(opening, table_suffix(path)):
        return json_table(file, request.names)
    if table_suffix(path) in JSON_SUFFIXES:
        raise InputError(f"{path.name} is not JSON: it begins {listed([opening.strip()])}. Correct it or rename it.")
    if is_fasttext(opening):
        return fasttext_table(file)
    return delimited_table(file, table_suffix(path), request.names)
