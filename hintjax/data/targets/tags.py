"""Any number of tags for each document."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
from jaxtyping import Float

from hintjax.data.records import Label
from hintjax.data.targets.metrics import Metrics, calibration_error, per_output, ratio_estimate
from hintjax.data.targets.protocol import Calibration, Labels, Outcome, Scores, Target

_THRESHOLDS = np.linspace(0.05, 0.95, 91)


@dataclasses.dataclass(frozen=True)
class Tags(Target):
    """Labels are an indicator matrix. Each tag's score is its own log odds, so nothing is centred."""

    kind = read_as = "tags"
    loss = "sigmoid"
    prior_in_words = "the probabilities are the tags' shares in training"

    @classmethod
    def fit(cls, names: tuple[str, ...], labels: Sequence[Label], order: str | None) -> Self:
        known = cls(names, ()).encode([label for label in labels if label is not None])
        return cls(names, tuple(((known.sum(0, np.float64) + 0.5) / (len(known) + 1)).tolist()))

    def encode(self, labels: Sequence[Label]) -> Labels:
        index = {name: number for number, name in enumerate(self.names)}
        matrix = np.full((len(labels), len(self.names)), np.nan, np.float32)
        for line, tags in zip(matrix, labels, strict=True):
            if isinstance(tags, tuple):
                line[:] = 0
                line[[index[tag] for tag in tags]] = 1
        return matrix

    def decode(self, labels: Labels) -> list[Label]:
        return [None if np.isnan(line).any() else tuple(self._named(line)) for line in labels]

    def _named(self, line: Float[np.ndarray, " outputs"]) -> list[str]:
        return [self.names[tag] for tag in np.flatnonzero(line)]

    def link(self, scores: Scores) -> Scores:
        return np.exp(-np.logaddexp(0, -scores))

    @property
    def prior_scores(self) -> Float[np.ndarray, " outputs"]:
        prior = np.array(self.prior)
        return np.log(prior / (1 - prior))

    def fit_calibration(self, raw: Scores, labels: Labels, least_temperature: float = 0.2) -> Calibration:
        temperature, shift = zip(
            *(_platt(*pair, least_temperature) for pair in zip(raw.T, labels.T, strict=True)), strict=True
        )
        probabilities = self.link(raw / np.array(temperature) + np.array(shift))
        return Calibration(temperature, shift, tuple(map(_threshold, probabilities.T)))

    def decide(self, predictions: Scores) -> Labels:
        return (predictions >= np.array(self.calibration.thresholds)).astype(np.float32)

    def doubt(self, predictions: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        """The probability that the least believable tag, given or left out, is wrong."""
        return np.abs(predictions - labels).max(-1)

    def uncertainty(self, predictions: Scores) -> Float[np.ndarray, " documents"]:
        return 1 - np.abs(2 * predictions - 1).min(-1)

    def outcomes(self, predictions: Scores) -> list[Outcome]:
        pairs = zip(self.decide(predictions), self.by_output(predictions), strict=True)
        return [{"labels": self._named(line), "probabilities": probabilities} for line, probabilities in pairs]

    def metrics(self, predictions: Scores, labels: Labels) -> Metrics:
        """`accuracy` is the share of documents whose tags are all right."""
        predicted = self.decide(predictions)
        spare = ((0, 0), (0, 1))  # scikit-learn takes a single column for two classes
        per_tag = per_output(self.names, np.pad(labels, spare), np.pad(predicted, spare))
        thresholds = np.broadcast_to(self.calibration.thresholds, len(self.names))
        for found, threshold in zip(per_tag.values(), thresholds.tolist(), strict=True):
            found["threshold"] = threshold
        micro = ratio_estimate(2 * (predicted * labels).sum(-1, float), (predicted + labels).sum(-1, float))
        given = np.where(labels > 0, predictions, 1 - predictions)
        return {
            "documents": len(labels),
            "micro_f1": micro["value"],
            "intervals": {"micro_f1": micro},
            "macro_f1": float(np.mean([found["f1"] for found in per_tag.values()])),
            "accuracy": float(self.right(predictions, labels).mean()),
            "log_loss": float(-np.log(np.maximum(given, 1e-12)).sum(-1).mean()),
            "calibration_error": calibration_error(predictions.ravel(), labels.ravel() > 0),
            "classes": list(self.names),
            "per_class": per_tag,
        }


def _platt(raw: Float[np.ndarray, " n"], has: Float[np.ndarray, " n"], least_temperature: float) -> tuple[float, float]:
    """One tag's temperature and shift, with Platt's smoothed targets. The slope is kept positive."""
    from scipy.optimize import minimize
    from scipy.special import expit

    raw, positives = raw.astype(np.float64), float(has.sum())
    wanted = np.where(has > 0, (positives + 1) / (positives + 2), 1 / (len(has) - positives + 2))

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        scores = values[0] * raw + values[1]
        slope = expit(scores) - wanted
        return float(np.sum(np.logaddexp(0, scores) - wanted * scores)), np.array([slope @ raw, slope.sum()])

    slope, shift = minimize(loss, (1, 0), jac=True, bounds=((0.05, 1 / least_temperature), (None, None))).x
    return float(1 / slope), float(shift)


def _threshold(probabilities: Float[np.ndarray, " n"]) -> float:
    """The cut with the best F1 that these calibrated probabilities expect, which is steadier than the F1 observed."""
    chosen = probabilities[None] >= _THRESHOLDS[:, None]
    expected = 2 * (chosen @ probabilities) / (chosen.sum(-1) + probabilities.sum())
    best = _THRESHOLDS[expected >= expected.max() - 1e-9]
    return round(float(best[np.abs(best - 0.5).argmin()]), 2)
