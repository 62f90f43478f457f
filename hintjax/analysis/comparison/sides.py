"""Which documents `--before` and `--after` name: periods as people write them, or groups."""

import datetime
import re
from typing import NamedTuple

import numpy as np
from dateutil.relativedelta import relativedelta
from jaxtyping import Bool

from hintjax.analysis.groups import Columns, Grouping
from hintjax.data.cells import label_key
from hintjax.data.columns import dates
from hintjax.data.wording import abridged, counted, quoted
from hintjax.errors import InputError

_THROUGH = re.compile(r"\s*(?:\.{2,}|…|–|—|\s(?:to|-)\s|(?<=^\d{4})-(?=\d{4}$))\s*", re.IGNORECASE)
_YEAR, _PART = r"(?P<year>\d{4})", r"(?P<unit>[hqw])(?P<number>\d\d?)"
_FORMS = (
    rf"{_YEAR}(?:\W*{_PART})?",
    rf"{_PART}\W+{_YEAR}",
    rf"{_YEAR}[-/. ](?P<number>\d\d?)",
    rf"(?P<number>\d\d?)[-/. ]{_YEAR}",
)
_MONTHS = {"h": 6, "q": 3}
_LISTED = 40


class Chosen(NamedTuple):
    name: str
    members: Bool[np.ndarray, " documents"]


def choose(columns: Columns, groups: Grouping, before: str, after: str) -> tuple[Chosen, Chosen]:
    """Each side is a period or a group, a range such as `2019-01..2019-06`, or several of those with commas."""
    pick = _in_periods if groups.period else _in_groups
    first, first_names = pick(columns, groups, "before", before.strip())
    second, second_names = pick(columns, groups, "after", after.strip())
    if (first_names & second_names).any():
        raise InputError(
            f"--before={before} and --after={after} overlap. Choose two that share nothing. {what_there_is(groups)}"
        )
    return first, second


def what_there_is(groups: Grouping) -> str:
    """Periods are listed from the latest, which a long list would otherwise lose."""
    sized = [f"{quoted(value)} ({size:,})" for value, size in zip(groups.values, groups.members.sum(0), strict=True)]
    shown = sized[: groups.dated][::-1] if groups.period else sized
    return f"The column {groups.column!r} has, with their documents: {abridged(shown, _LISTED)}."


def _in_periods(columns: Columns, groups: Grouping, flag: str, written: str) -> tuple[Chosen, np.ndarray]:
    """Also returns the members, as what two sides may not share."""
    spans, names = [], []
    for one in [written] if _days(written) else written.split(","):
        ends = _THROUGH.split(one.strip(), maxsplit=1)
        first = _days(ends[0]) if ends[0] else (datetime.date.min,) * 2
        last = _days(ends[-1]) if ends[-1] else (datetime.date.max,) * 2
        if not (first and last and any(ends)):
            raise InputError(
                f"--{flag}={written} is not a period. Write 2023, 2023-Q1, 2023-01, 2023-W05 or 2023-01-31, or a range "
                f"such as 2023-01..2023-06. {what_there_is(groups)}"
            )
        if first[0] > last[1]:
            raise InputError(f"--{flag}={written} ends before it starts. Write the earlier date first.")
        spans.append((first[0], last[1]))
        names.append(" to ".join(ends) if all(ends) else f"{ends[0]} onward" if ends[0] else f"the time to {ends[1]}")
    cells, readings = columns[groups.column], []
    for order in dates.possible_orders(cells):
        days = dates.read_dates(cells, order)
        readings.append([day is not None and any(start <= day <= end for start, end in spans) for day in days])
    if any(reading != readings[0] for reading in readings):
        raise InputError(dates.ambiguity(groups.column, cells))
    members = np.array(readings[0])
    if not members.any():
        raise InputError(f"--{flag}={written}: no document is of that time. {what_there_is(groups)}")
    return Chosen(" and ".join(names), members), members


def _days(written: str) -> tuple[datetime.date, datetime.date] | None:
    """The first and the last day of one period, or None if this is not one."""
    if _THROUGH.search(written):
        return None
    found = next(filter(None, (re.fullmatch(form, written.lower()) for form in _FORMS)), None)
    try:
        if not found:
            return _named_days(written)
        year, unit, number = int(found["year"]), found.groupdict().get("unit"), int(found["number"] or 1)
        if unit == "w":
            return datetime.date.fromisocalendar(year, number, 1), datetime.date.fromisocalendar(year, number, 7)
        months = _MONTHS.get(unit or "", 1) if found["number"] else 12
        start = datetime.date(year, (number - 1) * months + 1, 1)
        return start, start + relativedelta(months=months, days=-1)
    except ValueError:
        return None


def _named_days(written: str) -> tuple[datetime.date, datetime.date] | None:
    """One day, or a month by its name. 03/04/2024 is refused, since it could be either of two days."""
    if len(re.findall(r"\d{4}", written)) != 1 or len(orders := dates.possible_orders([written])) > 1:
        return None
    if not (day := dates.read_dates([written], orders[0])[0]):
        return None
    is_month = len(re.findall(r"\d+", written)) == 1
    return day, day + relativedelta(months=1, days=-1) if is_month else day


def _in_groups(columns: Columns, groups: Grouping, flag: str, written: str) -> tuple[Chosen, np.ndarray]:
    """Also returns which of the groups are named. People who ticked a choice of each side count in both."""
    named, names = np.zeros(len(groups.values), bool), []
    for one in [written] if _matches(groups, written) else written.split(","):
        ends = [one] if _matches(groups, one) else _THROUGH.split(one.strip(), maxsplit=1)
        places = [_place(groups, flag, end) for end in ends]
        if len(ends) > 1 and not all(re.search(r"\d", groups.values[place]) for place in places):
            raise InputError(f"--{flag}={written}: these groups have no order to make a range of. Use commas.")
        named[min(places) : max(places) + 1] = True
        names.append(" to ".join(groups.values[place] for place in sorted(places)))
    return Chosen(" and ".join(names), groups.members @ named), named


def _place(groups: Grouping, flag: str, written: str) -> int:
    if len(found := _matches(groups, written)) != 1:
        problem = f"could be any of {counted(len(found), 'group')}" if found else "is not a group"
        raise InputError(f"--{flag}: {quoted(written.strip())} {problem}. {what_there_is(groups)}")
    return found[0]


def _matches(groups: Grouping, written: str) -> list[int]:
    """The group of this name, or else those whose names start with these whole words: "Economy" for "Economy Class"."""
    key, keys = label_key(written), [label_key(value) for value in groups.values]
    if key in keys:
        return [keys.index(key)]
    return [place for place, one in enumerate(keys) if one.startswith(f"{key} ") and key[-1:].isalpha()]
