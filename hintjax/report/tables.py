"""Results as JSON lines, verbatim, and as CSV or a workbook that is safe to open in a spreadsheet."""

import csv
import itertools
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from hintjax.files import replacing

_FORMULA = re.compile(r"[\t\r\n]|[\s\"]*[=+\-@＝＋－＠]")
_FORMULA_WITHIN = re.compile(r"(?<=[;\t\r\n])(?=(?:[^\S\t\r\n]|\")*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r" *[+-]?(\d+([.,]\d+)*\.?|\.\d+)([eE][+-]?\d+)?%? *")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], name: str = "Results") -> None:
    """As .xlsx, .csv or JSON lines, by the path's ending, a row at a time. `name` is the workbook's sheet."""
    if path.suffix.lower() == ".xlsx":
        from hintjax.report.workbook.book import workbook

        with workbook(path) as book:
            book.table(name, header, rows)
    elif path.suffix.lower() == ".csv":
        write_csv(path, itertools.chain([header], rows))
    else:
        write_json_lines(path, (dict(zip(header, row, strict=True)) for row in rows))


def write_json_lines(path: Path | None, records: Iterable[Mapping[str, Any]]) -> None:
    """Prints them if there is no `path`."""
    if path is None:
        sys.stdout.writelines(json.dumps(record, default=str) + "\n" for record in records)  # ASCII suits any terminal
        return
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.writelines(map(_json_line, records))


def _json_line(record: Mapping[str, Any]) -> bytes:
    try:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    except TypeError:  # a lone surrogate, or an id too large for 64 bits
        return json.dumps(record, default=str).encode() + b"\n"
    if not line.isascii():  # JSON allows these three raw, but many readers of lines break at them
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """UTF-8 with a byte-order mark, which is how Excel tells that it is UTF-8."""
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file).writerows(map(_inert_if_split, row) for row in rows)


def inert(cell: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _inert_if_split(cell: Any) -> Any:
    """Where Excel splits on semicolons it ignores our quoting, so a cell may start after any `;`, tab or line break."""
    cell = inert(cell)
    return _FORMULA_WITHIN.sub("'", cell) if isinstance(cell, str) else cell
