"""A column of dates as people write them, and the years, quarters, months or weeks that they fall in."""

import contextlib
import datetime
import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from hintjax.data.cells import as_text, is_blank
from hintjax.errors import InputError
from hintjax.text.headings import name_key

Dates = list[datetime.date | None]

PERIODS: dict[str, Callable[[datetime.date], str]] = {  # the names of each kind sort in the order of time
    "year": lambda date: f"{date.year}",
    "quarter": lambda date: f"{date.year}-Q{(date.month + 2) // 3}",
    "month": lambda date: f"{date.year}-{date.month:02}",
    "week": lambda date: "{}-W{:02}".format(*date.isocalendar()),
}
ORDERS = ("dmy", "mdy", "ymd")

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)[-/. ](\d\d?)[-/. ](\d\d(?:\d\d)?)(?![\d:])")
_ISO = re.compile(r"\d{4}-(\d\d)-(\d\d)")
# A date anywhere in a cell. A month's name has been replaced by its number in angle brackets.
_DAY, _MONTH, _YEAR = r"(?<![\d<])(?P<day>\d\d?)", r"<(?P<month>\d+)>", r"(?<!\d)(?P<year>\d{4})(?!\d)"
_PHRASES = (
    rf"{_DAY}[^\d<]{{0,6}}{_MONTH}[^\d<]{{0,7}}{_YEAR}",
    rf"{_MONTH}\W{{0,2}}{_DAY}[^\d<]{{1,4}}(?:[\d:]{{8}} \S* ?)?{_YEAR}",
    rf"{_YEAR}[^\d<]{{0,4}}{_MONTH}(?:\W{{0,2}}{_DAY}(?![\d:]))?",
    rf"{_MONTH}[^\d<]{{0,7}}{_YEAR}",
    rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월](?: ?{_DAY})?",
    rf"(?<![\w-]){_YEAR}(?:[-/]|\. ?)(?P<month>\d\d?)(?:[-/]|\. ?){_DAY}(?![\d-])",
    rf"^{_DAY}\W{{1,2}}{_MONTH}\W{{1,2}}(?P<year>\d\d)$",
)
_MONTH_ALONE = rf"^{_MONTH}\.? ?[-/'’ ](?P<year>\d\d)$"  # Excel's Jan-24
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_VERSION = re.compile(r"\d{1,3}\.\d+\.\d")
_NAMES_A_DATE = re.compile(
    r"(?<!candi)(?<!man)date[ds]?\b|datum|fecha|tarih|timestamp|created|posted|submitted|日期|时间"
)
_NAMES_A_TIME = re.compile(r"time\b|\b(?:year|month|yearmonth|period|wave|jahr|monat|année|mois|año|mes)\b")
_DEFAULTS = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 1)
_YEARS, _EXCEL_DAYS = range(1950, 2100), range(25_000, 73_000)
_AGO = re.compile(r"\b(?:ago|yesterday|today|vor|gestern|il y a|hace|há|fa|geleden|önce|назад)\b|前", re.IGNORECASE)
_FURTHER_LOCALES = ("en", "en_GB", "de_AT", "sr", "sr_Latn", "mk", "is", "sq", "ka", "az")
_SAMPLE, _READABLE = 200, 0.8
_LEAST_PERIODS, _DOCUMENTS_A_PERIOD = 4, 30


def holds_dates(name: str, cells: Sequence[Any]) -> bool:
    """Whether most of the filled cells are dates. Plain numbers are only where the column's name says so."""
    filled = [cell for cell in cells if not is_blank(cell)]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    numbers = [float(text.replace(",", ".")) for cell in sample if _NUMBER.fullmatch(text := as_text(cell).strip())]
    days = [number for number in numbers if int(number) in _EXCEL_DAYS]
    # "Income per year" and "Response time" have amounts that could be Excel's days, of a whole century.
    is_time = _NAMES_A_TIME.search(name_key(name)) and max(days, default=0) - min(days, default=0) < 4_000
    if not (is_time or _NAMES_A_DATE.search(name_key(name))):
        if "version" in name.lower():  # 8.12.10
            return False
        sample = [None if _NUMBER.fullmatch(as_text(cell).strip()) else cell for cell in sample]
    dates = read_dates(sample, "dmy")
    ago = sum(date is None and bool(_AGO.search(as_text(cell))) for cell, date in zip(sample, dates, strict=True))
    return any(dates) and len(dates) - dates.count(None) > _READABLE * (len(dates) - ago)


