"""A text file's columns of numbers and dates, as real ones for a workbook."""

import contextlib
import datetime
import functools
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from hintjax.data.columns import dates

_HEAD = 1_000
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,10})(\.\d{1,9})?", re.ASCII)  # not 007, nor what is long enough to be a code


def typed_rows(header: Sequence[str], rows: Iterable[Sequence[Any]], columns: Collection[int]) -> Iterator[list[Any]]:
    """The first rows show which of `columns` hold numbers or dates. A cell that would lose anything stays text."""
    rows = iter(rows)
    head = list(itertools.islice(rows, _HEAD))
    readers = {column: _reader(header[column], [row[column] for row in head]) for column in columns}
    for row in itertools.chain(head, rows):
        typed = list(row)
        for column, read in readers.items():
            if read and isinstance(row[column], str):
                typed[column] = read(row[column])
        yield typed


def _reader(name: str, cells: list[Any]) -> Callable[[str], Any] | None:
    texts = [cell for cell in cells if isinstance(cell, str) and cell.strip()]
    digits = [text for text in texts if text.isdigit()]
    if sum(bool(_NUMBER.fullmatch(text)) for text in texts) > 0.8 * len(texts):
        return _number if all(map(_NUMBER.fullmatch, digits)) else None
    orders = dates.possible_orders(texts)
    if len(orders) == 1 and not digits and dates.holds_dates(name, texts):
        return functools.lru_cache(10_000)(functools.partial(_date, order=orders[0]))
    return None


def _number(text: str) -> Any:
    if not _NUMBER.fullmatch(text):
        return text
    return float(text) if "." in text else int(text)


def _date(text: str, order: str) -> Any:
    if ":" in text:
        with contextlib.suppress(ValueError):
            return datetime.datetime.fromisoformat(text)
        return text
    has_day = len(re.findall(r"\d+", text)) > 1 and not re.fullmatch(r"\d+\W\d+", text)
    is_phrase = len(text.split()) > 4  # "Reviewed in Spain on 3 May 2024" says more than its date
    return (has_day and not is_phrase and dates.read_dates([text], order)[0]) or text
