"""Lists, arrays and pandas objects, as the rows that the rest of hintjax reads."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hintjax.data import Label, Row
from hintjax.data.columns.names import TEXT, has_role
from hintjax.data.tables import joined
from hintjax.errors import InputError
from hintjax.text.headings import asks, side_of

Columns = Any
"""A DataFrame, or a mapping from a column's name to its values."""


def native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) and not isinstance(value, np.datetime64) else value


def is_missing(value: Any) -> bool:
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def column(values: Any, what: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not (isinstance(values, Iterable) or hasattr(values, "__array__")):
        raise InputError(f"Expected a list of {what}, not one {type(values).__name__}. Put it in a list.")
    if not isinstance(values, Iterable):
        values = np.asarray(values)
    shape = getattr(values, "shape", (0,))
    if len(shape) > 1 and shape[1:] != (1,):
        raise InputError(f"Expected one column of {what}, not a table of shape {shape}. Pick the column.")
    return [native(value) for value in (np.asarray(values).ravel() if len(shape) > 1 else values)]


def cells_of(columns: Columns) -> dict[str, list[Any]]:
    """Each column's values by its name, with None for a missing one."""
    if columns is None:
        return {}
    if not hasattr(columns, "items") or getattr(columns, "ndim", 2) != 2:
        raise InputError("columns must be a DataFrame, such as table[['cabin', 'date']], or a dictionary of lists.")
    cells = {str(name): column(values, "cells") for name, values in columns.items()}
    return {name: [None if is_missing(value) else value for value in values] for name, values in cells.items()}


def rows_of(texts: Iterable[str], columns: Columns = None) -> tuple[list[Row], tuple[str, ...]]:
    """The rows, and the names of their cells. A missing text is an empty one: that person wrote nothing."""
    answers, cells = _answers_of(texts), cells_of(columns)
    for name, values in cells.items():
        _check_count(len(next(iter(answers.values()))), len(values), f"values of {name!r}")
    rows, questions = [], tuple(answers)
    are_asked = len(questions) > 1 or any(map(side_of, questions))
    for index, parts in enumerate(zip(*answers.values(), strict=True)):
        if wrong := [part for part in parts if not isinstance(part, str) and not is_missing(part)]:
            raise InputError(f"Text {index} is {wrong[0]!r:.40}. Texts must be strings.")
        text, spans = joined(questions, ["" if is_missing(part) else part for part in parts])
        own = tuple(values[index] for values in cells.values())
        rows.append(Row(index, text, None, f"text {index}", own, answers=spans if are_asked else ()))
    return rows, tuple(cells)


def _answers_of(texts: Any) -> dict[str, list[Any]]:
    """Each question's answers. A DataFrame may have several columns, if each is headed as an open question is."""
    names = [str(name) for name in getattr(texts, "columns", ())]
    if names and hasattr(texts, "items") and all(asks(name) or side_of(name) or has_role(name, TEXT) for name in names):
        return cells_of(texts)
    name = getattr(texts, "name", None)
    return {name if isinstance(name, str) else "": column(texts, "texts")}


def with_labels(rows: list[Row], labels: Sequence[Label]) -> list[Row]:
    _check_count(len(rows), len(labels), "labels")
    return [dataclasses.replace(row, label=label) for row, label in zip(rows, labels, strict=True)]


def _check_count(texts: int, found: int, what: str) -> None:
    if found != texts:
        raise InputError(f"There are {texts} texts and {found} {what}.")


def class_labels(y: Any) -> tuple[list[Label], list[Any]]:
    """Each label as a string or None, and the distinct labels as given, sorted as scikit-learn sorts them."""
    values = [None if is_missing(value) or not str(value).strip() else value for value in column(y, "labels")]
    for index, value in enumerate(values):
        if not isinstance(value, str | int | float | None):
            advice = "For tags, give a table of 0 and 1, as MultiLabelBinarizer makes."
            raise InputError(f"Label {index} is {value!r:.40}, not a string, a number or a boolean. {advice}")
    distinct = {value for value in values if value is not None}
    if len({isinstance(value, str) for value in distinct}) > 1:
        raise InputError("The labels mix strings and numbers. Convert them to one type.")
    names = {value: str(value) for value in sorted(distinct)}
    return [names.get(value) for value in values], list(names)


def is_indicator(y: Any) -> bool:
    """Whether `y` has a column for each tag."""
    if hasattr(y, "shape"):
        return len(y.shape) == 2 and y.shape[1] > 1
    first = y[0] if isinstance(y, list | tuple) and y else None
    return isinstance(first, list | tuple | np.ndarray) and len(first) > 1 and not isinstance(first[0], str)


def tag_labels(y: Any, names: Sequence[str] | None = None) -> tuple[list[Label], list[Any]]:
    """Each row's tags, or None for a row of NaN; and the tags as given: a DataFrame's columns, or numbers."""
    try:
        matrix = np.asarray(y.toarray() if hasattr(y, "toarray") else y, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Tags must be a table of 0 and 1, with a column for each tag: {error}") from error
    values = [native(name) for name in getattr(y, "columns", range(matrix.shape[-1]))]
    names = list(map(str, values)) if names is None or set(map(str, values)) == set(names) else names
    unlabelled = np.isnan(matrix).all(-1)
    if matrix.ndim != 2 or len(names) != matrix.shape[1] or not np.isin(matrix[~unlabelled], (0, 1)).all():
        raise InputError(f"Tags must be a table of 0 and 1, with a column for each of the {len(names)} tags.")
    tags = [tuple(names[tag] for tag in np.flatnonzero(line).tolist()) for line in matrix]
    return [None if missing else own for missing, own in zip(unlabelled, tags, strict=True)], values


def rating_labels(y: Any) -> list[Label]:
    values = [None if is_missing(value) or value == "" else value for value in column(y, "ratings")]
    for index, value in enumerate(values):
        if value is not None and not (isinstance(value, int | float) and np.isfinite(value)):
            raise InputError(f"Rating {index} is {value!r:.40}. Give a finite number, or None for no rating.")
    return values
