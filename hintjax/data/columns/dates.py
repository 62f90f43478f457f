"""A column of dates as people write them, and the years, quarters, months or weeks that they fall in."""

import contextlib
import datetime
import re
from collections.abc import Callable, Sequence
from typing import Any

from hintjax.data.cells import as_text, is_blank
from hintjax.errors import InputError

Dates = list[datetime.date | None]

PERIODS: dict[str, Callable[[datetime.date], str]] = {  # the names of each kind sort in the order of time
    "year": lambda date: f"{date.year}",
    "quarter": lambda date: f"{date.year}-Q{(date.month + 2) // 3}",
    "month": lambda date: f"{date.year}-{date.month:02}",
    "week": lambda date: "{}-W{:02}".format(*date.isocalendar()),
}
ORDERS = ("dmy", "mdy")

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)[-/. ](\d\d?)[-/. ]\d\d(\d\d)?(?![\d:])")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_VERSION = re.compile(r"\d{1,3}\.\d+\.\d")
_NAMES_A_DATE = re.compile(r"date|datum|fecha|tarih|time|year|created|posted|submitted|日期|时间", re.IGNORECASE)
_DEFAULTS = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 1)
_YEARS = range(1950, 2100)
_SAMPLE, _READABLE = 200, 0.8
_LEAST_PERIODS, _DOCUMENTS_A_PERIOD = 4, 30


def holds_dates(name: str, cells: Sequence[Any]) -> bool:
    """Whether most of the filled cells are dates. Plain numbers are only where the column's name says so."""
    filled = [cell for cell in cells if not is_blank(cell)]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if not _NAMES_A_DATE.search(name):
        if "version" in name.lower():  # 8.12.10
            return False
        sample = [None if _NUMBER.fullmatch(as_text(cell).strip()) else cell for cell in sample]
    dates = read_dates(sample, "dmy")
    return len(dates) - dates.count(None) > _READABLE * len(dates)


def read_dates(cells: Sequence[Any], order: str) -> Dates:
    """None for a cell that is no date. A month alone is its first day."""
    texts = [as_text(cell).strip() for cell in cells]
    dates = {text: _date(text, order) for text in set(texts)}
    return [dates[text] for text in texts]


def possible_orders(cells: Sequence[Any]) -> tuple[str, ...]:
    """The one order that the cells leave, or both where a date such as 03/04/2024 could be either."""
    matches = [_YEAR_LAST.search(cell) for cell in cells if isinstance(cell, str)]
    pairs = {(int(match[1]), int(match[2])) for match in matches if match}
    if not pairs:
        return ORDERS[:1]
    day_first = any(first > 12 >= second for first, second in pairs)
    month_first = any(second > 12 >= first for first, second in pairs)
    if day_first == month_first:
        return ORDERS
    return ("dmy",) if day_first else ("mdy",)


def periods(name: str, cells: Sequence[Any], period: str) -> list[str | None]:
    """Each cell's period. Day and month may be in doubt only where that changes nothing, as for years."""
    readings = []
    for order in possible_orders(cells):
        readings.append([PERIODS[period](date) if date else None for date in read_dates(cells, order)])
    if readings[0] != readings[-1]:
        raise InputError(ambiguity(name, cells))
    return readings[0]


def first_day(period: str) -> datetime.date | None:
    """Of a period as `periods` names it."""
    year, _, part = period.partition("-")
    if not year.isdigit():
        return None
    if part.startswith("W"):
        return datetime.date.fromisocalendar(int(year), int(part[1:]), 1)
    return datetime.date(int(year), 3 * int(part[1:]) - 2 if part.startswith("Q") else int(part or 1), 1)


def ambiguity(name: str, cells: Sequence[Any]) -> str:
    readings = zip(cells, read_dates(cells, "dmy"), read_dates(cells, "mdy"), strict=True)
    example = next((cell for cell, one, other in readings if one != other), cells[0])
    return (
        f"In the column {name!r}, a date such as {example!r} could have the day or the month first. "
        "Say which with --dates=dmy or --dates=mdy."
    )


def usual_period(cells: Sequence[Any]) -> str | None:
    """The longest period that shows a course of time, with enough documents in each. None if all fall in one."""
    orders = possible_orders(cells)
    dates = [date for date in read_dates(cells, orders[0]) if date]
    kinds = ["year"] if len(orders) > 1 else list(PERIODS)
    chosen = None
    for kind in kinds:
        count = len(set(map(PERIODS[kind], set(dates))))
        if chosen and len(dates) < count * _DOCUMENTS_A_PERIOD:
            break
        if count > 1 and (chosen is None or count > chosen[1]):
            chosen = kind, count
        if count >= _LEAST_PERIODS:
            break
    return chosen[0] if chosen else None


def _date(text: str, order: str) -> datetime.date | None:
    from dateutil import parser

    if not 4 <= len(text) <= 60 or _VERSION.fullmatch(text):
        return None
    if _NUMBER.fullmatch(text):
        return _numbered(float(text.replace(",", ".")))
    with contextlib.suppress(ValueError):
        return _real(datetime.datetime.fromisoformat(text).date())  # much faster
    day_first = order == "dmy" and bool(_YEAR_LAST.search(text))
    try:
        one, other = (parser.parse(text, default=day, dayfirst=day_first, ignoretz=True).date() for day in _DEFAULTS)
    except (ValueError, ArithmeticError):
        return None
    return _real(one) if one == other else None  # they differ if the year or the month is not written


def _real(date: datetime.date) -> datetime.date | None:
    """Databases write 0001-01-01 or 9999-12-31 for no date."""
    return date if 1500 < date.year < _YEARS.stop else None


def _numbered(number: float) -> datetime.date | None:
    """A year, Excel's count of days, 20240131, or Unix time in seconds or milliseconds."""
    if number in _YEARS:
        return datetime.date(int(number), 1, 1)
    if 25_000 < number < 73_000:
        return datetime.date(1899, 12, 30) + datetime.timedelta(int(number))
    if number // 10_000 in _YEARS:
        with contextlib.suppress(ValueError):
            return datetime.date.fromisoformat(str(int(number)))
    for seconds in (number, number / 1000):
        if 5e8 < seconds < 4e9:
            return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
    return None
