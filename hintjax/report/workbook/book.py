"""Excel workbooks: frozen headers, filters, real numbers and dates, and text that is never a formula."""

import contextlib
import datetime
import itertools
import json
import logging
import math
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter
from wcwidth import wcswidth
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from hintjax.data.wording import Tally, counted
from hintjax.errors import InputError
from hintjax.files import replacing

_log = logging.getLogger(__name__)

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_576, 16_384, 32_767
_EXACT = 10**15  # Excel keeps 15 digits of a number
_MEASURED_ROWS, _NARROWEST, _WIDEST = 200, 10, 70
_TRUTH = '"TRUE";"TRUE";"FALSE"'  # or LibreOffice shows 1 and 0
_HEADER = {"bold": True, "bg_color": "#E8EDF3", "bottom": 1, "text_wrap": True, "valign": "top"}


class Marked(NamedTuple):
    """A cell of text, in which `part` is bold."""

    text: str
    part: str

    def __str__(self) -> str:
        return self.text


class Book:
    """Writes each row as it comes, in memory that does not grow with the table."""

    def __init__(self, file: xlsxwriter.Workbook) -> None:
        self.file, self.cut = file, Tally()
        self._styles: dict[str | None, Any] = {None: None}
        self._header, self._bold = file.add_format(_HEADER), file.add_format({"bold": True})
        self._wrapped = file.add_format({"text_wrap": True, "valign": "top"})

    def table(
        self,
        name: str,
        header: Sequence[str],
        rows: Iterable[Sequence[Any]],
        formats: Mapping[int, str] | None = None,
        wraps: bool = False,
    ) -> Worksheet:
        """A sheet, or several where one cannot hold the rows. `formats` has Excel's number formats, by column.

        With `wraps`, a long text takes several lines, and so is seen whole.
        """
        if len(header) > MOST_COLUMNS:
            raise InputError(f"This table has {len(header):,} columns, and Excel holds {MOST_COLUMNS:,}. Write a .csv.")
        rows, part = iter(rows), 0
        while (first := list(itertools.islice(rows, min(_MEASURED_ROWS, MOST_ROWS - 1)))) or not part:
            part += 1
            sheet = self._sheet(name if part == 1 else f"{name} {part}", header, first, wraps)
            if part > 1:
                _log.warning("A sheet holds %s rows, so the table goes on in %r.", f"{MOST_ROWS:,}", sheet.name)
            last = 0
            for last, row in enumerate(itertools.islice(itertools.chain(first, rows), MOST_ROWS - 1), 1):
                for column, value in enumerate(row):
                    self._cell(sheet, last, column, value, formats.get(column) if formats else None)
            sheet.autofilter(0, 0, last, len(header) - 1)
        return sheet

    def text(self, sheet: Worksheet, row: int, column: int, text: str, style: Any = None) -> None:
        text = text.encode(errors="backslashreplace").decode()
        if len(units := text.encode("utf-16-le")) > 2 * MOST_CHARACTERS:
            text = units[: 2 * MOST_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"
            self.cut.add(f"{sheet.name} {xl_rowcol_to_cell(row, column)}")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], *([style] if style else []))
        else:
            sheet.write_string(row, column, text, style)

    def _marked(self, sheet: Worksheet, row: int, column: int, cell: Marked) -> None:
        before, part, after = cell.text.encode(errors="backslashreplace").decode().partition(cell.part or " ")
        if not (before or after):
            self.text(sheet, row, column, cell.text, self._bold)
        elif not part or 2 * len(before + part + after) > MOST_CHARACTERS:
            self.text(sheet, row, column, cell.text)
        else:
            sheet.write_rich_string(row, column, *filter(None, (before, self._bold, part, after)))

    def _sheet(self, name: str, header: Sequence[str], first: list[Sequence[Any]], wraps: bool) -> Worksheet:
        sheet = self.file.add_worksheet(name)
        widths = [_width(heading, [row[column] for row in first]) for column, heading in enumerate(header)]
        lines = max(math.ceil(len(heading) / (width - 4)) for heading, width in zip(header, widths, strict=True))
        sheet.set_row(0, 15 * min(max(lines, 1), 4) + 3)
        for column, (heading, width) in enumerate(zip(header, widths, strict=True)):
            sheet.set_column(column, column, width, self._wrapped if wraps else None)
            self.text(sheet, 0, column, heading, self._header)
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def _cell(self, sheet: Worksheet, row: int, column: int, value: Any, number_format: str | None) -> None:
        if value is None or value == "":
            return
        if isinstance(value, Marked):
            self._marked(sheet, row, column, value)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value, self._style(_TRUTH))
        elif isinstance(value, int) and abs(value) < _EXACT:
            sheet.write_number(row, column, value, self._style(number_format or ("0" if value >= 10**11 else None)))
        elif isinstance(value, float) and math.isfinite(value):
            sheet.write_number(row, column, value, self._style(number_format))
        elif isinstance(value, datetime.date) and value.year > 1900:
            timed = isinstance(value, datetime.datetime)
            sheet.write_datetime(row, column, value, self._style("yyyy-mm-dd hh:mm" if timed else "yyyy-mm-dd"))
        elif isinstance(value, list | tuple | dict):
            self.text(sheet, row, column, json.dumps(value, ensure_ascii=False, default=str))
        else:
            self.text(sheet, row, column, str(value))

    def _style(self, number_format: str | None) -> Any:
        if number_format not in self._styles:
            self._styles[number_format] = self.file.add_format({"num_format": number_format})
        return self._styles[number_format]


@contextlib.contextmanager
def workbook(path: Path) -> Iterator[Book]:
    """The file appears, whole, when the block ends without an error."""
    with replacing(path) as temporary, tempfile.TemporaryDirectory() as rows:
        options = {"constant_memory": True, "tmpdir": rows, "remove_timezone": True, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(temporary, options) as file:
                yield (book := Book(file))
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, which the command line explains
    if book.cut.count:
        _log.warning(
            "Excel holds %s characters in a cell, so the workbook cuts %s short: %s. A .csv keeps the whole text.",
            f"{MOST_CHARACTERS:,}",
            counted(book.cut.count, "cell"),
            book.cut.where(),
        )


def _width(heading: str, values: list[Any]) -> int:
    """In characters. A heading may wrap, but not within a word, and leaves room for its filter's button."""
    shown = [str(value)[:_WIDEST] for value in values if value is not None and not isinstance(value, float)]
    longest = max((max(wcswidth(text), len(text)) + 2 for text in shown), default=0)
    word = max(map(len, heading.split()), default=0)
    return min(max(_NARROWEST, longest, word + 5, len(heading) // 2 + 5), _WIDEST)
