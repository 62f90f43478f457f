"""Chooses a table's text, label and id columns: by flag, then as in training, then by name and content."""

import dataclasses
import logging
from collections.abc import Sequence

from hintjax.data.cells import Profile, is_blank
from hintjax.data.columns.labels import is_tick_box
from hintjax.data.columns.names import TAGS, is_positional
from hintjax.data.columns.questions import open_questions
from hintjax.data.columns.roles import Profiles, find_id, find_label, find_text, named
from hintjax.data.records import Cell, ReadOptions, Request
from hintjax.data.wording import listed, say
from hintjax.errors import InputError
from hintjax.text.headings import name_key

_log = logging.getLogger(__name__)

_Rows = list[tuple[Cell, ...]]


def spill_columns(columns: tuple[str, ...], head: _Rows) -> list[str]:
    """The nameless columns past a header's end that most rows leave empty."""
    last = max((at for at, name in enumerate(columns) if not is_positional(name)), default=len(columns))
    return [
        columns[at] for at in range(last + 1, len(columns)) if sum(is_blank(row[at]) for row in head) > len(head) / 2
    ]


def choose_columns(
    table: str, columns: tuple[str, ...], head: _Rows, request: Request, spills: list[str]
) -> ReadOptions:
    """The request's options, with the columns named as the table names them. `head` is its first rows."""
    options, prefer = request.options, request.prefer
    texts = [_flagged(name, "--text_column", table, columns) for name in options.text_columns]
    id_column = options.id_column and _flagged(options.id_column, "--id_column", table, columns)
    if options.tag_columns and options.target not in ("tags", "none"):
        raise InputError(
            "--label_column is given several times, which only --target=tags can use. Add that, or give one."
        )
    if request.labels == "ignored":
        labels = list(filter(None, (_find(name, columns) for name in options.label_columns)))
    else:
        labels = [_flagged(name, "--label_column", table, columns) for name in options.label_columns]
    if both := set(labels) & set(texts):
        raise InputError(f"{table}: {listed(both)} cannot be both --text_column and --label_column.")

    cells = {name: [row[at] for row in head] for at, name in enumerate(columns)}
    profiles = {name: Profile.of(column) for name, column in cells.items() if name not in spills}

    def free() -> Profiles:
        return {name: profile for name, profile in profiles.items() if name not in (*texts, *labels, id_column)}

    def preferred(names: Sequence[str | None]) -> list[str]:
        """The free columns of these names, but for names like "column 2", which differ from file to file."""
        found = (_find(name, list(free())) for name in names if name and not is_positional(name))
        return list(filter(None, found))

    if not texts:
        texts = preferred(prefer.text_columns)
        if texts and (missing := [name for name in prefer.text_columns if not _find(name, texts)]):
            _log.warning("%s lacks %s, which training read as part of the text.", table, listed(missing))
    if not labels and len(found := preferred(prefer.label_columns)) == len(prefer.label_columns):
        labels = found
    id_column = id_column or next(iter(preferred([prefer.id_column])), None)
    if not labels and options.target == "tags" and len(found := named(free(), TAGS)) == 1:
        labels = found  # before the text, for which a long list of tags could pass
    if not texts and len(texts := open_questions(free(), cells)) > 1:
        say(f"Each of {listed(texts)} is an open question, and all are read. --text_column chooses others.")
    texts = texts or [find_text(table, free())]
    id_column = id_column or find_id(free(), len(set(map(repr, head))))  # an export may repeat rows whole
    if request.labels == "ignored":
        labels = []
    elif not labels:
        labels = find_label(table, free(), cells, request)
    ticks = options.target == "tags" and (len(labels) > 1 or any(is_tick_box(cells[name]) for name in labels))
    return dataclasses.replace(
        options,
        text_columns=tuple(texts),
        label_column=labels[0] if labels and not ticks else None,
        tag_columns=tuple(dict.fromkeys(labels)) if ticks else (),
        id_column=id_column,
        label_separator=options.label_separator or prefer.label_separator,
    )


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
