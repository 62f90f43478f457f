"""No labels: the model finds topics, and predicts nothing."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from jaxtyping import Array, Bool, Float, Int

from hintjax.data import Label
from hintjax.data.targets.metrics import Metrics
from hintjax.data.targets.protocol import Calibration, Labels, Outcome, Scores, Target


@dataclasses.dataclass(frozen=True)
class NoTarget(Target):
    """It has no outputs, so every array of scores has no columns, and every `{class: x}` field is empty."""

    kind = "none"
    prior_in_words = "it has no topic"

    @classmethod
    def fit(cls, names: tuple[str, ...], labels: Sequence[Label], order: str | None) -> Self:
        return cls((), ())

    def encode(self, labels: Sequence[Label]) -> Labels:
        return np.zeros((len(labels), 0), np.float32)

    def decode(self, labels: Labels) -> list[Label]:
        return [None] * len(labels)

    def labelled(self, labels: Labels) -> Bool[np.ndarray, " documents"]:
        return np.zeros(len(labels), bool)

    @staticmethod
    def training_loss(
        logits: Float[Array, "documents outputs"], targets: Float[Array, "documents outputs"]
    ) -> Float[Array, " documents"]:
        return logits.sum(-1)

    def fit_linear(
        self, tfidf: Any, labels: Labels, balanced: bool, seed: int
    ) -> tuple[Float[np.ndarray, "features outputs"], Float[np.ndarray, " outputs"]]:
        return np.zeros((tfidf.shape[1], 0)), np.zeros(0)

    def link(self, scores: Scores) -> Scores:
        return scores

    @property
    def prior_scores(self) -> Float[np.ndarray, " outputs"]:
        return np.zeros(0)

    def fit_calibration(self, raw: Scores, labels: Labels, least_temperature: float = 0.2) -> Calibration:
        return Calibration()

    def losses(self, scores: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        return np.zeros(len(scores))

    def decide(self, predictions: Scores) -> Labels:
        return predictions

    def doubt(self, predictions: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        return np.zeros(len(predictions))

    def uncertainty(self, predictions: Scores) -> Float[np.ndarray, " documents"]:
        return np.zeros(len(predictions))

    def outcomes(self, predictions: Scores) -> list[Outcome]:
        return [{} for _ in predictions]

    def focus(self, predictions: Scores) -> Int[np.ndarray, " documents"]:
        return np.zeros(len(predictions), int)

    def metrics(self, predictions: Scores, labels: Labels) -> Metrics:
        return {"documents": len(labels)}

    def progress(self, predictions: Scores, labels: Labels) -> dict[str, float]:
        return {}
