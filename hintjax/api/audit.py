"""The labels to look at again, and the unlabelled rows to label next."""

import dataclasses
import logging
from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Bool, Float, Int

from hintjax.analysis.mentions import NO_TOPIC, Mentions, Table
from hintjax.analysis.records import Doubt
from hintjax.api.evaluate import check_predicts
from hintjax.api.scoring import cross_validate_linear
from hintjax.data import Label, Row
from hintjax.errors import InputError
from hintjax.families.features import Examples
from hintjax.families.linear import LinearFamily
from hintjax.families.trained import TrainedModel
from hintjax.text.ragged import ranks
from hintjax.workdir.results import Fitted

_log = logging.getLogger(__name__)


def audit(fitted: Fitted, own_rows: Callable[[], Sequence[Row]] | None = None) -> list[Doubt]:
    """Labelled rows, most doubtful first; then unlabelled ones, the least sure of each topic in turn.

    `own_rows` reads the training table again, in its order, for a model that holds too little of it.
    """
    model = fitted.model
    check_predicts(model)
    target, table = model.target, _table(fitted, own_rows)
    labelled, predictions = target.labelled(table.labels) & ~_silent(table), _judged(model, table)
    doubt = target.uncertainty(predictions)
    doubt[labelled] = target.doubt(predictions[labelled], table.labels[labelled])

    checked, waiting = np.flatnonzero(labelled), np.flatnonzero(~target.labelled(table.labels))
    checked = checked[np.argsort(-doubt[checked], kind="stable")]
    waiting = waiting[_in_turn(doubt[waiting], _largest_topic(table)[waiting])]
    given, suggested = target.decode(table.labels), target.decode(target.decide(predictions))
    return [
        {
            "id": table.ids[row],
            "text": table.texts[row] if table.texts else None,
            "label": _as_json(given[row]),
            "suggested": _as_json(suggested[row]),
            "doubt": float(doubt[row]),
        }
        for row in (*checked, *waiting)
    ]


def _table(fitted: Fitted, own_rows: Callable[[], Sequence[Row]] | None) -> Table:
    model, table = fitted.model, fitted.analysis.table
    if table is not None and (table.texts is not None or own_rows is None or not _unjudged(table).any()):
        return table
    if own_rows is None:
        raise InputError("This model does not hold its training table. Train it again to audit its labels.")
    rows = own_rows()
    if table is None or len(table) != len(rows):  # a table of an earlier release has no silent rows
        rows = [row for row in rows if row.has_text]
    texts = [row.text for row in rows]
    if table is not None:
        return dataclasses.replace(table, texts=texts)
    labels = model.target.encode([model.known_label(row.label) for row in rows])
    unknown = np.full((len(rows), len(model.target.names)), np.nan)
    return Table(model.target, [row.id for row in rows], texts, labels, unknown)


def _silent(table: Table) -> Bool[np.ndarray, " documents"]:
    """The rows that have no text. No model is judged on them."""
    if table.texts is not None:
        return np.array([not text.strip() for text in table.texts], bool)
    if isinstance(table, Mentions):
        return np.isnan(table.held_out).any(-1) & ~np.isin(np.arange(len(table)), table.document)
    return np.zeros(len(table), bool)


def _unjudged(table: Table) -> Bool[np.ndarray, " documents"]:
    return np.isnan(table.held_out).any(-1) & ~_silent(table)


def _judged(model: TrainedModel, table: Table) -> Float[np.ndarray, "documents outputs"]:
    """Where the model saw a row's label and cannot leave it out, a cross-validated linear model judges every label."""
    predictions = table.held_out.astype(np.float64)
    predictions[_silent(table)] = model.target.prior
    labelled = model.target.labelled(table.labels) & ~_silent(table)
    if not _unjudged(table).any():
        return predictions
    if table.texts is None:
        raise InputError("This model was trained with report.examples=0, so it holds no text to audit.")
    _log.info("This model has seen its labels, so a cross-validated linear model judges them.")
    documents = model.encode(map(model.reader, table.texts))
    examples = Examples(documents.select(np.flatnonzero(labelled)), table.labels[labelled])
    linear = LinearFamily(model.config, model.vocabulary, model.target, None, {})
    predictions[labelled] = cross_validate_linear(linear, examples)[0]
    predictions[~labelled] = model.predictions(documents.select(np.flatnonzero(~labelled)))
    return predictions


def _largest_topic(mentions: Table) -> Int[np.ndarray, " documents"]:
    """The topic of each document's longest sentence."""
    if not isinstance(mentions, Mentions):
        return np.zeros(len(mentions), int)
    order, topic = np.argsort(np.diff(mentions.spans)[:, 0], kind="stable"), np.full(len(mentions), NO_TOPIC)
    topic[mentions.document[order]] = mentions.topic[order]
    return topic


def _in_turn(doubt: Float[np.ndarray, " n"], topic: Int[np.ndarray, " n"]) -> Int[np.ndarray, " n"]:
    """Of the rows that the model is least sure of, those of different topics teach it more than several of one."""
    by_topic = np.argsort(topic, kind="stable")
    turn = np.empty(len(doubt))
    turn[by_topic] = ranks(doubt[by_topic], np.unique(topic, return_counts=True)[1])
    return np.argsort(-doubt / (1 + turn) ** 0.25, kind="stable")


def _as_json(label: Label) -> str | float | list[str] | None:
    return list(label) if isinstance(label, tuple) else label
