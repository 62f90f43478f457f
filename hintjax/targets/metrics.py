"""Accuracy, F1 and calibration, on plain arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

_BINS = 15


def log_softmax(logits: Float[np.ndarray, "*documents classes"]) -> Float[np.ndarray, "*documents classes"]:
    shifted = logits.astype(np.float64) - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def classification_metrics(
    probabilities: Float[np.ndarray, "documents classes"], labels: Int[np.ndarray, " documents"], classes: Sequence[str]
) -> dict[str, Any]:
    """The confusion matrix has a row for each true class. Macro F1 leaves out classes neither present nor predicted."""
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support  # slow to import

    predicted, every = probabilities.argmax(-1), np.arange(len(classes))
    precision, recall, f1, support = precision_recall_fscore_support(
        labels, predicted, labels=every, average=None, zero_division=0
    )
    columns = zip(classes, precision.tolist(), recall.tolist(), f1.tolist(), support.tolist(), strict=True)
    return {
        "documents": len(labels),
        "accuracy": float(np.mean(predicted == labels)),
        "macro_f1": float(f1[np.union1d(labels, predicted)].mean()),
        "log_loss": float(-np.log(np.maximum(probabilities[np.arange(len(labels)), labels], 1e-12)).mean()),
        "calibration_error": calibration_error(probabilities, labels),
        "classes": list(classes),
        "per_class": {name: {"precision": p, "recall": r, "f1": f, "support": int(n)} for name, p, r, f, n in columns},
        "confusion_matrix": confusion_matrix(labels, predicted, labels=every).tolist(),
    }


def calibration_error(
    probabilities: Float[np.ndarray, "documents classes"], labels: Int[np.ndarray, " documents"]
) -> float:
    """The expected gap between confidence and accuracy, over 15 bins of equal width (Guo et al., 2017)."""
    confidence = probabilities.max(-1)
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, (probabilities.argmax(-1) == labels) - confidence)).sum() / len(labels))


def fit_temperature(
    logits: Float[np.ndarray, "documents classes"], labels: Int[np.ndarray, " documents"], least: float = 0.2
) -> float:
    """The T that minimises the log loss of softmax(logits / T).

    Targets are smoothed as if one more document had a random label, so that a few rows, all right, do not give
    certainty.
    """
    from scipy.optimize import minimize_scalar

    documents, classes = logits.shape
    targets = np.full(logits.shape, 1 / (documents + 1) / classes)
    targets[np.arange(documents), labels] += documents / (documents + 1)

    def loss(log_temperature: float) -> float:
        return float(-np.sum(targets * log_softmax(logits / np.exp(log_temperature))))

    return float(np.exp(minimize_scalar(loss, bounds=(np.log(least), np.log(20)), method="bounded").x))
