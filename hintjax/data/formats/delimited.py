"""CSV and its relatives, text with one document a line, and fastText's `__label__` lines."""

import collections
import csv
import io
import re
from collections.abc import Iterator

from hintjax.data.columns.names import is_known
from hintjax.data.formats.decoding import TextFile
from hintjax.data.formats.dialects import NO_SEPARATOR, SEPARATORS, Dialect, find_dialect
from hintjax.data.formats.header import grid_table
from hintjax.data.limits import cell_too_long
from hintjax.data.records import Record, Table
from hintjax.data.wording import Tally
from hintjax.errors import InputError

_HEAD = 200_000
_FASTTEXT_LABEL = re.compile(r"(?:^|(?<=\s))__label__(\S+)[ \t]?")


def delimited_table(file: TextFile, suffix: str, given: tuple[str, ...]) -> Table:
    """The file's table. Without columns it has one document a line, unless its `suffix` says CSV or TSV."""
    name = file.path.name
    # The csv module's limit is global. Only ever raise it; each reader checks its own.
    csv.field_size_limit(min(max(csv.field_size_limit(), file.options.max_cell_characters + _HEAD), 2**31 - 1))
    start = file.read(_HEAD)
    head = list(io.StringIO(start, newline=""))
    if len(start) >= _HEAD - 1 and len(head) > 1:
        head.pop()
    head = list(_unfenced(iter(head)))
    stated = re.fullmatch(r'"?sep=(.)"?', head[0].rstrip("\r\n"), re.IGNORECASE)
    dialect = (find_dialect(head[1:], given, stated[1]) or Dialect(stated[1])) if stated else find_dialect(head, given)
    if dialect is None and suffix not in (".csv", ".tsv"):
        return _line_table(file, head, given)
    dialect = dialect or Dialect(NO_SEPARATOR)
    records = _records(file, dialect)
    if stated:
        next(records)
        records = ((number - 1, cells) for number, cells in records)  # a spreadsheet hides that line
    kind = "one column" if dialect.delimiter == NO_SEPARATOR else SEPARATORS.get(dialect.delimiter, dialect.delimiter)
    return grid_table(name, f"CSV ({kind}), {file.encoding}", records, given, ragged=False)


def _unfenced(lines: Iterator[str]) -> Iterator[str]:
    """Blanks the code fence around a table that was copied from Markdown."""
    first = next(lines, "")
    if not re.fullmatch(r"```\w*\s*", first):
        yield first
        yield from lines
        return
    yield "\n"
    yield from ("\n" if line.strip() == "```" else line for line in lines)


def _records(file: TextFile, dialect: Dialect) -> Iterator[Record]:
    """Yields the rows, parsed strictly. A line whose quote marks are plainly part of its text is taken as it stands."""
    lines = _unfenced(file.lines())
    pending: collections.deque[str] = collections.deque()
    used: list[str] = []

    def feed() -> Iterator[str]:
        while line := pending.popleft() if pending else next(lines, ""):
            used.append(line)
            yield line

    reader, number, width, literal, doubtful = dialect.parse(feed()), 0, 0, Tally(), Tally()
    while True:
        number += 1
        used.clear()
        try:
            cells = next(reader)
            if _are_rows(used, dialect, width):
                if dialect.delimiter == "\t" and (len(used) > 2 or len(cells) != width):
                    raise csv.Error("a stray quote mark")
                if dialect.delimiter == "\t" or len(used) > 2:
                    doubtful.add(f"{file.path.name}, row {number}")
        except StopIteration:
            break
        except csv.Error as error:
            place = f"{file.path.name}, row {number}"
            cells, taken = _reread(used, dialect, width)
            if not cells and "field limit" in str(error):
                raise cell_too_long(place, file.options) from None
            if not cells:
                raise InputError(
                    f"{place}: a quoted cell is not closed properly. Close it, and write each quote mark in it twice."
                ) from None
            if taken == 1 and any(cell.lstrip().startswith(str(dialect.quotechar)) for cell in cells):
                literal.add(place)
            pending.extendleft(reversed(used[taken:]))
            reader = dialect.parse(feed())
        width = len(cells) or width
        yield number, tuple(cells)
    literal.announce("Quote marks that do not enclose a cell were kept as text: {where}.")
    doubtful.announce(
        "An open quote mark makes one cell of lines that look like rows: {where}. If they are rows, remove it."
    )


def _are_rows(lines: list[str], dialect: Dialect, width: int) -> bool:
    """Whether the several lines of a row would each be a whole row, but for a quote mark that never meant a cell."""
    if len(lines) < 2 or width < 2:
        return False
    return all(line.count(dialect.delimiter) == width - 1 for line in lines if line.strip())


def _reread(lines: list[str], dialect: Dialect, width: int) -> tuple[list[str], int]:
    """The cells of a row that strict parsing refused, if there is a safe reading, and how many lines they take."""
    if re.search(rf'" +(?:{re.escape(dialect.delimiter)}|\r?$)', lines[-1]):  # spaces after a closing quote
        trimmed = re.sub(rf'" +(?={re.escape(dialect.delimiter)}|\r?$)', '"', lines[-1])
        try:
            return next(dialect.parse([*lines[:-1], trimmed])), len(lines)
        except csv.Error:
            pass
    try:
        cells = next(dialect._replace(quotechar=None).parse(lines[:1]))
    except csv.Error:
        return [], 0
    return (cells, 1) if len(cells) == (width or len(cells)) else ([], 0)


def _line_table(file: TextFile, head: list[str], given: tuple[str, ...]) -> Table:
    first = head[0].strip()
    has_header = is_known(first, given) and (" " not in first or first in given)

    def records() -> Iterator[Record]:
        last = int(has_header)
        for number, line in enumerate(_unfenced(file.lines()), 1):
            if number > last and line.strip():
                yield from ((blank, ("",)) for blank in range(last + 1, number))
                yield number, (line.rstrip("\r\n"),)
                last = number

    columns = (first if has_header else "text",)
    return Table(file.path.name, f"one document a line, {file.encoding}", columns, records(), "line")


def is_fasttext(start: str) -> bool:
    first = start.lstrip().partition("\n")[0]
    return _FASTTEXT_LABEL.search(first) is not None


def fasttext_table(file: TextFile) -> Table:
    def records() -> Iterator[Record]:
        for number, line in enumerate(file.lines(), 1):
            if line.strip():
                labels = _FASTTEXT_LABEL.findall(line)
                text = _FASTTEXT_LABEL.sub("", line).strip()
                yield number, (text, labels[0] if len(labels) == 1 else labels or None)

    return Table(file.path.name, f"fastText lines, {file.encoding}", ("text", "label"), records(), "line")
