"""Results as CSV or a workbook that is safe to open in a spreadsheet."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from hintjax.files import replacing, write_json_lines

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