def read_dates(cells: Sequence[Any], order: str) -> Dates:
    """None for a cell that is no date. A month alone is its first day. See also `contradicting`."""
    texts = [as_text(cell).strip() for cell in cells]
    dates = {text: _date(text, order) for text in set(texts)}
    if unread := [text for text, date in dates.items() if not date and len(text) <= 120 and re.search(r"\d\d", text)]:
        dates |= _in_phrases(unread, order)
    return [dates[text] for text in texts]


def possible_orders(cells: Sequence[Any]) -> tuple[str, ...]:
    """The one order that the cells leave, or several where a date such as 03/04/2024 could be in either."""
    found = set(filter(None, map(_three_numbers, cells)))
    if not found:
        return ORDERS[:1]
    day_first = any(first > 12 >= second for first, second, _ in found)
    month_first = any(second > 12 >= first for first, second, _ in found)
    orders = ORDERS[:2] if day_first == month_first else ("dmy",) if day_first else ("mdy",)
    firsts, seconds, lasts = map(set, zip(*found, strict=True))
    if min(firsts) > 12 >= max(seconds) and min(lasts) >= 1 and max(lasts) <= 31:
        # In 24/01/03, the year is the end that varies less.
        years, days = max(firsts) - min(firsts), max(lasts) - min(lasts)
        if max(firsts) > 31 or (days >= 20 and years <= days / 2):
            return ("ymd",)
        if days > max(years, 5):
            return (*orders, "ymd")
    return orders


def contradicting(cells: Sequence[Any], order: str) -> list[Any]:
    """The cells that cannot be in this order, as 01/13/2024 cannot have the day first."""
    found = ((cell, numbers) for cell in cells if (numbers := _three_numbers(cell)))
    return [cell for cell, numbers in found if numbers[order.index("m")] > 12 or numbers[order.index("d")] > 31]


def swapped(cells: Sequence[Any]) -> list[Any]:
    """The dates whose day and month Excel swapped. It does so where it can, and leaves the other cells as text."""
    made = [(cell, found) for cell in cells if (found := _ISO.match(as_text(cell)))]
    left = list(filter(None, map(_three_numbers, cells)))
    is_split = all(int(found[2]) <= 12 for _, found in made) and all(max(numbers[:2]) > 12 for numbers in left)
    is_clear = len({found[0] for _, found in made}) >= 3 and len(set(left)) >= 3
    return [cell for cell, found in made if found[1] != found[2]] if is_split and is_clear else []


def _three_numbers(cell: Any) -> tuple[int, ...] | None:
    found = _YEAR_LAST.search(cell) if isinstance(cell, str) else None
    return tuple(map(int, found.groups())) if found else None


def periods(name: str, cells: Sequence[Any], period: str) -> list[str | None]:
    """Each cell's period. Day and month may be in doubt only where that changes nothing, as for years."""
    readings = []
    for order in possible_orders(cells):
        readings.append([PERIODS[period](date) if date else None for date in read_dates(cells, order)])
    if any(reading != readings[0] for reading in readings):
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
    first, *_, last = possible_orders(cells)
    readings = zip(cells, read_dates(cells, first), read_dates(cells, last), strict=True)
    example = next((cell for cell, one, other in readings if one != other), cells[0])
    return (
        f"In the column {name!r}, a date such as {example!r} could have the day or the "
        f"{'year' if last == 'ymd' else 'month'} first. Say which with --dates={first} or --dates={last}."
    )


