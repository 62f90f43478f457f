"""One class for each document."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from hintjax.data.records import Label
from hintjax.data.targets.metrics import Metrics, calibration_error, per_output, share
from hintjax.data.targets.order import better_classes
from hintjax.data.targets.protocol import Calibration, Labels, Outcome, Scores, Target

NO_CLASS = -1


def log_softmax(logits: Float[np.ndarray, "*documents classes"]) -> Float[np.ndarray, "*documents classes"]:
    shifted = logits.astype(np.float64) - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


@dataclasses.dataclass(frozen=True)
class Classes(Target):
    """Labels are the classes' numbers. Scores are centred across classes, and their softmax is the prediction."""

    kind = read_as = "class"
    loss = "softmax"
    has_one_class = True

    @classmethod
    def fit(cls, names: tuple[str, ...], labels: Sequence[Label], order: str | None) -> Self:
        numbers = cls(names, ()).encode(labels)
        counts = np.bincount(numbers[numbers != NO_CLASS], minlength=len(names))
        return cls(names, tuple((counts / counts.sum()).tolist()), better=better_classes(names, order))

    def encode(self, labels: Sequence[Label]) -> Labels:
        index: dict[Label, int] = {name: number for number, name in enumerate(self.names)}
        return np.array([NO_CLASS if label is None else index[label] for label in labels], np.int32)

    def decode(self, labels: Labels) -> list[Label]:
        return [None if number == NO_CLASS else self.names[number] for number in labels.tolist()]

    def labelled(self, labels: Labels) -> Bool[np.ndarray, " documents"]:
        return labels != NO_CLASS

    def matrix(self, labels: Labels) -> Scores:
        return (labels[:, None] == np.arange(len(self.names))).astype(np.float32)

    def centre(self, raw: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, "n outputs"]:
        raw = raw.astype(np.float64)
        return raw - raw.mean(-1, keepdims=True)

    def link(self, scores: Scores) -> Scores:
        return np.exp(log_softmax(scores))

    @property
    def prior_scores(self) -> Float[np.ndarray, " outputs"]:
        return self.centre(np.log(self.prior)[None])[0]

    def fit_calibration(self, raw: Scores, labels: Labels, least_temperature: float = 0.2) -> Calibration:
        """The temperature that minimises the log loss.

        Targets are smoothed as if one more document had a random label, so that a few rows, all right, do not give
        certainty.
        """
        from scipy.optimize import minimize_scalar

        documents, classes = raw.shape
        targets = np.full(raw.shape, 1 / (documents + 1) / classes)
        targets[np.arange(documents), labels] += documents / (documents + 1)

        def loss(log_temperature: float) -> float:
            return float(-np.sum(targets * log_softmax(raw / np.exp(log_temperature))))

        found = minimize_scalar(loss, bounds=(np.log(least_temperature), np.log(20)), method="bounded")
        return Calibration((float(np.exp(found.x)),))

    def decide(self, predictions: Scores) -> Labels:
        return predictions.argmax(-1)

    def doubt(self, predictions: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        """How far the likeliest other class is ahead of the label. Above a half, it is ahead."""
        given = self.matrix(labels) > 0
        return (1 + np.where(given, 0, predictions).max(-1) - predictions[given]) / 2

    def uncertainty(self, predictions: Scores) -> Float[np.ndarray, " documents"]:
        second, first = np.sort(predictions, -1)[:, -2:].T
        return 1 - (first - second)

    def outcomes(self, predictions: Scores) -> list[Outcome]:
        pairs = zip(predictions.argmax(-1).tolist(), self.by_output(predictions), strict=True)
        return [{"label": self.names[best], "probabilities": probabilities} for best, probabilities in pairs]

    def metrics(self, predictions: Scores, labels: Labels) -> Metrics:
        """The confusion matrix has a row for each true class. Macro F1 skips those absent and never predicted."""
        from sklearn.metrics import confusion_matrix  # slow to import

        predicted = predictions.argmax(-1)
        right, per_class = predicted == labels, per_output(self.names, labels, predicted)
        f1 = np.array([found["f1"] for found in per_class.values()])
        return {
            "documents": len(labels),
            "accuracy": float(right.mean()),
            "intervals": {"accuracy": share(int(right.sum()), len(labels))},
            "macro_f1": float(f1[np.union1d(labels, predicted)].mean()),
            "log_loss": float(-np.log(np.maximum(predictions[np.arange(len(labels)), labels], 1e-12)).mean()),
            "calibration_error": calibration_error(predictions.max(-1), right),
            "classes": list(self.names),
            "per_class": per_class,
            "confusion_matrix": confusion_matrix(labels, predicted, labels=np.arange(len(self.names))).tolist(),
        }
