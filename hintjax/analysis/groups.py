"""Which of a table's other columns are groups or dates, and which group each document is in."""

import collections
import logging
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool

from hintjax.data.cells import as_text, label_key
from hintjax.data.columns import dates
from hintjax.data.wording import listed
from hintjax.errors import InputError
from hintjax.text.masking import masked

_log = logging.getLogger(__name__)

Columns = Mapping[str, Sequence[Any]]

BLANK, NO_DATE, OTHER = "(blank)", "(no date)", "Other"
LEAST = 10
"""A group of fewer documents could point to a person, so it has no figures or name of its own."""
SMALL = 30
"""A group of fewer documents is marked as small, and never ranked."""

_MOST_GROUPS, _MOST_KEPT, _MOST_KEPT_NUMBERS, _MOST_USUAL = 1_000, 200, 60, 30
_USUAL_GROUPINGS, _MOST_ID_FORMS = 4, 4
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_PERSON = (
    "user|customer|client|reviewer|author|guest|patient|passenger|respondent|member|person|employee|agent|contact|"
    "student|buyer|sender|profile|manager|owner|doctor|driver|host|rep"
)
_PART_OF_NAME = "first|last|full|given|family|middle|display|screen|nick|sur|fore|your|staff"
_PERSONAL_NAME = re.compile(
    rf"(.* )?({_PERSON}|{_PART_OF_NAME})( ?s)? ?names?( .*)?"
    rf"|names?( \d+| optional| of (the )?({_PERSON}))?"
    rf"|({_PERSON})( ?(id|number|no))?|(row |review |response )?(id|uuid|guid)|.* by|nom|prénom|(vor|nach)name|nombre"
    r"|(.* )?(e ?mail|address|street|phone|telephone|mobile number|postcode|zip|ip|dob|birth\w*|born|handle)( .*)?"
)
_PERSONAL_VALUE = re.compile(
    r"@\w|://|www\.|(\d[ ()+.-]{0,2}){8}|\d+\w?,? (\w+ ){1,3}(street|st|road|rd|avenue|ave|lane|drive|way|blvd)\b",
    re.IGNORECASE,
)


class Grouping(NamedTuple):
    """The groups that one `by` makes.

    Attributes:
        period: "year", "quarter", "month" or "week" where the column is of dates.
        values: The groups: dates and numbers in order, others from the largest. `BLANK` or `NO_DATE` is last.
        members: Whether each document is in each of `values`. Where people tick several choices, groups overlap.
    """

    column: str
    period: str | None
    values: list[str]
    members: Bool[np.ndarray, "documents groups"]

    @property
    def dated(self) -> int:
        """How many of `values` are periods of time. They come first."""
        return sum(value[0].isdigit() for value in self.values) if self.period else 0


def grouping(columns: Columns, by: str) -> Grouping:
    """`by` is a column's name, as in `cabin`, or that of a column of dates with a period, as in `date:year`."""
    column, period = _parsed(columns, by)
    cells = columns[column]
    if period is None and dates.holds_dates(column, cells):
        period = dates.usual_period(cells) or "month"
    if period:
        found = dates.periods(column, cells, period)
        named = [value or NO_DATE for value in found]
        values = sorted(set(named) - {NO_DATE})
        if not values:
            example = listed([text for cell in cells if (text := as_text(cell).strip())][:1]) or "nothing"
            raise InputError(f"--by={by}: the column holds no dates; it has {example}. Try --by={column}.")
    else:
        named = _spelt_alike(cells)
        values = _in_order(collections.Counter(value for value in named if value != BLANK))
    if len(values) > _MOST_GROUPS:
        advice = "a longer period" if period else "a column in which a few values repeat"
        raise InputError(f"--by={by} makes {len(values):,} groups, and at most {_MOST_GROUPS:,} fit. Choose {advice}.")
    values += sorted(set(named) - set(values))
    places = {value: place for place, value in enumerate(values)}
    return Grouping(column, period, values, np.eye(len(values), dtype=bool)[[places[value] for value in named]])


def folded(groups: Grouping) -> Grouping:
    """The groups with those of under `LEAST` documents as one, `OTHER`, which is last.

    Where that is itself too small, it joins the smallest group or the nearest period, as in "First + Other". Leaving
    it out would not do, since the total less the other groups would give it away.
    """
    sizes = groups.members.sum(0)
    if sizes.min(initial=LEAST) >= LEAST:
        return groups
    small = (sizes < LEAST) | [label_key(value) == label_key(OTHER) for value in groups.values]
    kept, others = np.flatnonzero(~small), groups.members[:, small].any(1)
    values, members = [groups.values[number] for number in kept], groups.members[:, kept]
    if others.sum() >= LEAST or not len(kept):
        return groups._replace(values=[*values, OTHER], members=np.column_stack([members, others]))
    host = int(np.argmin(abs(kept - small.argmax()) if groups.period else sizes[kept]))
    values[host] = f"{values[host]} + {OTHER}"
    members[:, host] |= others
    return groups._replace(values=values, members=members)


def identify_people(ids: Sequence[Any], column: str | None) -> bool:
    """False only for serial numbers, such as 17 or "review-17", under a heading that does not speak of a person."""
    texts = [str(one) for one in ids]
    forms = {re.sub(r"\d+", "0", text) for text in texts}
    if len(forms) > _MOST_ID_FORMS or not all("0" in form for form in forms):
        return True
    names_a_person = re.search(rf"\b({_PERSON}|staff|account|uid)", _words(" ".join([column or "", *forms])))
    return bool(names_a_person) or any(masked(text) != text for text in texts)


