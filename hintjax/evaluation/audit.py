"""The labels to look at again, and the unlabelled rows to label next."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from jaxtyping import Float, Int

from hintjax.data import Label, Row
from hintjax.errors import InputError
from hintjax.evaluation.classification import check_predicts
from hintjax.evaluation.scoring import cross_validate_linear
from hintjax.families.linear import LinearFamily
from hintjax.families.protocol import NO_TOPIC
from hintjax.features.corpus import Examples
from hintjax.predictor import TrainedModel
from hintjax.targets import Labels
from hintjax.text.ragged import ranks
from hintjax.topics.mentions import Mentions
from hintjax.topics.stored import stored_mentions

_log = logging.getLogger(__name__)


class Doubt(TypedDict):
    """`doubt` is from 0 to 1: how strongly the model speaks against the label, or with no label how unsure it is."""

    id: Any
    text: str | None
    label: str | float | list[str] | None
    suggested: str | float | list[str] | None
    doubt: float


class _Table(NamedTuple):
    """`held_out` is NaN for a row whose label the model saw."""

    ids: list[Any]
    texts: list[str] | None
    labels: Labels
    held_out: Float[np.ndarray, "documents outputs"]
    topic: Int[np.ndarray, " documents"]


def needs_rows(model: TrainedModel) -> bool:
    """Whether the model lacks something of its training table that `audit` must have."""
    check_predicts(model)
    mentions = stored_mentions(model)
    return mentions is None or (mentions.texts is None and bool(np.isnan(mentions.held_out).any()))


def audit(model: TrainedModel, rows: Sequence[Row] | None = None) -> list[Doubt]:
    """Labelled rows, most doubtful first; then unlabelled ones, the least sure of each topic in turn.

    `rows` are the training table's, in its order, for a model that does not hold their texts.
    """
    check_predicts(model)
    target, table = model.target, _table(model, rows)
    labelled, predictions = target.labelled(table.labels), _judged(model, table)
    doubt = target.uncertainty(predictions)
    doubt[labelled] = target.doubt(predictions[labelled], table.labels[labelled])

    checked, waiting = np.flatnonzero(labelled), np.flatnonzero(~labelled)
    checked = checked[np.argsort(-doubt[checked], kind="stable")]
    waiting = waiting[_in_turn(doubt[waiting], table.topic[waiting])]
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


def _table(model: TrainedModel, rows: Sequence[Row] | None) -> _Table:
    if (mentions := stored_mentions(model)) is not None:
        texts = mentions.texts if rows is None else [row.text for row in rows]
        return _Table(mentions.ids, texts, mentions.labels, mentions.held_out, _largest_topic(mentions))
    if rows is None:
        raise InputError("This model does not hold its training table. Train HINT again to audit its labels.")
    labels = model.target.encode([model.known_label(row.label) for row in rows])
    unknown = np.full((len(rows), len(model.target.names)), np.nan)
    return _Table([row.id for row in rows], [row.text for row in rows], labels, unknown, np.zeros(len(rows), int))


def _judged(model: TrainedModel, table: _Table) -> Float[np.ndarray, "documents outputs"]:
    """Where the model saw a row's label and cannot leave it out, a cross-validated linear model judges every label."""
    predictions, labelled = table.held_out.astype(np.float64), model.target.labelled(table.labels)
    if not np.isnan(predictions).any():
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


def _largest_topic(mentions: Mentions) -> Int[np.ndarray, " documents"]:
    """The topic of each document's longest sentence."""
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
