"""Appends rows to a model's table, under the same topics. Only they are encoded, and nothing is trained."""

import collections
import dataclasses
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hintjax.analysis import groups
from hintjax.analysis.answers import notes_of
from hintjax.analysis.mentions import Mentions, joined
from hintjax.analysis.records import News
from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.describe import describe
from hintjax.api.analyse import topics_of, with_news
from hintjax.config.keys import apply_overrides
from hintjax.data import Row, RowStream
from hintjax.data.cells import as_text
from hintjax.data.columns import dates as dating
from hintjax.data.people import one_row_each
from hintjax.data.targets import nps
from hintjax.data.wording import counted, listed, quoted
from hintjax.errors import InputError
from hintjax.families.features import stored_passages
from hintjax.families.trained import TrainedModel
from hintjax.text.headings import name_key
from hintjax.text.masking import private_words
from hintjax.workdir import storage
from hintjax.workdir.results import Fitted

_OWN_WORDS = 8  # two people hardly write the same text of so many words, and often the same "Good"


class Added(NamedTuple):
    """`news` is None where no row was new."""

    fitted: Fitted
    said: list[str]
    news: News | None


def add(fitted: Fitted, stream: RowStream, dates: str | None = None) -> Added:
    """A row that the table has already is counted once. `dates` is an order such as "dmy"."""
    model, analysis = fitted.model, fitted.analysis
    model.check_topics()
    if (table := analysis.mentions) is None:
        raise InputError("This model does not hold its table's clauses, so no row can be added. Train on all the rows.")
    rows, dates = list(one_row_each(stream).rows), dates or model.config.data.dates
    if not rows:
        raise InputError("There are no rows to add.")
    columns, said = _columns(table, rows, stream.columns, dates)
    _check_labels(model, table, rows, said)
    has_ids = bool(stream.chosen.id_column and model.columns.id_column)
    known = _already_there(model, table, rows, columns, has_ids)
    if known.all():
        return Added(fitted, [f"Nothing was added: all {counted(len(rows), 'row')} are in the table already."], None)
    if known.any():
        repeated = counted(int(known.sum()), "row")
        said.append(f"Left out {repeated} that the table has already, such as {rows[known.argmax()].place}.")
    own = np.flatnonzero(~known).tolist()
    fresh = [rows[number] for number in own]
    fresh = fresh if stream.chosen.id_column else _numbered(fresh, table, stream.name)
    bare = RowStream((), (dataclasses.replace(row, cells=()) for row in fresh), stream.name)
    found = with_news(fitted, topics_of(fitted, bare))
    assert found.mentions is not None
    cells = {name: [column[number] for number in own] for name, column in columns.items()}
    new = dataclasses.replace(
        found.mentions, columns=dict.fromkeys(table.columns, [None] * len(own)) | cells | found.mentions.columns
    )
    whole = dataclasses.replace(
        analysis,
        table=joined(table, new),
        private=analysis.private | private_words([row.text for row in fresh]) & _known_words(model),
        metrics=analysis.metrics | {"added": analysis.metrics.get("added", 0) + len(own)},
    )
    said.insert(0, f"Added {counted(len(own), 'row')}. The table now has {len(table) + len(own):,}.")
    return Added(Fitted(model, describe(whole, analysis.topics or (), model.link)), said, found.news)


def add_to_workdir(path: Path, stream: RowStream, dates: str | None = None, limits: Sequence[str] = ()) -> Added:
    """As `add`, and saved, wholly or not at all. `limits` are as in `open_model`, and are kept."""
    done: list[Added] = []

    def change(fitted: Fitted) -> Analysis:
        apply_overrides(fitted.model.config, limits)
        done.append(add(fitted, stream, dates))
        return done[0].fitted.analysis

    storage.revise(path, change)
    return done[0]


def _known_words(model: TrainedModel) -> set[str]:
    return {part for word in model.vocabulary.words for part in word.split("'")}


def _check_labels(model: TrainedModel, table: Mentions, rows: Sequence[Row], said: list[str]) -> None:
    if not model.target.names:
        return
    if strange := [row for row in rows if row.label is not None and model.known_label(row.label) is None]:
        raise InputError(
            f"{strange[0].place} has the label {quoted(str(strange[0].label))}, and the model knows only "
            f"{listed(model.target.names)}. Correct it, or train on all the rows with --overwrite."
        )
    if model.target.kind == "rating":
        _check_scale(rows, np.nanmin(table.labels), np.nanmax(table.labels))
    if unlabelled := sum(row.label is None for row in rows):
        said.append(f"The mean score leaves out {counted(unlabelled, 'row')} with no score or label.")


