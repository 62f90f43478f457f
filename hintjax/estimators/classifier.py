"""The Python API: HINT as a scikit-learn estimator."""

import dataclasses
import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from hintjax import config as configuration
from hintjax.config.files import load_config
from hintjax.data import Row, split_rows
from hintjax.errors import InputError
from hintjax.explain.document import explain
from hintjax.predictor import TrainedModel
from hintjax.report.notebook import Explanation, Explanations, TopicList
from hintjax.topics.describe import check_topics, describe_topics
from hintjax.workdir import ownership as workdir
from hintjax.workdir import storage

_log = logging.getLogger(__name__)
_KEYS = {"topics": "model.topics", "vectors": "data.vectors", "epochs": "train.epochs", "seed": "seed"}


class HintClassifier(ClassifierMixin, BaseEstimator):
    """A document classifier that explains itself. An argument left at None takes its value from `config`.

    Args:
        topics: The number of topics (50).
        vectors: A GloVe, word2vec or fastText file, "hf:REPO" or "corpus" (a small model from the hub).
        epochs: The most passes over the data (chosen from its size). Training stops early on a dev split.
        seed: Fixes the dev split, the initial weights and the noise (0).
        config: A preset or config file as `--config` takes it, or settings such as {"train.batch_size": 16}.
    """

    def __init__(
        self,
        topics: int | None = None,
        *,
        vectors: str | os.PathLike | None = None,
        epochs: int | None = None,
        seed: int | None = None,
        config: str | Mapping[str, Any] | ConfigDict | None = None,
    ) -> None:
        self.topics = topics
        self.vectors = vectors
        self.epochs = epochs
        self.seed = seed
        self.config = config

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:
        """Trains on the texts `X` and their labels `y`, a tenth of which are held out as the dev split."""
        from hintjax import pipeline  # training's imports are slow, and a loaded model does not need them

        config = self._resolve_config()
        rows, values = _labelled(_rows(X), y)
        corpus = dataclasses.replace(split_rows(rows, seed=config.seed), classes=tuple(map(str, values)))
        model = pipeline.train(config, corpus)
        if model is None:
            raise InputError("Training on several hosts needs `hintjax train`.")
        model.class_values = None if isinstance(values[0], str) else values
        return self._adopt(model)

    def predict_proba(self, X: Iterable[str]) -> Float[np.ndarray, "documents classes"]:
        """Probabilities, in the order of `classes_`."""
        results = list(self._fitted().predict(_rows(X)))
        if warned := [f"{row.place}: {warnings[0]}" for row, _, warnings in results if warnings]:
            _log.warning(
                "%d of %d texts have a warning; explain() lists them. %s", len(warned), len(results), warned[0]
            )
        return np.array([probabilities for _, probabilities, _ in results]).reshape(-1, len(self.classes_))

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Labels, of the type that `fit` was given."""
        best = self.predict_proba(X).argmax(-1)
        return self.classes_[best]

    def explain(self, X: Iterable[str]) -> Explanations:
        """One dictionary for each text, as in `hintjax explain --out=x.jsonl`. They draw themselves in a notebook."""
        model = self._fitted()
        records = [record for _, record in explain(model, _rows(X))]
        if model.class_values is not None:
            value = dict(zip(model.target.names, model.class_values, strict=True))
            for record in records:
                for part in (record, *record["sentences"], *record.get("topics", ())):
                    if "label" in part:
                        part["label"] = value[part["label"]]
        return Explanations(Explanation(record, model.topics) for record in records)

    def describe_topics(self, X: Iterable[str] | None = None, y: Iterable[Any] | None = None) -> TopicList:
        """One dictionary for each topic, measured on the training texts, or on `X`. Without `y`, by predicted class."""
        model = self._fitted()
        check_topics(model)
        if X is not None:
            return TopicList(describe_topics(model, _rows(X) if y is None else _labelled(_rows(X), y)[0]))
        if model.topics is None:
            raise InputError("This run has not finished, so its topics are not described. Pass some texts.")
        return TopicList(model.topics)

    def save(self, path: str | os.PathLike, *, overwrite: bool = False) -> None:
        """Writes a workdir that `hintjax.load` and every command can open."""
        model, folder = self._fitted(), Path(path).expanduser()
        with workdir.locked(folder):
            if workdir.has_run(folder) and not overwrite:
                raise InputError(f"{folder} already holds a model. Name another folder, or pass overwrite=True.")
            workdir.clear(folder)
            storage.save_model(folder, model)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags

    def _resolve_config(self) -> ConfigDict:
        if self.config is None or isinstance(self.config, str | os.PathLike):
            config = load_config(str(self.config) if self.config else None)
        else:
            config = configuration.from_dict(
                self.config.to_dict() if isinstance(self.config, ConfigDict) else self.config
            )
        given = {key: getattr(self, name) for name, key in _KEYS.items() if getattr(self, name) is not None}
        plain = {key: str(value) if isinstance(value, os.PathLike) else _native(value) for key, value in given.items()}
        return configuration.update(config, plain)

    def _adopt(self, model: TrainedModel) -> Self:
        self._model = model
        self.classes_ = (
            np.array(model.target.names, object) if model.class_values is None else np.array(model.class_values)
        )
        self.metrics_ = model.metrics
        return self

    def _fitted(self) -> TrainedModel:
        check_is_fitted(self)
        return self._model


def load(path: str | os.PathLike) -> HintClassifier:
    """The model of a workdir that `hintjax train` or `HintClassifier.save` wrote."""
    model = storage.load_model(Path(path).expanduser())
    arguments = {name: model.config[key] for name, key in _KEYS.items()}
    return HintClassifier(**arguments, config=model.config.to_dict())._adopt(model)


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _is_missing(value: Any) -> bool:
    return value is None or str(value) in ("nan", "<NA>", "NaT") and not isinstance(value, str)  # noqa: RUF021


def _column(values: Any, what: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"Expected a list of {what}, not one {type(values).__name__}. Put it in a list.")
    shape = getattr(values, "shape", (0,))
    if len(shape) > 1 and shape[1:] != (1,):
        raise InputError(f"Expected one column of {what}, not a table of shape {shape}. Pick the column.")
    return [_native(value) for value in (np.asarray(values).ravel() if len(shape) > 1 else values)]


def _rows(texts: Iterable[str]) -> list[Row]:
    rows = []
    for index, text in enumerate(_column(texts, "texts")):
        if not isinstance(text, str):
            advice = "Fill it with '' or leave it out." if _is_missing(text) else "Texts must be strings."
            raise InputError(f"Text {index} is {text!r:.40}. {advice}")
        rows.append(Row(index, text, None, f"text {index}"))
    return rows


def _labelled(rows: list[Row], labels: Iterable[Any]) -> tuple[list[Row], list[Any]]:
    """The rows with their labels as strings, and the distinct labels as given, sorted as scikit-learn sorts them."""
    values = _column(labels, "labels")
    if len(values) != len(rows):
        raise InputError(f"There are {len(rows)} texts and {len(values)} labels.")
    for index, value in enumerate(values):
        if _is_missing(value) or not isinstance(value, str | int | float):
            raise InputError(f"Label {index} is {value!r:.40}. Every text needs a string, a number or a boolean.")
    if len({isinstance(value, str) for value in values}) > 1:
        raise InputError("The labels mix strings and numbers. Convert them to one type.")
    names = {value: str(value) for value in sorted(set(values))}
    return [dataclasses.replace(row, label=names[value]) for row, value in zip(rows, values, strict=True)], list(names)
