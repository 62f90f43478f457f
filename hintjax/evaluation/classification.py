"""How well a model labels rows whose labels are known."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from hintjax.data import Row, match_label, text_key
from hintjax.errors import InputError
from hintjax.predictor import TrainedModel
from hintjax.targets.metrics import classification_metrics

_log = logging.getLogger(__name__)


def evaluate(model: TrainedModel, rows: Iterable[Row]) -> dict[str, Any]:
    """Counts every row exactly once, and warns about those that the model was trained on."""
    labels: list[int] = []
    keys: list[int] = []

    def checked() -> Iterator[Row]:
        for row in rows:
            labels.append(class_index(model, row))
            keys.append(text_key(row.text))
            yield row

    probabilities = np.array([found for _, found, _ in model.predict(checked())])
    if not labels:
        raise InputError("There are no labelled rows to evaluate. Name some with --data.")
    if seen := int(np.isin(np.array(keys, np.uint64), model.trained_on).sum()):
        _log.warning("The model was trained on %d of these %d rows, which flatters its scores.", seen, len(labels))
    return classification_metrics(probabilities, np.array(labels), model.classes)


def class_index(model: TrainedModel, row: Row) -> int:
    name = row.label if row.label in model.classes else match_label(row.label or "", model.classes)
    if name is None:
        known = ", ".join(map(repr, model.classes[:10])) + (", ..." if len(model.classes) > 10 else "")
        raise InputError(f"{row.place} has the label {row.label!r}, but the model's classes are {known}.")
    return model.classes.index(name)