def _check_scale(rows: Sequence[Row], lowest: float, highest: float) -> None:
    """A score may lie a little beyond those seen so far. One far beyond is from another scale."""
    margin = (highest - lowest) / 2
    for row in rows:
        if isinstance(row.label, int | float) and not lowest - margin <= row.label <= highest + margin:
            raise InputError(
                f"{row.place} has the score {row.label:g}, and the table's run from {lowest:g} to {highest:g}. Put the "
                "new rows on the same scale, or empty that cell."
            )


def _columns(
    table: Mentions, rows: Sequence[Row], names: Sequence[str], dates: str | None
) -> tuple[dict[str, list[Any]], list[str]]:
    """The new rows' cells in the table's own columns of groups and dates, written as the table has them."""
    places = {name_key(name): place for place, name in enumerate(names)} | {name: n for n, name in enumerate(names)}
    found = {name: places.get(name, places.get(name_key(name))) for name in table.columns}
    cells = {name: [row.cells[place] for row in rows] for name, place in found.items() if place is not None}
    groups.check_dates(cells, dates)
    columns = {}
    for name, own in groups.with_dates(cells, dates).items():
        columns[name] = [as_text(cell).strip() or None for cell in own]
        if dating.holds_dates(name, table.columns[name]):
            if len(dating.possible_orders(own)) > 1 >= len(dating.possible_orders(table.columns[name])):
                raise InputError(dating.ambiguity(name, own))
            columns[name] = [
                cell if day else None for cell, day in zip(columns[name], dating.read_dates(own, "dmy"), strict=True)
            ]
    missing = [name for name, place in found.items() if place is None and name != nps.COLUMN]
    return columns, [f"The new rows have no column {listed(missing)}, so they count as blank there."] * bool(missing)


def _already_there(
    model: TrainedModel, table: Mentions, rows: Sequence[Row], columns: dict[str, list[Any]], has_ids: bool
) -> np.ndarray:
    """Rows with the id, words, label and groups of a row of the table, each of which can stand for only one.

    Without ids, "Good" with five stars may well be a new person's. Such rows count as the same only where the files
    plainly overlap: a long text is in both, or every row is.
    """
    spans = [model.reader(row.text, row.place).mention_spans[:, :2] for row in rows]
    counts = np.array(list(map(len, spans)))
    keys = notes_of(rows, np.concatenate(spans), counts, stored_passages(model.files)).key
    labels = model.target.encode([model.known_label(row.label) for row in rows])
    shared = {} if has_ids else columns
    ids = [[str(one) if has_ids else "" for one in own] for own in ([row.id for row in rows], table.ids)]
    earlier = collections.Counter(
        _marks(
            ids[1],
            table.trained.key,
            np.bincount(table.document, minlength=len(table)),
            table.labels,
            [table.columns[name] for name in shared],
        )
    )
    known = np.zeros(len(rows), bool)
    for number, mark in enumerate(_marks(ids[0], keys, counts, labels, list(shared.values()))):
        known[number], earlier[mark] = earlier[mark] > 0, earlier[mark] - 1
    is_long = np.array(
        [len(row.text.split()) >= _OWN_WORDS or len(row.text.encode(errors="replace")) > 60 for row in rows]
    )
    return known if has_ids or known.all() or (known & is_long).any() else np.zeros(len(rows), bool)


def _marks(
    ids: Sequence[str], keys: np.ndarray, counts: np.ndarray, labels: np.ndarray, columns: Sequence[Sequence[Any]]
) -> list[Hashable]:
    words = (own.tobytes() for own in np.split(keys, np.cumsum(counts))[:-1])
    return list(zip(ids, words, (str(label.tolist()) for label in labels), *columns, strict=True))


def _numbered(rows: Sequence[Row], table: Mentions, source: str) -> list[Row]:
    """A row's number in its file would be that of an earlier row too. Texts from Python go on counting."""
    if source:
        return [dataclasses.replace(row, id=row.place) for row in rows]
    first = max((one for one in table.ids if isinstance(one, int)), default=len(table)) + 1
    return [dataclasses.replace(row, id=first + number) for number, row in enumerate(rows)]
