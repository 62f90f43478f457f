"""A number for each document: stars, a score out of ten, an amount."""

import dataclasses
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from jaxtyping import Bool, Float

from hintjax.data.records import Label
from hintjax.data.targets.metrics import Metrics, ratio_estimate
from hintjax.data.targets.order import better_rating
from hintjax.data.targets.protocol import Calibration, Labels, Outcome, Scores, Target


@dataclasses.dataclass(frozen=True)
class Rating(Target):
    """Labels are a column of numbers. Raw scores are in standard deviations; scores are in the label's own units.

    A score is held within the ratings that training saw.
    """

    kind: ClassVar[str] = "rating"
    read_as = "rating"
    loss = "squared"
    in_shares = False
    tolerance = 0.25  # of the scale: one star of five
    prior_in_words = "it gets the mean rating of training"
    calibration_loss: ClassVar[str] = "soft_l1"

    @classmethod
    def fit(cls, names: tuple[str, ...], labels: Sequence[Label], order: str | None) -> Self:
        ratings = np.array([label for label in labels if label is not None], np.float64)
        mean, spread = float(ratings.mean()), float(ratings.std()) or 1.0
        values = tuple(np.unique(ratings).tolist())
        return cls(("rating",), (mean,), Calibration((1 / spread,), (mean,)), better_rating(order), values, spread)

    @property
    def _range(self) -> float:
        return self.values[-1] - self.values[0] or 1.0

    def encode(self, labels: Sequence[Label]) -> Labels:
        return np.array([np.nan if label is None else label for label in labels], np.float64).reshape(-1, 1)

    def decode(self, labels: Labels) -> list[Label]:
        return [None if np.isnan(value) else _plain(value) for value in labels[:, 0].tolist()]

    def raw_matrix(self, labels: Labels) -> Scores:
        return (self.matrix(labels) - self.prior[0]) / self.spread

    def calibrate(self, raw: Scores) -> Scores:
        return np.clip(super().calibrate(raw), self.values[0], self.values[-1])

    def link(self, scores: Scores) -> Scores:
        return scores

    def fit_calibration(self, raw: Scores, labels: Labels, least_temperature: float = 0.2) -> Calibration:
        """The stretch and shift with about the least absolute error. A line undershoots the ends of a scale."""
        from scipy.optimize import least_squares

        def of(stretch: float, shift: float) -> Calibration:
            return Calibration((float(1 / (stretch * self.spread)),), (float(self.prior[0] + shift * self.spread),))

        def errors(values: np.ndarray) -> np.ndarray:
            missed = (self.calibrated(of(*values)).calibrate(raw) - self.matrix(labels))[:, 0] / self.spread
            return np.append(missed, values - (1, 0))  # as one more document would, this keeps a few from deciding

        bounds = (0.05, -2), (1 / least_temperature, 2)
        return of(*least_squares(errors, (1, 0), bounds=bounds, loss=self.calibration_loss, f_scale=0.1).x)

    def decide(self, predictions: Scores) -> Labels:
        seen = np.array(self.values)
        return seen[np.searchsorted((seen[:-1] + seen[1:]) / 2, predictions)]

    def right(self, predictions: Scores, labels: Labels) -> Bool[np.ndarray, " documents"]:
        return self.doubt(predictions, labels) <= self.tolerance

    def doubt(self, predictions: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        """The error, as a share of the scale."""
        return np.minimum(np.abs(predictions - self.matrix(labels))[:, 0] / self._range, 1)

    def uncertainty(self, predictions: Scores) -> Float[np.ndarray, " documents"]:
        """A rating has no probabilities. Predictions miss most in the middle of the scale, and least at its ends."""
        place = (predictions[:, 0] - self.values[0]) / self._range
        return 1 - np.abs(2 * place - 1)

    def outcomes(self, predictions: Scores) -> list[Outcome]:
        pairs = zip(predictions[:, 0].tolist(), self.decide(predictions)[:, 0].tolist(), strict=True)
        return [{"rating": rating, "label": _plain(nearest)} for rating, nearest in pairs]

    def metrics(self, predictions: Scores, labels: Labels) -> Metrics:
        """`constant_error` is that of always guessing these rows' median, the best that one guess can do."""
        from sklearn.metrics import r2_score  # slow to import

        labels = self.matrix(labels)
        errors = np.abs(predictions - labels)[:, 0]
        return {
            "documents": len(labels),
            "mean_absolute_error": float(errors.mean()),
            "intervals": {"mean_absolute_error": ratio_estimate(errors, np.ones(len(errors)))},
            "r2": float(r2_score(labels, predictions)) if len(labels) > 1 else 0.0,
            "constant_error": float(np.abs(labels - np.median(labels)).mean()),
        }


def _plain(value: float) -> float:
    """4, not 4.0."""
    return int(value) if value.is_integer() else value
