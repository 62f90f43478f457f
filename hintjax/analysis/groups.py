"""Which of a table's other columns are groups or dates, and which group each document is in."""

import collections
import itertools
import logging
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool

from hintjax.data.cells import as_text, choices_of, is_blank, label_key
from hintjax.data.columns import dates
from hintjax.data.wording import counted, listed, quoted, say
from hintjax.errors import InputError
from hintjax.text.masking import masked

Columns = Mapping[str, Sequence[Any]]

BLANK, NO_DATE, OTHER = "(blank)", "(no date)", "Other"
LEAST = 10
"""A group of fewer documents could point to a person, so it has no figures or name of its own."""
SMALL = 30
"""A group of fewer documents is marked as small, and never ranked."""

_MOST_GROUPS, _MOST_KEPT, _MOST_KEPT_NUMBERS, _MOST_USUAL = 1_000, 200, 60, 30
_USUAL_GROUPINGS, _MOST_ID_FORMS = 4, 4
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_MOST_NUMBERS, _BANDS = 12, 5
_NAMES_A_CODE = re.compile(
    r"\b(id|code|no|nr|number$|version|store|branch|shop|site|ward|room|region|team|unit|department|week|flight|route"
    r"|lat|latitude|lon|lng|longitude)\b"
)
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
        named = [[value or NO_DATE] for value in dates.periods(column, cells, period)]
        values = sorted({value for (value,) in named} - {NO_DATE})
        if not values:
            example = listed([text for cell in cells if (text := as_text(cell).strip())][:1]) or "nothing"
            raise InputError(f"--by={by}: the column holds no dates; it has {example}. Try --by={column}.")
    elif bands := _bands(column, cells):
        named = [[bands.get(value, value)] for value in _spelt_alike(cells)]
        values = list(dict.fromkeys(bands.values()))
    else:
        named = _choices(cells)
        values = _in_order(_sizes(named))
    if len(values) > _MOST_GROUPS:
        advice = "a longer period" if period else "a column in which a few values repeat"
        raise InputError(f"--by={by} makes {len(values):,} groups, and at most {_MOST_GROUPS:,} fit. Choose {advice}.")
    values += sorted(set(itertools.chain(*named)) - set(values), key=lambda value: (value == BLANK, value))
    places = {value: place for place, value in enumerate(values)}
    members = np.zeros((len(named), len(values)), bool)
    for document, own in enumerate(named):
        members[document, [places[value] for value in own]] = True
    return Grouping(column, period, values, members)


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
    columns = {name: cells for name, cells in columns.items() if not _PERSONAL_NAME.fullmatch(_words(name))}
    check_dates(columns, order)
    for name, cells in with_dates(columns, order).items():
        is_dates = dates.holds_dates(name, cells)
        if is_dates and len(dates.possible_orders(cells)) > 1:
            say(f"{dates.ambiguity(name, cells)} Until then it can be grouped by year at most.", logging.WARNING)
        if is_dates:
            pairs = zip(cells, dates.read_dates(cells, "dmy"), strict=True)
            kept[name] = [as_text(cell).strip() if date else None for cell, date in pairs]
            _say_how_dated(name, columns[name], kept[name], order)
        elif _looks_like_groups(name, cells):
            kept[name] = [as_text(cell).strip() or None for cell in cells]
            _say_how_grouped(name, cells)
    return kept


