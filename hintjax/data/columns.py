"""Chooses a table's text, label and id columns: by flag, then by name, then by content."""

import dataclasses
import logging
import re
from collections.abc import Sequence
from typing import Any

from hintjax.data.cells import Profile, as_text
from hintjax.data.label_cells import is_tick_box
from hintjax.data.names import ID, LABEL, RATING, TAGS, TEXT, has_role, is_positional, name_key
from hintjax.data.ratings import RatingStyle
from hintjax.data.records import ReadOptions, Request
from hintjax.data.wording import listed, quoted
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

_Profiles = dict[str, Profile]


def choose_columns(table: str, columns: tuple[str, ...], head: list[tuple[Any, ...]], request: Request) -> ReadOptions:
    """The request's options, with the columns named as the table names them. `head` is its first rows."""
    options, prefer = request.options, request.prefer
    texts = [_flagged(name, "--text_column", table, columns) for name in options.text_columns]
    id_column = options.id_column and _flagged(options.id_column, "--id_column", table, columns)
    if options.tag_columns and options.target not in ("tags", "none"):
        raise InputError(
            "--label_column is given several times, which only --target=tags can use. Add that, or give one."
        )
    if request.labels == "ignored":
        labels = [found for name in options.label_columns if (found := _find(name, columns))]
    else:
        labels = [_flagged(name, "--label_column", table, columns) for name in options.label_columns]
    if both := set(labels) & set(texts):
        raise InputError(f"{table}: {listed(both)} cannot be both --text_column and --label_column.")

    cells = {name: [row[at] for row in head] for at, name in enumerate(columns)}
    profiles = {name: Profile.of(column) for name, column in cells.items()}

    def free() -> _Profiles:
        return {name: profile for name, profile in profiles.items() if name not in (*texts, *labels, id_column)}

    def preferred(names: Sequence[str | None]) -> list[str]:
        """A mere position would mean something else in another file."""
        found = (_find(name, list(free())) for name in names if name and not is_positional(name))
        return list(filter(None, found))

    if not texts:
        texts = preferred(prefer.text_columns)
        if texts and (missing := [name for name in prefer.text_columns if not _find(name, texts)]):
            _log.warning("%s lacks %s, which training read as part of the text.", table, listed(missing))
    if not labels and len(found := preferred(prefer.label_columns)) == len(prefer.label_columns):
        labels = found
    id_column = id_column or next(iter(preferred([prefer.id_column])), None)
    if not labels and options.target == "tags" and len(found := _named(free(), TAGS)) == 1:
        labels = found  # before the text, for which a long list of tags could pass
    texts = texts or [_text_column(table, free(), len(head))]
    id_column = id_column or _id_column(free(), len(head))
    if request.labels == "ignored":
        labels = []
    elif not labels:
        fitting = _fitting(free(), cells, options.target)
        labels = list(filter(None, [_label_column(table, fitting, columns, request)]))
    ticks = options.target == "tags" and (len(labels) > 1 or any(is_tick_box(cells[name]) for name in labels))
    return dataclasses.replace(
        options,
        text_columns=tuple(texts),
        label_column=labels[0] if labels and not ticks else None,
        tag_columns=tuple(dict.fromkeys(labels)) if ticks else (),
        id_column=id_column,
        label_separator=options.label_separator or prefer.label_separator,
    )


def _fitting(profiles: _Profiles, cells: dict[str, list[Any]], target: str) -> _Profiles:
    """The columns whose content suits the target."""
    if target == "class":
        return profiles
    fitting = {}
    for name, profile in profiles.items():
        values = [value for cell in cells[name] if (value := as_text(cell).strip())]
        if target == "rating":
            fits = sum(RatingStyle().read(value) is not None for value in values) > len(values) / 2
        else:
            fits = has_role(name, TAGS) or any(re.search(r"[;\n]|^\[", value) for value in values)
        if fits:
            fitting[name] = profile
    named = _named(fitting, RATING if target == "rating" else TAGS)
    return {name: fitting[name] for name in named} or fitting or ({} if target == "rating" else profiles)


def _find(name: str, columns: Sequence[str]) -> str | None:
    if name in columns:
        return name
    alike = [column for column in columns if name_key(column) == name_key(name) != ""]
    return alike[0] if len(alike) == 1 else None


