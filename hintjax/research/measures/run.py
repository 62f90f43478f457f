"""Runs the measures that `eval --metrics` names. docs/research.md defines them and their fields."""

import dataclasses
import functools
import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hintjax.api.evaluate import check_predicts, label_of
from hintjax.data import Row
from hintjax.errors import InputError
from hintjax.research.measures import coherence, deletion, rationales
from hintjax.research.measures.rankings import Rankings, supported
from hintjax.text.documents import Documents
from hintjax.workdir.results import Fitted

_log = logging.getLogger(__name__)
_SHOWN_WORDS = 20


@dataclasses.dataclass(frozen=True)
class Options:
    """`documents` and `methods` replace each measure's own choice. `samples` is for LIME and Shapley values."""

    documents: int | None = None
    methods: tuple[str, ...] = ()
    samples: int = 1000
    top_words: int = 5


class Measures:
    """One model on one set of rows. Measures that draw the same sample share its rankings."""

    def __init__(self, fitted: Fitted, rows: Sequence[Row], options: Options = Options()) -> None:
        if not rows:
            raise InputError("There are no rows to measure on. Name some with --data.")
        self._model, self._results, self._rows, self._options = fitted.model, fitted.results, rows, options
        self._sampled = functools.cache(self._sample)

    def faithfulness(self) -> dict[str, Any]:
        _, rankings = self._sampled(self._count(200))

        def measure(method: str) -> dict[str, Any]:
            found = deletion.faithfulness(self._model.predictions, rankings.documents, rankings[method])
            return {**found, "seconds_per_document": rankings.seconds[method]}

        return self._table(rankings, ("integrated_gradients", "lime"), measure, percents=deletion.PERCENTS)

    def aopc(self) -> dict[str, Any]:
        (_, rankings), top = self._sampled(self._count(200)), self._options.top_words

        def measure(method: str) -> dict[str, Any]:
            return deletion.aopc(self._model.predictions, rankings.documents, rankings[method], top)

        return self._table(rankings, ("lime", "shapley"), measure, words=range(top + 1))

    def posthoc(self) -> dict[str, Any]:
        _, rankings = self._sampled(self._count(2000))

        def measure(method: str) -> dict[str, Any]:
            return deletion.posthoc_accuracy(self._model.predictions, rankings.documents, rankings[method])

        return self._table(rankings, (), measure, words=deletion.KEPT_WORDS)

    def removal(self) -> dict[str, Any]:
        model, (rows, rankings) = self._model, self._sampled(self._count(2000))
        labels = model.target.encode([label_of(model, row) for row in rows])

        def removing(order: np.ndarray) -> dict[str, Any]:
            found = deletion.removal(model.predictions, rankings.documents, labels, order)
            return {**found, "first_words": [model.vocabulary.words[word] for word in order[:_SHOWN_WORDS]]}

        def measure(method: str) -> dict[str, Any]:
            return removing(deletion.globally_best(rankings.documents, rankings[method]))

        table = self._table(rankings, (), measure, words=deletion.REMOVED_WORDS)
        if self._results.topics:
            # Every topic's first word, then every topic's second, with the topics that push hardest first.
            topics = sorted(self._results.topics, key=lambda topic: -max(topic["drive_by_class"].values()))
            places = sorted((place, n, word) for n, one in enumerate(topics) for place, word in enumerate(one["words"]))
            order = model.vocabulary.encode(list(dict.fromkeys(word for _, _, word in places)))
            table["methods"] = {"topic_words": removing(order), **table["methods"]}
        return table

    def rationales(self, validation: Sequence[Row] = ()) -> dict[str, Any]:
        """Smoothing is chosen on `validation`, for each method from the same grid."""
        rows, rankings = self._sampled(self._count(len(self._rows)))
        marked = self._marked(rows)
        if not marked.any():
            raise InputError("The rationales measure needs rows that have rationales: use --data=eraser:PATH.")
        if any(row.rationales for row in validation):
            tuning, tuning_marked = self._rank(validation), self._marked(validation)
        else:
            tuning = None
            _log.warning("The source has no validation split with rationales, so no smoothing is chosen.")

        def measure(method: str) -> dict[str, Any]:
            chosen = rationales.Smoothing()
            if tuning:
                chosen = rationales.choose_smoothing(tuning.documents, tuning[method], tuning_marked)
            smoothed = rationales.smooth(rankings.documents, rankings[method], chosen)
            raw = rationales.agreement(rankings.documents, rankings[method], marked)
            return rationales.agreement(rankings.documents, smoothed, marked) | {
                "raw": raw,
                "smoothing": chosen._asdict(),
            }

        return self._table(rankings, (), measure) | {"marked_share": float(marked.mean())}

    def topics(self) -> dict[str, Any]:
        """The rows are the reference text, and what LDA is trained on."""
        model = self._model
        model.check_topics()
        if not (self._results.topics and self._results.metrics):
            raise InputError("This run has not described its topics yet. Finish it first.")
        rows = self._choose(self._count(len(self._rows)))
        texts = coherence.content_words(model.vocabulary, self._encode(rows))
        if not texts:
            raise InputError("The rows have no topic words to measure coherence on.")
        _log.info("Training LDA on %d documents, to compare with.", len(texts))
        lda_words, lda_used = coherence.lda(texts, len(self._results.topics), model.config.seed)
        own, lda = coherence.coherence([[topic["words"] for topic in self._results.topics], lda_words], texts)
        methods = {model.name: own | {"used": self._results.metrics["topics"]["used"]}, "lda": lda | {"used": lda_used}}
        return {"documents": len(rows), "methods": methods}

    def _table(
        self, rankings: Rankings, outside: tuple[str, ...], measure: Callable[[str], dict[str, Any]], **axes: Any
    ) -> dict[str, Any]:
        wanted = self._options.methods or (*self._model.methods, *outside)
        methods = supported(self._model, list(dict.fromkeys([*wanted, "random"])))
        if lacking := [method for method in self._options.methods if method not in methods]:
            raise InputError(f"--methods: a {self._model.name} model has no {lacking[0]}.")
        points = {name: list(values) for name, values in axes.items()}
        return {"documents": len(rankings.documents), **points, "methods": {name: measure(name) for name in methods}}

    def _count(self, usual: int) -> int:
        return min(self._options.documents or usual, len(self._rows))

    def _choose(self, count: int) -> list[Row]:
        """The same rows for every model and seed, and a smaller sample is part of a larger."""
        return [self._rows[n] for n in np.sort(np.random.default_rng(0).permutation(len(self._rows))[:count])]

    def _sample(self, count: int) -> tuple[list[Row], Rankings]:
        rows = self._choose(count)
        return rows, self._rank(rows)

    def _rank(self, rows: Sequence[Row]) -> Rankings:
        check_predicts(self._model)
        if not self._model.target.has_one_class:
            raise InputError("The measures of word rankings follow a predicted class, so they need --target=class.")
        return Rankings(self._model, self._encode(rows), self._options.samples, self._model.config.seed)

    def _encode(self, rows: Sequence[Row]) -> Documents:
        return self._model.encode(self._model.reader(row.text, row.place) for row in rows)

    def _marked(self, rows: Sequence[Row]) -> np.ndarray:
        spans = (self._model.reader(row.text, row.place).word_spans for row in rows)
        return np.concatenate([rationales.marked_words(s, row.rationales) for s, row in zip(spans, rows, strict=True)])
