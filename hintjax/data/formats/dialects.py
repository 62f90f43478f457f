"""Works out a text table's separator and quote marks by trying each on the first rows."""

import collections
import csv
import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator

from hintjax.data.cells import Profile
from hintjax.data.names import TEXT, has_role, is_known

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
NO_SEPARATOR = "\udfff"  # the csv module wants one; no decoded text holds this
_TRIAL_ROWS = 200


@dataclasses.dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    escape: str | None = None
    padded: bool = False

    def parse(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.padded,
            strict=strict,
        )


@dataclasses.dataclass(frozen=True)
class _Trial:
    """The first rows under one dialect. `fit` is the share that parse and have the commonest width."""

    dialect: Dialect
    rows: list[list[str]]
    errors: int
    width: int
    fit: float

    @classmethod
    def of(cls, dialect: Dialect, lines: list[str], whole: bool) -> "_Trial":
        rows: list[list[str]] = []
        errors, remaining = 0, iter(lines)
        reader = dialect.parse(remaining)
        while len(rows) < _TRIAL_ROWS:
            try:
                row = next(reader)
            except StopIteration:
                break
            except csv.Error as error:
                errors += whole or "end of data" not in str(error)
            else:
                if any(cell.strip() for cell in row):
                    rows.append(row)
        widths = collections.Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (1, 0)
        titles = sum(1 for _ in itertools.takewhile(lambda row: len(row) < width, rows[: min(count // 2, 10)]))
        return cls(dialect, rows, errors, width, count / max(len(rows) + errors - titles, 1))

    def known_names(self, given: tuple[str, ...]) -> int:
        """The most known names in any of the first rows, where the separator sets them apart."""
        rows = [row for row in self.rows[:20] if len(row) > 1]
        counts = [sum(is_known(cell, given) and len(cell.split()) < 3 for cell in row) for row in rows]
        # A single name counts only at the very top: a sentence may well begin with "Great review, ...".
        opens = bool(rows) and rows[0] is self.rows[0] and not self.is_spaced()
        return max((count for index, count in enumerate(counts) if count > 1 or (index == 0 and opens)), default=0)

    def is_spaced(self) -> bool:
        """Whether a space follows the separator nearly everywhere, the first full row included."""
        needs_quotes = re.compile(rf'["\r\n{re.escape(self.dialect.separator)}]')  # such a cell may have no space
        rows = [
            [
                cell.startswith(" ")
                for cell in row[1:]
                if cell.startswith(" ") or (cell and not needs_quotes.search(cell))
            ]
            for row in self.rows
            if len(row) >= max(self.width, 2)
        ]
        spaces = [spaced for row in rows for spaced in row]
        return bool(spaces) and all(rows[0]) and sum(spaces) >= 0.8 * len(spaces)


def find_dialect(lines: list[str], whole: bool, given: tuple[str, ...], separator: str | None = None) -> Dialect | None:
    """The dialect of a table's first lines (`whole` if they are all), or None if they hold a single column."""
    if separator:
        return _best_quoting(separator, lines, whole).dialect
    text = "".join(lines)
    trials = [_best_quoting(mark, lines, whole) for mark in SEPARATORS if mark in text]
    if not trials:
        return None
    best = max(trials, key=lambda trial: (trial.known_names(given), trial.fit))
    if best.known_names(given):
        return best.dialect
    first = text.lstrip().splitlines()[0].strip().strip('"') if text.strip() else ""
    if " " not in first and (has_role(first, TEXT) or first in given) and not _has_labels(best):
        return None
    for trial in sorted(trials, key=lambda trial: -trial.fit):
        is_prose = trial.dialect.padded and trial.dialect.separator in ",;"
        if (trial.fit >= 0.7 and not is_prose) or (trial.fit >= 0.5 and _has_labels(trial)):
            return trial.dialect
    return None


def _has_labels(trial: _Trial) -> bool:
    rows = [row for row in trial.rows if len(row) == trial.width > 1]
    profiles = [Profile.of(column) for column in zip(*rows, strict=True)]
    return trial.fit >= 0.5 and any(profile.categorical and profile.mean_length < 20 for profile in profiles)


def _best_quoting(separator: str, lines: list[str], whole: bool) -> _Trial:
    """Standard quoting, unless another kind clearly fits better."""
    text, mark = "".join(lines), re.escape(separator)
    best = _Trial.of(Dialect(separator), lines, whole)

    def attempt(**changes: str | bool | None) -> _Trial:
        return _Trial.of(dataclasses.replace(best.dialect, **changes), lines, whole)  # type: ignore[arg-type]

    if separator + " " in text:
        padded = attempt(padded=True)
        if (best.is_spaced() and padded.errors <= best.errors) or padded.fit > best.fit:
            best = padded
    if best.errors and '\\"' in text and not (escaped := attempt(escape="\\")).errors:
        best = escaped
    if single := len(re.findall(rf"(?:^|{mark}) ?'[^\n]*'(?:{mark}|\r?$)", text, re.MULTILINE)):
        is_usual = single >= min(len(lines), _TRIAL_ROWS) / 2 and not re.search(rf'(?:^|{mark})"', text, re.MULTILINE)
        for trial in (attempt(quote="'"), attempt(quote="'", escape="\\")):
            if not trial.errors and (trial.fit > best.fit or (trial.fit == best.fit and is_usual)):
                return trial
    if separator == "\t" and best.errors and (bare := attempt(quote=None)).fit == 1:
        return bare
    return best
