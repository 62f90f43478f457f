"""Reads one table file, whatever its format, as rows of documents."""

import dataclasses
import datetime
import logging
from collections.abc import Iterator
from pathlib import Path

from hintjax.data.cells import as_text, is_blank, peek, spread
from hintjax.data.columns.choice import choose_columns, spill_columns
from hintjax.data.columns.labels import LabelReader, with_scale
from hintjax.data.columns.questions import question_column
from hintjax.data.formats import open_table
from hintjax.data.limits import cell_too_long
from hintjax.data.records import Answer, ReadOptions, Record, Request, Row, RowStream, Table
from hintjax.data.wording import Tally, listed
from hintjax.errors import InputError
from hintjax.text.headings import side_of

_log = logging.getLogger(__name__)

_BETWEEN = "\n\n"  # no sentence runs across an empty line


def read_table(path: Path, request: Request) -> RowStream:
    return table_stream(open_table(path, request), request)


def table_stream(table: Table, request: Request) -> RowStream:
    """The table's rows as documents, with each column's role chosen from some of them."""
    head, records = (spread if request.whole else peek)(table.records)
    if not head:
        raise InputError(f"{table.name} has no rows, only the header {listed(table.columns)}.")
    rows = [cells for _, cells in head]
    spills = spill_columns(table.columns, rows)
    try:
        chosen = choose_columns(table.name, table.columns, rows, request, spills)
    except InputError as error:
        raise InputError(" ".join([*list(table.faults.values())[:1], str(error)])) from None
    for at, fault in table.faults.items():
        if at < len(table.columns) and table.columns[at] in (*chosen.text_columns, *chosen.label_columns):
            raise InputError(fault)
        _log.warning("%s", fault)
    chosen = dataclasses.replace(chosen, sheet=table.sheet, encoding=table.encoding)
    ratings = [cells[table.columns.index(chosen.label_column)] for cells in rows] if chosen.label_column else []
    chosen = with_scale(table.name, chosen, request.prefer, ratings)
    several = len(chosen.text_columns) > 1 or set(chosen.text_columns) < set(request.prefer.text_columns)
    documents = _rows(table, head, _watched(table, records, spills, chosen), chosen, several)
    return RowStream(table.columns, documents, table.name, table.format, chosen)


def _watched(table: Table, records: Iterator[Record], spills: list[str], chosen: ReadOptions) -> Iterator[Record]:
    """Yields the records unchanged, and then warns of those that spill into nameless columns."""
    beyond, spilled = [table.columns.index(name) for name in spills if name not in chosen.columns], Tally()
    for number, cells in records:
        if not all(is_blank(cells[at]) for at in beyond):
            spilled.add(f"{table.name}, {table.unit} {number}")
        yield number, cells
    spilled.announce(
        "The cells that spill into nameless columns, in {count}, are not read: {where}. If a text was cut at a "
        "separator, put it in double quotes, or join the columns by repeating --text_column."
    )


def _rows(
    table: Table, head: list[Record], records: Iterator[Record], chosen: ReadOptions, several: bool
) -> Iterator[Row]:
    texts = [table.columns.index(name) for name in chosen.text_columns]
    labels = [table.columns.index(name) for name in chosen.label_columns]
    id_at = table.columns.index(chosen.id_column) if chosen.id_column else None
    read_label = LabelReader(chosen, [[cells[at] for at in labels] for _, cells in head])
    headings = tuple(table.questions.get(at, table.columns[at]) for at in texts)
    asked_at = None if several else question_column(table.columns, [cells for _, cells in head], texts)
    several = several or asked_at is not None or any(map(side_of, headings))  # even a lone question lends its tone
    for position, (number, cells) in enumerate(records, 1):
        place = f"{table.name}, {table.unit} {number}"
        parts = [as_text(cells[at]) for at in texts]
        if any(isinstance(cell, str) and len(cell) > chosen.max_cell_characters for cell in (*cells, *parts)):
            raise cell_too_long(place, chosen)
        label = read_label([cells[at] for at in labels], place)
        row_id = position if id_at is None else cells[id_at]
        row_id = str(row_id) if isinstance(row_id, datetime.date) else row_id
        text, answers = joined(headings if asked_at is None else (as_text(cells[asked_at]).strip(),), parts)
        yield Row(row_id, text, label, place, cells, number=position, answers=answers if several else ())
    read_label.announce()


def joined(questions: tuple[str, ...], parts: list[str]) -> tuple[str, tuple[Answer, ...]]:
    """One text of a row's answers, and where each is in it."""
    start, answers = 0, []
    for question, part in zip(questions, parts, strict=True):
        if part:
            answers.append((question, start, start + len(part)))
            start += len(part) + len(_BETWEEN)
    return _BETWEEN.join(filter(None, parts)), tuple(answers)


def fixed_stream(rows: Iterator[Row], name: str, format: str, request: Request, labelled: bool = True) -> RowStream:
    """The stream of a source that has no columns to choose from."""
    options, columns = request.options, ("id", "text", "label")
    if set(options.columns) - set(columns):
        _log.warning("%s has no columns to choose from, so the column flags are not used.", name)
    label = "label" if labelled and request.labels != "ignored" else None
    chosen = dataclasses.replace(
        options, text_columns=("text",), label_column=label, tag_columns=(), id_column="id", sheet=None
    )

    def with_cells() -> Iterator[Row]:
        read_label = LabelReader(chosen)
        for position, row in enumerate(rows, 1):
            if len(row.text) > options.max_cell_characters:
                raise cell_too_long(row.place, options)
            found = read_label([row.label], row.place) if label else None
            yield dataclasses.replace(row, label=found, cells=(row.id, row.text, row.label), number=position)
        read_label.announce()

    return RowStream(columns, with_cells(), name, format, chosen)
