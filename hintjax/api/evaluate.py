"""How well a model labels rows whose labels are known."""

import logging
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from hintjax.data import Corpus, Label, Row
from hintjax.data.splits import text_key
from hintjax.data.targets.metrics import Metrics
from hintjax.errors import InputError
from hintjax.families.trained import TrainedModel
from hintjax.workdir.results import Fitted

_log = logging.getLogger(__name__)


def evaluate(model: TrainedModel, rows: Iterable[Row]) -> Metrics:
    """Counts every row exactly once, and warns about those that the model was trained on."""
    check_predicts(model)
    labels: list[Label] = []
    keys: list[int] = []

    def checked() -> Iterator[Row]:
        for row in rows:
            labels.append(label_of(model, row))
            keys.append(text_key(row.text))
            yield row

    predictions = np.array([found for _, found, _ in model.predict(checked())])
    if not labels:
        raise InputError("There are no labelled rows to evaluate. Name some with --data.")
    if seen := int(np.isin(np.array(keys, np.uint64), model.trained_on).sum()):
        _log.warning("The model was trained on %d of these %d rows, which flatters its scores.", seen, len(labels))
    return model.target.metrics(predictions, model.target.encode(labels))


def evaluate_own(fitted: Fitted, corpus: Callable[[], Corpus]) -> Metrics:
    """On the run's own test split. A model that went on to learn from those rows gives its cross-validated figures."""
    metrics = fitted.results.metrics
    if metrics.get("headline") != "cross_validation":
        return evaluate(fitted.model, corpus().test)
    _log.info("The model learned from every labelled row, so each is judged by a fit that left its label out.")
    return metrics.get("test", metrics["cross_validation"]) | {"cross_validation": metrics["cross_validation"]}


def check_predicts(model: TrainedModel) -> None:
    if not model.target.names:
        raise InputError("This model was trained with --target=none, so it has topics and no predictions to judge.")


def label_of(model: TrainedModel, row: Row) -> Label:
    """The row's label as the model spells it."""
    if (label := model.known_label(row.label)) is None:
        names = model.target.names
        known = ", ".join(map(repr, names[:10])) + (", ..." if len(names) > 10 else "")
        raise InputError(f"{row.place} has the label {row.label!r}, but the model's classes are {known}.")
    return label