def check_dates(columns: Columns, order: str | None) -> None:
    """Refuses a column of dates that no one order of day and month reads right, unless `order` settles it."""
    for name, cells in columns.items():
        not_dmy, not_mdy = (dates.contradicting(cells, one) for one in dates.ORDERS[:2])
        wrong = dates.contradicting(cells, order) if order else not_dmy and not_mdy
        if not (wrong or not_dmy or not_mdy) or not dates.holds_dates(name, cells):
            continue
        if not order and (made := dates.swapped(cells)):
            raise InputError(
                f"In the column {name!r}, Excel seems to have swapped day and month where it could: "
                f"{as_text(made[0])[:10]!r} is a date, and {(not_dmy or not_mdy)[0]!r} was left as text. "
                f"Export the file again, or give --dates={'mdy' if not_dmy else 'dmy'} to swap them back."
            )
        if not wrong or (not order and dates.possible_orders(cells) == ("ymd",)):
            continue
        if order and len(wrong) <= max(len(not_dmy), len(not_mdy)) / 10:
            continue  # a few slips, which get no date
        if order and not (not_dmy and not_mdy):
            raise InputError(f"--dates={order} does not fit {wrong[0]!r} in the column {name!r}. Leave it out.")
        raise InputError(
            f"The column {name!r} has dates in both orders: the day is first in {listed(not_mdy[:2])}, and the month "
            f"in {listed(not_dmy[:2])}. Write them one way. If only a few are wrong, give --dates=dmy or --dates=mdy."
        )


def _say_how_dated(name: str, cells: Sequence[Any], read: Sequence[str | None], order: str | None) -> None:
    orders = (order,) if order else dates.possible_orders(cells)
    pairs = [(as_text(cell).strip(), date) for cell, date in zip(cells, read, strict=True) if not is_blank(cell)]
    if len(orders) == 1 and (changed := [(text, date) for text, date in pairs if date and not text.startswith(date)]):
        say(f"{quoted(name)} holds dates: {quoted(changed[0][0])} is read as {changed[0][1]}.")
    if order and (made := dates.swapped(cells)):
        say(f"In {quoted(name)}, swapped back the day and the month of {counted(len(made), 'date')} that Excel made.")
    if unread := [text for text, date in pairs if not date]:
        rows = f"{counted(len(unread), 'cell')}, such as {quoted(unread[0])}"
        say(f"In {quoted(name)}, no date can be read from {rows}. Those rows count under {NO_DATE}.", logging.WARNING)


def _say_how_grouped(name: str, cells: Sequence[Any]) -> None:
    if bands := _bands(name, cells):
        say(f"{quoted(name)} is grouped in bands: {listed(dict.fromkeys(bands.values()))}.")
    elif any(len(own) > 1 for own in _choices(cells)):
        choices = listed(_in_order(_sizes(_choices(cells))), 6)
        say(f"In {quoted(name)} people chose several of {choices}. Each is a group, and the groups overlap.")


def asked_columns(columns: Columns, by: Sequence[str], order: str | None = None) -> dict[str, list[Any]]:
    """Those that `by` names, whatever they look like. Raises what `grouping` would."""
    names = [_parsed(columns, one)[0] for one in by]
    check_dates({name: columns[name] for name in names}, order)
    asked = with_dates({name: columns[name] for name in names}, order)
    for one in by:
        grouping(asked, one)
    return asked


def with_dates(columns: Columns, order: str | None = None) -> dict[str, list[Any]]:
    """The columns, with every date that can be read as `2024-01-31`. A cell that contradicts `order` is emptied."""
    if order not in (None, *dates.ORDERS):
        raise InputError(f"--dates={order}: choose dmy for the day first, mdy for the month, or ymd for the year.")
    read = {name: list(cells) for name, cells in columns.items()}
    for name, cells in columns.items():
        orders = (order,) if order else dates.possible_orders(cells)
        if len(orders) == 1 and dates.holds_dates(name, cells):
            pairs = zip(cells, dates.read_dates(cells, orders[0]), strict=True)
            read[name] = [date.isoformat() if date else cell for cell, date in pairs]
            wrong, made = set(dates.contradicting(cells, orders[0])), set(dates.swapped(cells) if order else ())
            for row, cell in enumerate(cells if wrong or made else ()):
                if cell in wrong:
                    read[name][row] = None
                elif cell in made:
                    read[name][row] = "{0}-{2}-{1}".format(*read[name][row].split("-"))
    return read


