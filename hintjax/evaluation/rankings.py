"""The ways to rank a document's words that the measures compare."""

import time
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float
from tqdm import tqdm

from hintjax.baselines import linear
from hintjax.explain import posthoc
from hintjax.explain.analysis import analyse
from hintjax.explain.importance import has_importances, word_importance
from hintjax.predictor import TrainedModel
from hintjax.text.documents import Documents

Ranking = Float[np.ndarray, " words"]


def own_methods(model: TrainedModel) -> tuple[str, ...]:
    if model.name == "hint":
        return ("contribution", "label_attention", "topic_attention")
    return ("contribution",) if model.name == "linear" else ("importance",) * has_importances(model)


def supported(model: TrainedModel, methods: Sequence[str]) -> list[str]:
    outside = ("lime", "shapley", "random") + ("integrated_gradients",) * (model.name != "linear")
    return [method for method in methods if method in (*own_methods(model), *outside)]


class Rankings:
    """Each method's value for every word of `documents`: the larger, the more it counts for the predicted class.

    A method is computed once, when it is first asked for. `seconds` then has its cost for one document.
    """

    def __init__(self, model: TrainedModel, documents: Documents, samples: int = 1000, seed: int = 0) -> None:
        self.model, self.documents, self._samples, self._seed = model, documents, samples, seed
        self.probabilities = model.probabilities(documents)
        self.predicted = self.probabilities.argmax(-1)
        self.seconds: dict[str, float] = {}
        self._found: dict[str, Ranking] = {}

    def __getitem__(self, method: str) -> Ranking:
        if method not in self._found:
            if method in own_methods(self.model):
                self._compute(method)  # the first run compiles, which would be most of so small a cost
            started = time.perf_counter()
            self._found[method] = self._compute(method)
            self.seconds[method] = (time.perf_counter() - started) / len(self.documents)
        return self._found[method]

    def _compute(self, method: str) -> Ranking:
        model, documents = self.model, self.documents
        if method == "random":
            return np.random.default_rng(self._seed).random(len(documents.tokens))
        if method == "importance":
            return word_importance(model, documents)
        if method == "integrated_gradients":
            return posthoc.integrated_gradients(model, documents)
        if method in ("lime", "shapley"):
            numbers = tqdm(np.flatnonzero(documents.word_counts), method, unit=" documents", leave=False, disable=None)
            sample = getattr(posthoc, method)
            parts = [
                sample(model, documents.select(number[None]), int(self.predicted[number]), self._samples, self._seed)
                for number in numbers
            ]
            return np.concatenate([np.zeros(0), *parts])
        if model.name == "linear":
            by_class = model.calibrate(linear.contributions(model.variables, documents))
        elif method == "contribution":
            by_class = analyse(model, documents).word_contribution
        else:
            return getattr(analyse(model, documents), method)
        return by_class[np.arange(len(by_class)), np.repeat(self.predicted, documents.word_counts)]