def usual_period(cells: Sequence[Any]) -> str | None:
    """The longest period that shows a course of time, with enough documents in each. None if all fall in one."""
    orders = possible_orders(cells)
    dates = [date for date in read_dates(cells, orders[0]) if date]
    kinds = list(PERIODS) if len(orders) == 1 else [] if "ymd" in orders else ["year"]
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
    is_numbers = bool(_YEAR_LAST.search(text))
    parse = functools.partial(
        parser.parse, dayfirst=is_numbers and order == "dmy", yearfirst=is_numbers and order == "ymd"
    )
    try:
        one, other = (parse(text, default=day, ignoretz=True).date() for day in _DEFAULTS)
    except (ValueError, ArithmeticError):
        return None
    return _real(one) if one == other else None  # they differ if the year or the month is not written


def _in_phrases(texts: list[str], order: str) -> dict[str, datetime.date | None]:
    """The date inside each text, with the months' names in the language that most of the texts are in."""
    pattern, languages = _month_names()
    used = [name for text in texts for name in pattern.findall(text.lower())]
    months: dict[str, int] = {}
    for names in sorted(languages, key=lambda names: -sum(name in names for name in used)):
        months = names | months  # listopad is November in Polish, and October in Croatian
    marked = {text: pattern.sub(lambda name: f"<{months[name[0]]}>", text.lower()) for text in texts}
    ends = {found["year"] for text in marked.values() if (found := re.search(_MONTH_ALONE, text))}
    phrases = (*_PHRASES, _MONTH_ALONE) if len(ends) <= 12 else _PHRASES  # so many are days, not years
    dates = {}
    for text, own in marked.items():
        if numbers := _YEAR_LAST.search(text):
            dates[text] = _date(numbers[0], order)
        elif found := next(filter(None, (re.search(phrase, own) for phrase in phrases)), None):
            year, day = int(found["year"]), int(found.groupdict().get("day") or 1)
            with contextlib.suppress(ValueError):
                dates[text] = _real(datetime.date(year + 2000 * (year < 50), int(found["month"]), day))
    return dates


@functools.cache
def _month_names() -> tuple[re.Pattern[str], list[dict[str, int]]]:
    """A pattern for any month's name, and each language's names with their numbers, from ICU. English is first."""
    import stopwordsiso
    from icu4py.messageformat import MessageFormat

    languages = []
    for language in [*_FURTHER_LOCALES, *sorted(stopwordsiso.langs())]:
        forms = MessageFormat("{0,date,MMMM|MMM|LLLL|LLL}", f"{language}@calendar=gregorian")
        written = {month: forms.format({"0": datetime.datetime(2024, month, 15)}) for month in range(1, 13)}
        names = {name.strip("."): month for month, text in written.items() for name in text.lower().split("|")}
        languages.append({name: month for name, month in names.items() if len(name) > 2 and name[0].isalpha()})
    longest_first = sorted({name for names in languages for name in names}, key=len, reverse=True)
    return re.compile(rf"(?<![^\W\d])(?:{'|'.join(map(re.escape, longest_first))})(?![^\W\d])"), languages


def _real(date: datetime.date) -> datetime.date | None:
    """Databases write 0001-01-01 or 9999-12-31 for no date."""
    return date if 1500 < date.year < _YEARS.stop else None


def _numbered(number: float) -> datetime.date | None:
    """A year, 202401, Excel's count of days, 20240131, or Unix time in seconds or milliseconds."""
    if number in _YEARS:
        return datetime.date(int(number), 1, 1)
    if number // 100 in _YEARS and number % 100 in range(1, 13):
        return datetime.date(int(number // 100), int(number % 100), 1)
    if int(number) in _EXCEL_DAYS:
        return datetime.date(1899, 12, 30) + datetime.timedelta(int(number))
    if number // 10_000 in _YEARS:
        with contextlib.suppress(ValueError):
            return datetime.date.fromisoformat(str(int(number)))
    for seconds in (number, number / 1000):
        if 5e8 < seconds < 4e9:
            return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
    return None
