"""One class for each document."""

import dataclasses
import warnings
from collections.abc import Sequence
from typing import Any, Self

import jax
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from hintjax.data import Label
from hintjax.data.targets.metrics import Metrics, calibration_error, per_output, share
from hintjax.data.targets.order import better_classes
from hintjax.data.targets.protocol import Calibration, Labels, Outcome, Scores, Target

NO_CLASS = -1


def log_softmax(logits: Float[np.ndarray, "*documents classes"]) -> Float[np.ndarray, "*documents classes"]:
    shifted = logits.astype(np.float64) - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def support_vectors(tfidf: Any, labels: np.ndarray, balanced: bool, seed: int) -> Any:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return LinearSVC(class_weight="balanced" if balanced else None, dual=True, random_state=seed).fit(tfidf, labels)


@dataclasses.dataclass(frozen=True)
class Classes(Target):
    """Labels are the classes' numbers. Scores are centred across classes, and their softmax is the prediction."""

    kind = "class"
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

    def raw_prior(self, mean: Float[np.ndarray, " outputs"]) -> Float[np.ndarray, " outputs"]:
        return np.log(np.maximum(mean, 1e-6))

    def for_training(self, labels: Labels) -> tuple[Int[np.ndarray, " documents"], Scores | None]:
        return labels, None

    def balance(self, labels: Labels) -> Float[np.ndarray, " outputs"]:
        counts = np.maximum(np.bincount(labels[labels != NO_CLASS], minlength=len(self.names)), 1)
        return (counts.mean() / counts).astype(np.float32)

    def document_weights(
        self, labels: Labels, weights: Float[np.ndarray, " outputs"]
    ) -> Float[np.ndarray, " documents"]:
        return weights[labels]

    def centre(self, raw: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, "n outputs"]:
        raw = raw.astype(np.float64)
        return raw - raw.mean(-1, keepdims=True)

    @staticmethod
    def training_loss(
        logits: Float[Array, "documents outputs"], targets: Float[Array, "documents outputs"]
    ) -> Float[Array, " documents"]:
        return -(targets * jax.nn.log_softmax(logits)).sum(-1)

    def fit_linear(
        self, tfidf: Any, labels: Labels, balanced: bool, seed: int
    ) -> tuple[Float[np.ndarray, "features outputs"], Float[np.ndarray, " outputs"]]:
        weights, bias = np.zeros((tfidf.shape[1], len(self.names))), np.full(len(self.names), -1.0)
        if len(np.unique(labels)) > 1:
            machine = support_vectors(tfidf, labels, balanced, seed)
            sides = np.array([-0.5, 0.5]) if len(machine.classes_) == 2 else 1
            weights[:, machine.classes_], bias[machine.classes_] = machine.coef_.T * sides, machine.intercept_ * sides
        return weights, bias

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

    def losses(self, scores: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        return -log_softmax(scores)[np.arange(len(scores)), labels]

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

    def progress(self, predictions: Scores, labels: Labels) -> dict[str, float]:
        return {"accuracy": float(np.mean(predictions.argmax(-1) == labels))}