def kept_columns(columns: Columns, order: str | None = None) -> dict[str, list[Any]]:
    """Those that look like groups or dates, as text. Leave out the text's and the label's columns first.

    A date becomes `2024-01-31`, without its time. Where day and month could be either and `order` does not say, the
    cells stay as they were written, with a warning.
    """
    kept: dict[str, list[Any]] = {}
    for name, cells in with_dates(columns, order).items():
        if _PERSONAL_NAME.fullmatch(_words(name)):
            continue
        is_dates = dates.holds_dates(name, cells)
        if is_dates and len(dates.possible_orders(cells)) > 1:
            _log.warning("%s Until then it can be grouped by year only.", dates.ambiguity(name, cells))
        if is_dates:
            pairs = zip(cells, dates.read_dates(cells, "dmy"), strict=True)
            kept[name] = [as_text(cell).strip() if date else None for cell, date in pairs]
        elif _looks_like_groups(cells):
            kept[name] = [as_text(cell).strip() or None for cell in cells]
    return kept


def asked_columns(columns: Columns, by: Sequence[str], order: str | None = None) -> dict[str, list[Any]]:
    """Those that `by` names, whatever they look like. Raises what `grouping` would."""
    names = [_parsed(columns, one)[0] for one in by]
    asked = with_dates({name: columns[name] for name in names}, order)
    for one in by:
        grouping(asked, one)
    return asked


def with_dates(columns: Columns, order: str | None = None) -> dict[str, list[Any]]:
    """The columns, with every date that can be read as `2024-01-31`. `order` is "dmy" or "mdy"."""
    if order not in (None, *dates.ORDERS):
        raise InputError(f"--dates={order}: choose dmy for the day first, or mdy for the month first.")
    read = {name: list(cells) for name, cells in columns.items()}
    for name, cells in columns.items():
        orders = (order,) if order else dates.possible_orders(cells)
        if len(orders) == 1 and dates.holds_dates(name, cells):
            pairs = zip(cells, dates.read_dates(cells, orders[0]), strict=True)
            read[name] = [date.isoformat() if date else cell for cell, date in pairs]
    return read


def usual_groupings(columns: Columns) -> tuple[str, ...]:
    """The `by` that the report uses by itself, from kept columns: some groups, and the first date.

    Columns of numbers are mostly further scores, which restate the label, so they serve only where no other does.
    """
    times: list[str] = []
    worded: list[str] = []
    numbered: list[str] = []
    for name, cells in columns.items():
        if dates.holds_dates(name, cells):
            if period := dates.usual_period(cells):
                times.append(f"{name}:{period}")
            continue
        sizes = collections.Counter(value for value in _spelt_alike(cells) if value != BLANK)
        if 2 <= len(sizes) <= _MOST_USUAL:
            (numbered if _numbers(sizes) else worded).append(name)
    return (*(worded or numbered)[:_USUAL_GROUPINGS], *times[:1])


def _parsed(columns: Columns, by: str) -> tuple[str, str | None]:
    names = {label_key(name): name for name in columns} | {name: name for name in columns}
    if column := names.get(by, names.get(label_key(by))):
        return column, None
    name, _, period = by.rpartition(":")
    if column := names.get(name, names.get(label_key(name))):
        if period.lower() not in dates.PERIODS:
            raise InputError(f"--by={by}: there is no period {period!r}. Choose from {', '.join(dates.PERIODS)}.")
        return column, period.lower()
    choices = f"The columns to group by are {listed(columns, 20)}." if columns else "There are no columns to group by."
    raise InputError(
        f"--by={by}: there is no such column. {choices} Training keeps only the columns that look like groups or "
        "dates; with --data, any column of that file will do."
    )


def _spelt_alike(cells: Sequence[Any]) -> list[str]:
    """Each cell in the commonest spelling of its value, so that "economy " and "Economy" are one group."""
    texts = [as_text(cell).strip() or BLANK for cell in cells]
    commonest: dict[str, str] = {}
    spelling = {}
    for text, _ in collections.Counter(texts).most_common():
        spelling[text] = commonest.setdefault(label_key(text), text)
    return [spelling[text] for text in texts]


def _in_order(sizes: collections.Counter[str]) -> list[str]:
    if _numbers(sizes):
        return sorted(sizes, key=lambda value: float(value) if _NUMBER.fullmatch(value) else math.inf)
    return sorted(sizes, key=lambda value: (-sizes[value], value))


def _numbers(sizes: collections.Counter[str]) -> bool:
    """A scale may have a word or two, such as "n/a"."""
    return sum(bool(_NUMBER.fullmatch(value)) for value in sizes) > len(sizes) / 2


def _looks_like_groups(cells: Sequence[Any]) -> bool:
    """Whether a few short values repeat. Names and free text show in the many values that come only once."""
    sizes = collections.Counter(value for value in _spelt_alike(cells) if value != BLANK)
    most = _MOST_KEPT_NUMBERS if _numbers(sizes) else _MOST_KEPT
    once = sum(size == 1 for size in sizes.values())
    if not 2 <= len(sizes) <= min(most, sizes.total() / 3) or once > max(2, len(sizes) / 2):
        return False
    return not any(len(value) > 80 or _PERSONAL_VALUE.search(value) for value in sizes)


def _words(name: str) -> str:
    """`userName` and `user_name` both give "user name"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
