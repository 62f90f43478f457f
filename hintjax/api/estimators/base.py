"""What the three estimators share: their settings, and everything about topics, explanations and files."""

import dataclasses
import logging
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

import hintjax
from hintjax.analysis.records import Doubt
from hintjax.api import change as changes
from hintjax.api import save as saving
from hintjax.api.add import add as add_rows
from hintjax.api.analyse import topics_of
from hintjax.api.audit import audit
from hintjax.api.edit.changes import Changes, edit
from hintjax.api.edit.checks import check
from hintjax.api.estimators.inputs import Columns, rows_of, with_labels
from hintjax.api.estimators.settings import KEYS, config_for, plain
from hintjax.data import Corpus, Label, RowStream, split_rows
from hintjax.errors import InputError
from hintjax.families import family_of
from hintjax.families.protocol import HasSentenceTopics
from hintjax.report import tidy
from hintjax.report.checks import write_checks
from hintjax.report.page.notebook import Explanation, Explanations, TopicList
from hintjax.report.sharing import chosen_quotes, shown_topics
from hintjax.workdir import storage
from hintjax.workdir.results import Fitted

_log = logging.getLogger(__name__)


def _output(name: str | os.PathLike, endings: Collection[str], overwrite: bool) -> Path:
    path = Path(name).expanduser()
    if path.suffix.lower() not in endings:
        raise InputError(f"{path}: the name must end in {' or '.join(endings)}.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or pass overwrite=True.")
    return path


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
        fitted = self._opened()
        records: list[Any] = [record for _, record in fitted.explain(rows_of(X)[0])]
        for record in records:
            for part in (record, *record["sentences"], *record.get("topics", ())):
                part.update({key: self._as_given(part[key]) for key in ("label", "labels") if key in part})
        return Explanations(Explanation(record, fitted.topics) for record in records)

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
        fitted, stream = self._opened(), None
        if X is None and (y is not None or columns is not None):
            raise InputError("y and columns go with X. Pass the texts too, or leave them out for the training table.")
        if columns is not None and fitted.model.coder is None:
            raise InputError(f"columns go by each topic's sentences, and a {fitted.model.name} model has none.")
        if X is not None:
            rows, names = rows_of(X, columns)
            stream = RowStream(names, iter(rows if y is None else with_labels(rows, self._labels(y))))
        analysis = topics_of(fitted, stream, [by] if isinstance(by, str) else by)
        return TopicList(shown_topics(analysis, chosen_quotes(analysis, quotes)))

    def records(self, kind: str = "topics", *, by: str | Sequence[str] = ()) -> list[tidy.Flat]:
        """Flat rows for `pandas.DataFrame`, on the training table: one for each of its "topics" or "subtopics", for
        each of those and each of its "groups" or "subtopic_groups", or for each of its "mentions". `by` chooses the
        groups, as in `describe_topics`."""
        if kind not in (kinds := ("topics", "subtopics", "groups", "subtopic_groups", "mentions")):
            raise InputError(f"There are records of {', '.join(map(repr, kinds))}, not of {kind!r}.")
        if by and not kind.endswith("groups"):
            raise InputError(f"by goes with the records of 'groups', not of {kind!r}.")
        topics = self.describe_topics(by=by)
        if kind.endswith("topics"):
            return tidy.topic_records(topics, kind == "subtopics")
        if kind.endswith("groups"):
            return tidy.group_records(topics, kind != "groups", [by] if by and isinstance(by, str) else by)
        if (mentions := self._fitted.analysis.mentions) is None:
            raise InputError("This model does not hold its training table. Train again, or give describe_topics texts.")
        return list(tidy.mention_records(topics, mentions))

    def change(
        self,
        X: Iterable[str] | None = None,
        y: Any = None,
        *,
        columns: Columns = None,
        by: str | None = None,
        before: Any = None,
        after: Any = None,
        quotes: str | None = None,
        out: str | os.PathLike | None = None,
        overwrite: bool = False,
    ) -> dict[str, Any]:
        """As `hintjax change --out=x.json`: why the score differs between `before` and `after` in the column `by`.

        Given `X`, and `y` if those have scores, it compares the training table with them instead.
        `out` is a file to write as well, such as "why.pptx". Only `overwrite` lets it replace one.
        """
        path = None if out is None else _output(out, changes.OUTPUTS, overwrite)
        if X is None and (y is not None or columns is not None):
            raise InputError("y and columns go with X. Pass the texts too, or compare with by, before and after.")
        stream, (before, after) = None, (None if side is None else str(side) for side in (before, after))
        if X is not None:
            rows, names = rows_of(X, columns)
            stream = RowStream(names, iter(rows if y is None else with_labels(rows, self._labels(y))))
        compared = changes.change(self._opened(), by, before, after, stream, quotes=quotes)
        if path:
            changes.export(path, compared)
        return compared.record()

    def export(
        self, path: str | os.PathLike, quotes: str | None = None, by: str | Sequence[str] = (), overwrite: bool = False
    ) -> None:
        """As `hintjax topics --out`: the training table's topics as slides, a page or a workbook, by the file's ending.

        `quotes` and `by` are as in `describe_topics`. Only `overwrite` lets it replace a file.
        """
        path = _output(path, saving.OUTPUTS, overwrite)
        saving.export(path, topics_of(self._opened(), by=[by] if isinstance(by, str) else by), quotes)

    def edit_topics(
        self,
        *,
        rename: Mapping[int | str, str] | None = None,
        merge: Sequence[Sequence[int | str]] | Sequence[int | str] = (),
        split: Sequence[int | str] | int | str = (),
        move: Mapping[int | str, int | str] | None = None,
        hide: Sequence[int | str] | int | str = (),
        add: Mapping[str, Sequence[str]] | None = None,
        codebook: Any = None,
        checked: Any = None,
        undo: bool = False,
    ) -> Self:
        """As `hintjax edit`, with each topic by its id or its name. No prediction changes.

        `codebook` and `checked` are each a file, a DataFrame or a list of dictionaries.
        """
        changes = Changes(rename, merge, split, hide, add, codebook, undo, move, checked)
        self._fitted, said = edit(self._opened(), changes)
        _log.info("%s", "\n".join(said))
        return self

    def check(
        self, count: int = 100, *, out: str | os.PathLike | None = None, overwrite: bool = False
    ) -> list[dict[str, Any]]:
        """As `hintjax check`: clauses with their `topic` and `tone`, to correct and pass to `edit_topics(checked=)`.

        `out` is a workbook or a .csv to write as well. Only `overwrite` lets it replace one.
        """
        path, fitted = None if out is None else _output(out, (".xlsx", ".csv"), overwrite), self._opened()
        records = check(fitted, count)
        if path:
            write_checks(path, records, shown_topics(fitted.analysis, "none"))
        return records

    def add(self, X: Iterable[str], y: Any = None, *, columns: Columns = None) -> Self:
        """As `hintjax add`: appends these rows to the training table, under the same topics. Nothing is trained."""
        rows, names = rows_of(X, columns)
        stream = RowStream(names, iter(rows if y is None else with_labels(rows, self._labels(y))))
        added = add_rows(self._opened(), stream)
        found = [f"A new subject: {one['add']}" for one in added.news["candidates"]] if added.news else []
        _log.info("%s", "\n".join([*added.said, *found]))
        return self._adopt(added.fitted)

    def save(self, path: str | os.PathLike, *, overwrite: bool = False) -> None:
        """Writes a workdir that `hintjax.load` and every command can open."""
        storage.save(Path(path).expanduser(), self._opened(), overwrite)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds plain arguments and the saved format's bytes, so it names no module that could move."""
        own = type(self).__module__.startswith("hintjax.")
        arguments = {name: plain(value) for name, value in self.get_params(deep=False).items()}
        files = storage.to_bytes(self._fitted) if hasattr(self, "_fitted") else None
        return hintjax._unpickled, (type(self).__name__ if own else type(self), arguments, files)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Reads the pickles of releases 0.1.0 and 0.2.0."""
        super().__setstate__({"_fitted" if name == "_model" else name: value for name, value in state.items()})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags

    @classmethod
    def _around(cls, fitted: Fitted) -> Self:
        config = fitted.model.config
        return cls(**{name: config[key] for name, key in KEYS.items()}, config=config.to_dict())._adopt(fitted)

    def _corpus(
        self, X: Iterable[str], labels: Sequence[Label] | None, columns: Columns, target: str
    ) -> tuple[ConfigDict, Corpus]:
        config = config_for(self.config, {name: getattr(self, name) for name in KEYS}, target)
        rows, names = rows_of(X, columns)
        if names and not issubclass(family_of(config), HasSentenceTopics):
            raise InputError(f"columns are for HINT's topics, and model.name is {config.model.name}. Leave them out.")
        if len(rows) > (most := config.data.max_documents or len(rows)):
            raise InputError(f"data.max_documents is {most:,}, and fit takes no sample. Unset it, or give fewer texts.")
        rows = rows if labels is None else with_labels(rows, labels)
        return config, split_rows(
            rows, seed=config.seed, target=config.data.target, columns=names, max_classes=config.data.max_classes
        )

    def _train(self, config: ConfigDict, corpus: Corpus, values: list[Any] | None = None) -> Self:
        """`values` are the classes or tags as they were given, in the order of the outputs."""
        from hintjax.api.fit import train  # training's imports are slow, and a loaded model does not need them

        if values is not None:
            corpus = dataclasses.replace(corpus, classes=tuple(map(str, values)))
        if (fitted := train(config, corpus)) is None:
            raise InputError("Training on several hosts needs `hintjax train`.")
        given = None if not values or isinstance(values[0], str) else values
        return self._adopt(Fitted(dataclasses.replace(fitted.model, class_values=given), fitted.results))

    def _adopt(self, fitted: Fitted) -> Self:
        self._fitted, self.metrics_ = fitted, fitted.results.metrics or None
        return self

    def _opened(self) -> Fitted:
        check_is_fitted(self)
        return self._fitted

    def _labels(self, y: Any) -> Sequence[Label]:
        """`y` as the labels of the fitted model's target."""
        raise InputError("This model was fitted without labels, so it has no use for y. Pass them in columns.")

    def _as_given(self, label: Any) -> Any:
        """A class, or a list of tags, in the type that `fit` was given."""
        model = self._fitted.model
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
        found: list[Any] = audit(self._opened())
        return [row | {key: self._as_given(row[key]) for key in ("label", "suggested")} for row in found]

    def _predictions(self, X: Iterable[str]) -> Float[np.ndarray, "documents outputs"]:
        model = self._opened().model
        results = list(model.predict(rows_of(X)[0]))
        if warned := [f"{row.place}: {warnings[0]}" for row, _, warnings in results if warnings]:
            message = "%d of %d texts have a warning; explain() lists them. %s"
            _log.warning(message, len(warned), len(results), warned[0])
        return np.array([found for _, found, _ in results]).reshape(-1, len(model.target.names))
