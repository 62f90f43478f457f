"""A text table's separator and quote marks."""

import csv
import itertools
import re
import statistics
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hintjax.data.cells import Profile
from hintjax.data.columns.names import is_known

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
NO_SEPARATOR = "\udfff"  # the csv module wants one; no decoded text holds this
_QUOTED_CELL = re.compile(r'(?:^|[\r\n\t;|,]) ?"')
_SINGLE_QUOTED_CELL = re.compile(r"(?:^|[\t;|,]) ?'(?:[^'\\]|''|\\.)*'(?=[\r\t;|,]|$)", re.MULTILINE)


class Dialect(NamedTuple):
    """The csv module's arguments."""

    delimiter: str
    quotechar: str | None = '"'
    escapechar: str | None = None
    skipinitialspace: bool = False

    def parse(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        quoting = csv.QUOTE_MINIMAL if self.quotechar else csv.QUOTE_NONE
        return csv.reader(lines, **self._asdict(), quoting=quoting, strict=strict)  # type: ignore[arg-type]


def find_dialect(lines: list[str], given: tuple[str, ...], separators: Iterable[str] = SEPARATORS) -> Dialect | None:
    """The dialect under which clevercsv finds a table's first lines most regular, or None if they are one column.

    clevercsv only ranks the dialects that programs write, and the first wins a tie. Left to itself, it takes a sample
    without quoted cells for a file without any, and may give no answer.
    """
    from clevercsv.detect_pattern import SimpleDialect, pattern_score

    sample = "".join(lines)
    quotes = '"' if _QUOTED_CELL.search(sample) else "\"'"
    if len(_SINGLE_QUOTED_CELL.findall(sample)) > max(len(lines) / 2, len(_QUOTED_CELL.findall(sample))):
        quotes = "'"  # rows are as regular with the marks left in
    candidates = [Dialect(mark, quote) for quote in quotes for mark in separators if mark in sample]
    candidates = [_with_habits(dialect, lines) for dialect in candidates]
    tables = [dialect for dialect in candidates if _has_columns(dialect, lines, given)]

    def regularity(dialect: Dialect) -> float:
        return pattern_score(sample, SimpleDialect(dialect.delimiter, dialect.quotechar, dialect.escapechar or ""))

    return max(tables, key=regularity, default=None)


def _with_habits(dialect: Dialect, lines: list[str]) -> Dialect:
    """Adds what no pattern of rows shows: a space after each separator, and a backslash before a quote mark."""
    cells = [cell for row in _rows(dialect, lines) for cell in row[1:]]
    spaced = [cell[0] == " " for cell in cells if cell and dialect.delimiter not in cell]
    dialect = dialect._replace(skipinitialspace=bool(spaced) and spaced[0] and statistics.fmean(spaced) >= 0.8)
    escaped = dialect._replace(escapechar="\\")
    return escaped if _is_malformed(dialect, lines) and not _is_malformed(escaped, lines) else dialect


def _has_columns(dialect: Dialect, lines: list[str], given: tuple[str, ...]) -> bool:
    """Whether the lines are a table's rows, and not one document each, whose sentences have commas."""
    rows = _rows(dialect, lines)
    split = [row for row in rows if len(row) > 1]
    if not split:
        return False
    names = [sum(is_known(cell, given) and len(cell.split()) < 3 for cell in row) for row in rows[:20]]
    is_like_prose = dialect.skipinitialspace and dialect.delimiter in ",;"
    if max(names) > 1 or (names[0] and len(rows[0]) > 1 and not is_like_prose):
        return True
    widths = list(map(len, split))
    regular = widths.count(statistics.mode(widths)) / len(rows)
    profiles = map(Profile.of, zip(*split, strict=False))
    if regular >= 0.5 and any(profile.categorical and profile.mean_length < 20 for profile in profiles):
        return True
    return regular >= 0.7 and not is_like_prose


def _rows(dialect: Dialect, lines: list[str]) -> list[list[str]]:
    """The first 200 rows that are not empty."""
    filled = (row for row in dialect.parse(lines, strict=False) if any(map(str.strip, row)))
    return list(itertools.islice(filled, 200))


def _is_malformed(dialect: Dialect, lines: list[str]) -> bool:
    try:
        list(dialect.parse(lines))
    except csv.Error as error:
        return "end of data" not in str(error)  # a sample may end inside a cell
    return False
