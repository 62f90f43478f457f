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
    """The dialect of a table's first lines, or None if they hold a single column."""
    text = "".join(lines)
    dialects = [dialect for mark in separators if mark in text for dialect in _quotings(mark, lines)]
    names = {dialect: _known_names(dialect, lines, given) for dialect in dialects}
    if most := max(names.values(), default=0):
        dialects = [dialect for dialect in dialects if names[dialect] == most]
    else:
        dialects = [dialect for dialect in dialects if _is_table(dialect, lines, given)]
    if len(dialects) < 2:
        return next(iter(dialects), None)
    from clevercsv.consistency import ConsistencyDetector, SimpleDialect

    simple = {SimpleDialect(one.delimiter, one.quotechar or "", one.escapechar or ""): one for one in dialects}
    scores = ConsistencyDetector().compute_consistency_scores("".join(lines[:200]), list(simple))
    return simple[max(simple, key=lambda dialect: scores[dialect].Q or 0)]


def _quotings(mark: str, lines: list[str]) -> list[Dialect]:
    """The standard quoting, or another that parses where it does not; and single quotes, where cells have them."""
    standard, text, edge = Dialect(mark), "".join(lines), re.escape(mark)
    if _is_padded(standard, lines):
        standard = standard._replace(skipinitialspace=True)
    kinds = [standard, standard._replace(escapechar="\\")]
    if mark == "\t" and _fit(bare := standard._replace(quotechar=None), lines) == 1:
        kinds.append(bare)
    double = next((kind for kind in kinds if _parses(kind, lines)), standard)
    single = standard._replace(quotechar="'", escapechar="\\" if "\\'" in text else None)
    in_single = len(re.findall(rf"(?m)(?:^|{edge}) ?'[^\n]*'(?:{edge}|\r?$)", text))
    is_usual = in_single >= len(lines) / 2 and not re.search(rf'(?m)(?:^|{edge})"', text)
    if in_single and _parses(single, lines) and (is_usual or _fit(single, lines) > _fit(double, lines)):
        return [single, double]
    return [double]


def _is_padded(dialect: Dialect, lines: list[str]) -> bool:
    """Whether a space follows the separator nearly everywhere, the first row included, or hides a quote mark."""
    mark = dialect.delimiter
    rows = [row[1:] for row in _rows(dialect, lines) if len(row) > 1]
    spaced = [[cell[0] == " " for cell in row if cell and mark not in cell] for row in rows]
    if any(map(any, spaced)) and all(spaced[0]) and sum(map(sum, spaced)) >= 0.8 * sum(map(len, spaced)):
        return True
    return f'{mark} "' in "".join(lines) and _fit(dialect._replace(skipinitialspace=True), lines) > _fit(dialect, lines)


def _rows(dialect: Dialect, lines: list[str], most: int = 200) -> list[list[str]]:
    filled = (row for row in dialect.parse(lines, strict=False) if any(map(str.strip, row)))
    return list(itertools.islice(filled, most))


def _parses(dialect: Dialect, lines: list[str]) -> bool:
    try:
        list(dialect.parse(lines))
    except csv.Error as error:
        return "end of data" in str(error) and len(lines) > 200  # the sample may end inside a cell
    return True


def _fit(dialect: Dialect, lines: list[str]) -> float:
    """The share of rows, below any titles, that have the commonest number of columns."""
    widths = [len(row) for row in _rows(dialect, lines)]
    usual = statistics.mode([width for width in widths if width > 1] or [0])
    titles = itertools.takewhile(lambda width: width < usual, widths[: min(widths.count(usual) // 2, 10)])
    return widths.count(usual) / max(len(widths) - len(list(titles)), 1)


def _known_names(dialect: Dialect, lines: list[str], given: tuple[str, ...]) -> int:
    """The most known names in a row near the top. One counts only in a first row that is not "Great review, ..."."""
    rows = _rows(dialect, lines, 20)
    counts = [sum(is_known(cell, given) and len(cell.split()) < 3 for cell in row) * (len(row) > 1) for row in rows]
    opening = counts[:1] if not dialect.skipinitialspace else []
    return max([*opening, *(count for count in counts if count > 1)], default=0)


def _is_table(dialect: Dialect, lines: list[str], given: tuple[str, ...]) -> bool:
    """Whether lines without a known header are rows of columns, and not sentences that have commas."""
    rows, fit = _rows(dialect, lines), _fit(dialect, lines)
    if fit < 0.5:
        return False
    profiles = map(Profile.of, zip(*(row for row in rows if len(row) > 1), strict=False))
    if any(profile.categorical and profile.mean_length < 20 for profile in profiles):
        return True
    has_one_name = len(rows[0]) == 1 and " " not in rows[0][0] and is_known(rows[0][0], given)
    return fit >= 0.7 and not has_one_name and not (dialect.skipinitialspace and dialect.delimiter in ",;")
