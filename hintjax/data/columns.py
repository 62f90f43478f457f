"""Chooses a table's text, label and id columns: by flag, then by name, then by content."""

import dataclasses
import logging
import re
from collections.abc import Sequence
from typing import Any

from hintjax.data.cells import Profile
from hintjax.data.names import ID, LABEL, TEXT, has_role, is_positional, name_key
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
    label = None
    if options.label_column and request.labels == "ignored":
        label = _find(options.label_column, columns)
    elif options.label_column:
        label = _flagged(options.label_column, "--label_column", table, columns)
    if label in texts:
        raise InputError(f"{table}: {quoted(label)} cannot be both --text_column and --label_column.")

    profiles = {name: Profile.of(cells[at] for cells in head) for at, name in enumerate(columns)}

    def free() -> _Profiles:
        return {name: profile for name, profile in profiles.items() if name not in (*texts, label, id_column)}

    def preferred(name: str | None) -> str | None:
        return _find(name, list(free())) if name else None

    if not texts:
        texts = [found for name in prefer.text_columns if (found := preferred(name))]
        if texts and (missing := [name for name in prefer.text_columns if not _find(name, texts)]):
            _log.warning("%s lacks %s, which training read as part of the text.", table, listed(missing))
    label = label or preferred(prefer.label_column)
    id_column = id_column or preferred(prefer.id_column)
    texts = texts or [_text_column(table, free(), len(head))]
    id_column = id_column or _id_column(free(), len(head))
    if request.labels == "ignored":
        label = None
    elif label is None:
        label = _label_column(table, free(), columns, request)
    return dataclasses.replace(options, text_columns=tuple(texts), label_column=label, id_column=id_column)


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
