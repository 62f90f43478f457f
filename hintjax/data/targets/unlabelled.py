"""No labels: the model finds topics, and predicts nothing."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from hintjax.data.records import Label
from hintjax.data.targets.metrics import Metrics
from hintjax.data.targets.protocol import Calibration, Labels, Outcome, Scores, Target


@dataclasses.dataclass(frozen=True)
class NoTarget(Target):
    """It has no outputs, so every array of scores has no columns, and every `{class: x}` field is empty."""

    kind = read_as = "none"
    loss = "squared"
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

    def link(self, scores: Scores) -> Scores:
        return scores

    def fit_calibration(self, raw: Scores, labels: Labels, least_temperature: float = 0.2) -> Calibration:
        return Calibration()

    def decide(self, predictions: Scores) -> Labels:
        return predictions

    def doubt(self, predictions: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        return np.zeros(len(predictions))

    def uncertainty(self, predictions: Scores) -> Float[np.ndarray, " documents"]:
        return np.zeros(len(predictions))

    def outcomes(self, predictions: Scores) -> list[Outcome]:
        return [{} for _ in predictions]

    def metrics(self, predictions: Scores, labels: Labels) -> Metrics:
        return {"documents": len(labels)}
