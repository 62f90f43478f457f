"""The ways to rank a document's words that the measures compare."""

import time
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from hintjax.families.explain.parts import account_for
from hintjax.families.protocol import HasGradients
from hintjax.families.trained import TrainedModel
from hintjax.progress import Bar
from hintjax.research.measures import posthoc
from hintjax.text.documents import Documents

Ranking = Float[np.ndarray, " words"]
_BY_DOCUMENT = {"lime": posthoc.lime, "shapley": posthoc.shapley, "deletion": posthoc.deletion}


def supported(model: TrainedModel, methods: Sequence[str]) -> list[str]:
    known = {*model.methods, *_BY_DOCUMENT, "random"}
    if isinstance(model.family, HasGradients):
        known.add("integrated_gradients")
    return [method for method in methods if method in known]


class Rankings:
    """Each method's value for every word of `documents`: the larger, the more it counts for the predicted class.

    A method is computed once, when it is first asked for. `seconds` then has its cost for one document.
    """

    def __init__(self, model: TrainedModel, documents: Documents, samples: int = 1000, seed: int = 0) -> None:
        self.model, self.documents, self._samples, self._seed = model, documents, samples, seed
        self.predicted = model.predictions(documents).argmax(-1)
        self.seconds: dict[str, float] = {}
        self._found: dict[str, Ranking] = {}

    def __getitem__(self, method: str) -> Ranking:
        if method not in self._found:
            if method in self.model.methods:
                self._compute(method)  # the first run compiles, which would be most of so small a cost
            started = time.perf_counter()
            self._found[method] = self._compute(method)
            self.seconds[method] = (time.perf_counter() - started) / len(self.documents)
        return self._found[method]

    def _compute(self, method: str) -> Ranking:
        model, documents = self.model, self.documents
        if method == "random":
            return np.random.default_rng(self._seed).random(len(documents.tokens))
        if method == "integrated_gradients":
            assert isinstance(model.family, HasGradients)
            return model.family.integrated_gradients(documents)
        if method in _BY_DOCUMENT:
            return self._sampled(method)
        return np.concatenate([self._own(method, numbers) for numbers in documents.pieces_of(model.chunk_words)])

    def _own(self, method: str, numbers: np.ndarray) -> Ranking:
        documents = self.documents.select(numbers)
        parts = account_for(self.model, documents).parts
        if method != "contribution":
            return getattr(parts, method)
        assert parts.words is not None
        return parts.words[np.arange(len(parts.words)), np.repeat(self.predicted[numbers], documents.word_counts)]

    def _sampled(self, method: str) -> Ranking:
        found, numbers = [np.zeros(0)], np.flatnonzero(self.documents.word_counts)
        with Bar(method, len(numbers), "documents") as bar:
            for number in numbers:
                document, predicted = self.documents.select(np.array([number])), int(self.predicted[number])
                found.append(_BY_DOCUMENT[method](self.model, document, predicted, self._samples, self._seed))
                bar.advance()
        return np.concatenate(found)
