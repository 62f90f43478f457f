"""TF-IDF with a linear model. It needs no loop, and stands beside every other model as the figure to beat."""

import dataclasses
from typing import Self

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.records import GlobalWord
from hintjax.data.targets import Labels, Target
from hintjax.families.features import Examples, Features
from hintjax.families.network import unknown_words
from hintjax.families.protocol import Family, Fit, Parts
from hintjax.model.baselines import linear
from hintjax.text.documents import Documents
from hintjax.training.session import Session

LISTED_WORDS, LEAST_COUNT = 200, 5
_LEAST_TEMPERATURE = 0.02  # a margin is much smaller than a logit


class LinearFamily(Family):
    methods = ("contribution",)

    def fit(self, features: Features, session: Session) -> Fit:
        model, dev = self.fit_to(features.examples("train")), features.examples("dev")
        if len(dev.labels):
            model = dataclasses.replace(model, target=self.calibrated(model.scores(dev.documents), dev.labels))
        return Fit(model, is_yardstick=True)

    def fit_to(self, train: Examples) -> Self:
        """The model of these examples, not yet calibrated. As a yardstick, it takes any target."""
        balanced = self.config.train.class_weights == "balanced"
        return dataclasses.replace(self, variables=linear.fit(*train, self.target, balanced, self.config.seed))

    def calibrated(self, raw: Float[np.ndarray, "documents outputs"], labels: Labels) -> Target:
        if not self.config.train.calibrate:
            return self.target
        return self.target.calibrated(self.target.fit_calibration(raw, labels, _LEAST_TEMPERATURE))

    def scores(self, documents: Documents) -> Float[np.ndarray, "documents outputs"]:
        return linear.scores(self.variables, documents)

    def parts(self, documents: Documents, words: bool = True) -> Parts:
        scores, by_word = self.scores(documents), linear.contributions(self.variables, documents)
        base = np.broadcast_to(self.variables["params"]["bias"], scores.shape)
        return Parts(scores, base, documents.sum_sentences(by_word), by_word)

    def unfamiliar(self, documents: Documents) -> list[str | None]:
        return unknown_words(self, documents)

    def global_words(self, counts: Int[np.ndarray, " vocabulary"]) -> list[GlobalWord]:
        ids = np.flatnonzero(self.vocabulary.is_word & (counts >= LEAST_COUNT))
        weights = self.target.calibrate(linear.word_weights(self.variables, len(counts)))[ids]
        best = np.argsort(-weights.max(-1), kind="stable")[:LISTED_WORDS]
        return [
            {
                "word": self.vocabulary.words[word],
                "importance": float(line.max()),
                "label": self.target.names[line.argmax()],
            }
            for word, line in zip(ids[best], weights[best], strict=True)
        ]