def _flagged(name: str, flag: str, table: str, columns: tuple[str, ...]) -> str:
    if found := _find(name, columns):
        return found
    if name.isdecimal() and 1 <= int(name) <= len(columns):
        return columns[int(name) - 1]
    raise InputError(f"{flag}={name}: {table} has no such column. It has {listed(columns, 30)}.")


def _named(profiles: _Profiles, role: tuple[re.Pattern[str], ...]) -> list[str]:
    """The columns that match the surest of a role's patterns that any of them matches."""
    matches = ([name for name in profiles if has_role(name, (pattern,))] for pattern in role)
    return next(filter(None, matches), [])


def _text_column(table: str, profiles: _Profiles, rows: int) -> str:
    if len(exact := _named(profiles, TEXT[:1])) == 1:
        return exact[0]
    wordy = {name: p for name, p in profiles.items() if p.wordy and not has_role(name, ID[:1] + LABEL[:2])}
    amount = {name: profile.mean_length * profile.filled / rows for name, profile in wordy.items()}
    varied = {name: p for name, p in wordy.items() if p.distinct > 1 and not p.categorical} or wordy
    most = max(amount.values(), default=0)
    # A name decides unless the column is a trifle beside another, as a "comment" beside the article may be.
    named = [name for name in _named(wordy, TEXT) if amount[name] >= most / (4 if name in varied else 1)]
    if not named and (by_name := _named(profiles, TEXT)) and not any(p.mean_length > 15 for p in varied.values()):
        return by_name[0]
    unnamed = [name for name in wordy if name in varied or amount[name] == most]
    candidates = named or [name for name in unnamed if not has_role(name, LABEL) or amount[name] > 30]
    if not candidates and len(profiles) == 1 and not has_role(only := next(iter(profiles)), LABEL + ID):
        return only
    if not candidates:
        raise InputError(f"{table}: no column holds text. Name one of {listed(profiles)} with --text_column.")
    longest = max(amount[name] for name in candidates)
    candidates = [name for name in candidates if amount[name] > longest / 2]
    if len(candidates) > 1:
        raise InputError(
            f"{table}: the text could be in any of {listed(candidates)}. "
            "Choose with --text_column, and repeat the flag to join several."
        )
    if not named and longest < 15 and len(profiles) > 2:
        message = "%s: taking the text from %s, whose cells are short. If that is wrong, give --text_column."
        _log.warning(message, table, quoted(candidates[0]))
    return candidates[0]


def _id_column(profiles: _Profiles, rows: int) -> str | None:
    if exact := _named(profiles, ID[:1]):
        return exact[0]
    nearly_unique = {name: profile for name, profile in profiles.items() if profile.distinct >= 0.8 * rows}
    return max(_named(nearly_unique, ID), key=lambda name: profiles[name].distinct, default=None)


def _is_bare_pair(request: Request, columns: tuple[str, ...]) -> bool:
    return request.labels == "expected" and len(columns) == 2 and all(map(is_positional, columns))


def _label_column(table: str, profiles: _Profiles, columns: tuple[str, ...], request: Request) -> str | None:
    filled = {name: profile for name, profile in profiles.items() if profile.filled}
    categorical = {name: profile for name, profile in filled.items() if profile.categorical}
    # Any column may be called "score" or "topic". Only the surest names count whatever the column holds.
    named = _named(profiles, LABEL[:1]) or _named(filled, LABEL[:2]) or _named(categorical, LABEL)
    candidates = named or list(categorical) or _named(filled, LABEL)
    if not candidates and len(filled) == 1 and (request.labels == "required" or _is_bare_pair(request, columns)):
        candidates = list(filled)  # the checks on its classes will say what is wrong with it
    if request.labels == "optional":
        return candidates[0] if len(candidates) == 1 and (named or len(filled) == 1) else None
    if len(candidates) > 1:
        raise InputError(f"{table}: the label could be in any of {listed(candidates)}. Choose with --label_column.")
    if not candidates and request.labels == "required":
        raise InputError(
            f"{table}: found no column of labels among {listed(columns)}. Add one, or name it with --label_column."
        )
    return candidates[0] if candidates else None
