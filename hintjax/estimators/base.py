"""What the three estimators share: their settings, and everything about topics, explanations and files."""

import dataclasses
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from hintjax.data import Corpus, Label, split_rows
from hintjax.errors import InputError
from hintjax.estimators.inputs import Columns, cells_of, rows_of, with_labels
from hintjax.estimators.settings import KEYS, config_for
from hintjax.evaluation.audit import Doubt, audit
from hintjax.explain.document import explain
from hintjax.families import family_of
from hintjax.predictor import TrainedModel
from hintjax.publish import chosen_quotes, shown_topics
from hintjax.report import tidy
from hintjax.report.notebook import Explanation, Explanations, TopicList
from hintjax.topics.describe import check_topics, describe, describe_topics, trained_topics
from hintjax.topics.groups import kept_columns, usual_groupings, with_dates
from hintjax.topics.mentions import Mentions
from hintjax.topics.stored import stored_mentions
from hintjax.workdir import storage

_log = logging.getLogger(__name__)


class HintEstimator(BaseEstimator):
    """An argument left at None takes its value from `config`.

    Args:
        topics: The number of topics. By default it follows the data.
        vectors: Word vectors: a GloVe, word2vec or fastText file, "hf:REPO" or "corpus". They choose the lstm recipe.
        epochs: The most passes over the data. Training stops early on a dev split.
        seed: Fixes the dev split, the initial weights and the noise (0).
        config: A recipe, preset or config file as `--config` takes it, or settings such as {"train.batch_size": 16}.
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

    def explain(self, X: Iterable[str]) -> Explanations:
        """One dictionary for each text, as in `hintjax explain --out=x.jsonl`. They draw themselves in a notebook."""
        model = self._fitted()
        records: list[Any] = [record for _, record in explain(model, rows_of(X)[0])]
        for record in records:
            for part in (record, *record["sentences"], *record.get("topics", ())):
                part.update({key: self._as_given(part[key]) for key in ("label", "labels") if key in part})
        topics = model.topics
        return Explanations(Explanation(record, topics) for record in records)

    def describe_topics(
        self,
        X: Iterable[str] | None = None,
        y: Any = None,
        *,
        columns: Columns = None,
        by: str | Sequence[str] = (),
        quotes: str | None = None,
    ) -> TopicList:
        """One dictionary for each topic, measured on the training texts, or on `X`. Without `y`, by predicted class.

        `by` names columns to split by, such as "cabin" or "date:year": those given to `fit`, or `columns` beside `X`.
        Without it, the columns are split by as the report does.
        Names, words and quotations are masked. `quotes` is as `topics --quotes`: "none" leaves the quotations out.
        """
        model, by = self._fitted(), [by] if isinstance(by, str) else by
        check_topics(model)
        if (by or columns is not None) and not model.family.has_sentence_topics:
            raise InputError(f"by and columns count each topic's sentences, and a {model.name} model has none.")
        chosen = chosen_quotes(model, quotes, of_new_rows=X is not None)
        if X is not None:
            cells = with_dates(cells_of(columns), model.config.data.dates)
            rows, names = rows_of(X, cells)
            rows = rows if y is None else with_labels(rows, self._labels(y))
            topics = describe_topics(model, rows, names, by or usual_groupings(kept_columns(cells)))
            return TopicList(shown_topics(model, topics, chosen))
        if y is not None or columns is not None:
            raise InputError("y and columns go with X. Pass the texts too, or leave them out for the training table.")
        if model.topics is None:
            raise InputError("This run has not finished, so its topics are not described. Pass some texts.")
        topics = describe(model, self._mentions(), by) if by else trained_topics(model) or []
        return TopicList(shown_topics(model, topics, chosen))

    def records(self, kind: str = "topics", *, by: str | Sequence[str] = ()) -> list[tidy.Flat]:
        """Flat rows for `pandas.DataFrame`, on the training table: one for each of its "topics", for each topic and
        each of its "groups", or for each of its "mentions". `by` chooses the groups, as in `describe_topics`."""
        if by and kind != "groups":
            raise InputError(f"by goes with the records of 'groups', not of {kind!r}.")
        topics = self.describe_topics(by=by)
        if kind in ("topics", "groups"):
            return (tidy.topic_records if kind == "topics" else tidy.group_records)(topics)
        if kind != "mentions":
            raise InputError(f"There are records of 'topics', 'groups' and 'mentions', not of {kind!r}.")
        return list(tidy.mention_records(topics, self._mentions()))

    def edit_topics(
        self,
        *,
        rename: Mapping[int, str] | None = None,
        merge: Sequence[Sequence[int]] | Sequence[int] = (),
        split: Sequence[int] | int = (),
        hide: Sequence[int] | int = (),
        add: Mapping[str, Sequence[str]] | None = None,
        codebook: Any = None,
        undo: bool = False,
    ) -> Self:
        """As `hintjax edit`. `codebook` is a file, a DataFrame or a list of dictionaries. No prediction changes."""
        from hintjax.editing import edit  # its imports are slow

        codebook = codebook.to_dict("records") if hasattr(codebook, "to_dict") else codebook
        changes: Any = {"rename": rename, "merge": merge, "split": split, "hide": hide, "add": add, "undo": undo}
        lines = edit(self._fitted(), **changes, codebook=codebook)
        _log.info("%s", "\n".join(lines))
        return self

    def save(self, path: str | os.PathLike, *, overwrite: bool = False) -> None:
        """Writes a workdir that `hintjax.load` and every command can open."""
        storage.save(Path(path).expanduser(), self._fitted(), overwrite)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags

    @classmethod
    def _around(cls, model: TrainedModel) -> Self:
        arguments = {name: model.config[key] for name, key in KEYS.items()}
        return cls(**arguments, config=model.config.to_dict())._adopt(model)

    def _corpus(
        self, X: Iterable[str], labels: Sequence[Label] | None, columns: Columns, target: str
    ) -> tuple[ConfigDict, Corpus]:
        config = config_for(self.config, {name: getattr(self, name) for name in KEYS}, target)
        rows, names = rows_of(X, columns)
        if names and not family_of(config).has_sentence_topics:
            raise InputError(f"columns are for HINT's topics, and model.name is {config.model.name}. Leave them out.")
        if len(rows) > (most := config.data.max_documents or len(rows)):
            raise InputError(f"data.max_documents is {most:,}, and fit takes no sample. Unset it, or give fewer texts.")
        rows = rows if labels is None else with_labels(rows, labels)
        return config, split_rows(
            rows, seed=config.seed, target=target, columns=names, max_classes=config.data.max_classes
        )

    def _train(self, config: ConfigDict, corpus: Corpus, values: list[Any] | None = None) -> Self:
        """`values` are the classes or tags as they were given, in the order of the outputs."""
        from hintjax import pipeline  # training's imports are slow, and a loaded model does not need them

        if values is not None:
            corpus = dataclasses.replace(corpus, classes=tuple(map(str, values)))
        model = pipeline.train(config, corpus)
        if model is None:
            raise InputError("Training on several hosts needs `hintjax train`.")
        model.class_values = None if not values or isinstance(values[0], str) else values
        return self._adopt(model)

    def _adopt(self, model: TrainedModel) -> Self:
        self._model = model
        self.metrics_ = model.metrics
        return self

    def _fitted(self) -> TrainedModel:
        check_is_fitted(self)
        return self._model

    def _mentions(self) -> Mentions:
        if (mentions := stored_mentions(self._model)) is None:
            raise InputError("This model does not hold its training table. Train again, or give describe_topics texts.")
        return mentions

    def _labels(self, y: Any) -> Sequence[Label]:
        """`y` as the labels of the fitted model's target."""
        raise InputError("This model was fitted without labels, so it has no use for y. Pass them in columns.")

    def _as_given(self, label: Any) -> Any:
        """A class, or a list of tags, in the type that `fit` was given."""
        model = self._model
        if model.class_values is None or label is None:
            return label
        if isinstance(label, list):
            return list(map(self._as_given, label))
        return model.class_values[model.target.names.index(label)]


class HintPredictor(HintEstimator):
    """An estimator that learns from labels."""

    def audit(self) -> list[Doubt]:
        """As `hintjax audit`: the training rows, most doubtful label first, then unlabelled rows to label next.

        A row's `id` is its position in the `X` that `fit` was given.
        """
        found: list[Any] = audit(self._fitted())
        return [row | {key: self._as_given(row[key]) for key in ("label", "suggested")} for row in found]

    def _predictions(self, X: Iterable[str]) -> Float[np.ndarray, "documents outputs"]:
        model = self._fitted()
        results = list(model.predict(rows_of(X)[0]))
        if warned := [f"{row.place}: {warnings[0]}" for row, _, warnings in results if warnings]:
            message = "%d of %d texts have a warning; explain() lists them. %s"
            _log.warning(message, len(warned), len(results), warned[0])
        return np.array([found for _, found, _ in results]).reshape(-1, len(model.target.names))