def usual_groupings(columns: Columns) -> tuple[str, ...]:
    """The `by` that the report uses by itself, from kept columns: some groups, and the first date.

    Columns of a few numbers are mostly further scores, which restate the label, so they serve only where no other does.
    """
    times: list[str] = []
    worded: list[str] = []
    banded: list[str] = []
    numbered: list[str] = []
    for name, cells in columns.items():
        if dates.holds_dates(name, cells):
            if period := dates.usual_period(cells):
                times.append(f"{name}:{period}")
            continue
        sizes = _sizes(_choices(cells))
        if _bands(name, cells):
            banded.append(name)
        elif 2 <= len(sizes) <= _MOST_USUAL:
            (numbered if _numbers(sizes) else worded).append(name)
    return (*(worded + banded or numbered)[:_USUAL_GROUPINGS], *times[:1])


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


def _choices(cells: Sequence[Any]) -> list[list[str]]:
    """Each cell's groups: several where people tick several choices, and otherwise one."""
    texts = [as_text(cell).strip() for cell in cells]
    choices = [own or [""] for own in choices_of(texts) or ([text] for text in texts)]
    spelt = iter(_spelt_alike(list(itertools.chain(*choices))))
    return [list(dict.fromkeys(itertools.islice(spelt, len(own)))) for own in choices]


def _sizes(named: list[list[str]]) -> collections.Counter[str]:
    return collections.Counter(value for own in named for value in own if value != BLANK)


def _bands(name: str, cells: Sequence[Any]) -> dict[str, str]:
    """Each number's band, from the lowest, where a column has many different amounts. Bands end at round numbers."""
    texts = [as_text(cell).strip() for cell in cells if not is_blank(cell)]
    written = sorted(filter(_NUMBER.fullmatch, texts), key=float)
    if len(set(written)) <= _MOST_NUMBERS or len(written) < 0.8 * len(texts) or _NAMES_A_CODE.search(_words(name)):
        return {}
    numbers = np.array(written, float)
    cuts = np.quantile(numbers, np.arange(1, _BANDS) / _BANDS)
    width = (cuts[-1] - cuts[0]) / (_BANDS - 2) or np.ptp(numbers) / _BANDS
    if not 0 < width < math.inf:
        return {}
    step = max(size for size in np.array([1, 2, 5]) * 10.0 ** math.floor(math.log10(width)) if size <= width * 1.001)
    whole = bool(np.all(numbers % 1 == 0))
    step = max(step, 1) if whole else step
    edges = [edge for edge in np.unique((np.rint(cuts / step) * step).round(10)) if edge > numbers[0]]
    edges = edges or [numbers[0] + step]
    names = [f"under {edges[0]:,.10g}"]
    for low, high in itertools.pairwise(edges):
        top = f"{high - 1:,.10g}" if whole else f"under {high:,.10g}"
        names.append(top if whole and high - low == 1 else f"{low:,.10g} to {top}")
    names.append(f"{edges[-1]:,.10g} and over")
    return {text: names[band] for text, band in zip(written, np.searchsorted(edges, numbers, "right"), strict=True)}


def _in_order(sizes: collections.Counter[str]) -> list[str]:
    if _numbers(sizes):
        return sorted(sizes, key=lambda value: float(value) if _NUMBER.fullmatch(value) else math.inf)
    return sorted(sizes, key=lambda value: (-sizes[value], value))


def _numbers(sizes: collections.Counter[str]) -> bool:
    """A scale may have a word or two, such as "n/a"."""
    return sum(bool(_NUMBER.fullmatch(value)) for value in sizes) > len(sizes) / 2


def _looks_like_groups(name: str, cells: Sequence[Any]) -> bool:
    """Whether a few short values repeat. Names and free text show in the many values that come only once."""
    sizes = _sizes(_choices(cells))
    if _bands(name, cells):  # numbers that never repeat are serial numbers
        return len(sizes) <= 0.9 * sizes.total() and not any(map(_PERSONAL_VALUE.search, sizes))
    most = _MOST_KEPT_NUMBERS if _numbers(sizes) else _MOST_KEPT
    once = sum(size == 1 for size in sizes.values())
    if not 2 <= len(sizes) <= min(most, sizes.total() / 3) or once > max(2, len(sizes) / 2):
        return False
    return not any(len(value) > 80 or _PERSONAL_VALUE.search(value) for value in sizes)


def _words(name: str) -> str:
    """`userName` and `user_name` both give "user name"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
