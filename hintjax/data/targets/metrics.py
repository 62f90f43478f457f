"""The records of how well a model does, and the figures that several targets share."""

import functools
from typing import NotRequired, TypedDict

import numpy as np
from jaxtyping import Bool, Float

_BINS = 15


class Estimate(TypedDict):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


class OutputMetrics(TypedDict):
    precision: float
    recall: float
    f1: float
    support: int
    threshold: NotRequired[float]


class Metrics(TypedDict, total=False):
    """docs/research.md says which fields each target has. `intervals` has the headline figure's, under its name."""

    documents: int
    intervals: dict[str, Estimate]
    accuracy: float
    macro_f1: float
    micro_f1: float
    log_loss: float
    calibration_error: float
    classes: list[str]
    per_class: dict[str, OutputMetrics]
    confusion_matrix: list[list[int]]
    mean_absolute_error: float
    r2: float
    constant_error: float
    cross_validation: "Metrics"


def share(count: int, total: int) -> Estimate:
    """`count / total`, with Wilson's interval."""
    low, high = _wilson(count, total)
    return {"value": count / total, "low": low, "high": high}


@functools.lru_cache(20_000)
def _wilson(count: int, total: int) -> tuple[float, float]:
    from scipy.stats import binomtest  # slow to import

    test = binomtest(count, total, p=count / total)  # this p spares it the search for a p-value
    low, high = test.proportion_ci(method="wilson")
    return float(low), float(high)


def ratio_estimate(above: Float[np.ndarray, " documents"], below: Float[np.ndarray, " documents"]) -> Estimate:
    """`above.sum() / below.sum()`, with a bootstrap interval over documents."""
    from scipy.stats import bootstrap

    def ratio(above: np.ndarray, below: np.ndarray, axis: int = -1) -> np.ndarray:
        return above.sum(axis) / np.maximum(below.sum(axis), 1e-12)

    value = float(ratio(above, below))
    if len(above) < 2:
        return {"value": value, "low": value, "high": value}
    rng = np.random.default_rng(0)
    found = bootstrap((above, below), ratio, paired=True, n_resamples=999, batch=50, method="percentile", rng=rng)
    low, high = found.confidence_interval
    return {"value": value, "low": float(low), "high": float(high)}


def calibration_error(confidence: Float[np.ndarray, " n"], right: Bool[np.ndarray, " n"]) -> float:
    """The expected gap between confidence and accuracy, over 15 bins of equal width (Guo et al., 2017)."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(right))


def per_output(names: tuple[str, ...], labels: np.ndarray, predicted: np.ndarray) -> dict[str, OutputMetrics]:
    """From class numbers, or from indicator matrices of two columns or more."""
    from sklearn.metrics import precision_recall_fscore_support

    columns = precision_recall_fscore_support(
        labels, predicted, labels=np.arange(len(names)), average=None, zero_division=0
    )
    return {
        name: {"precision": float(precision), "recall": float(recall), "f1": float(f1), "support": int(support)}
        for name, precision, recall, f1, support in zip(names, *columns, strict=True)
    }
