"""What training makes of labels: the three losses that a target may name, and the weights of classes."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Float, Int

from hintjax.data.targets import Labels, Target
from hintjax.data.targets.classes import log_softmax
from hintjax.data.targets.protocol import Scores
from hintjax.model.losses import LabelLoss

_Outputs = Float[Array, "documents outputs"]
_TYPICAL_ERROR = 0.5  # of the ratings' spread; it turns a squared error into nats


class Loss(NamedTuple):
    """One loss, in the three forms that training needs.

    Attributes:
        of: Each document's loss, in JAX, from its logits and its `raw_matrix`. It takes the place of Eq. 20.
        constant: The logits with the least loss for documents whose mean `raw_matrix` is this.
        nats: Each document's loss from its calibrated scores and its label, up to a constant. The unit is the same for
            every target, so that one rule can choose among models.
    """

    of: LabelLoss
    constant: Callable[[Float[np.ndarray, " outputs"]], Float[np.ndarray, " outputs"]]
    nats: Callable[[Target, Scores, Labels], Float[np.ndarray, " documents"]]


def _softmax(logits: _Outputs, wanted: _Outputs) -> Float[Array, " documents"]:
    return -(wanted * jax.nn.log_softmax(logits)).sum(-1)


def _sigmoid(logits: _Outputs, wanted: _Outputs) -> Float[Array, " documents"]:
    return (jax.nn.softplus(logits) - wanted * logits).sum(-1)


def _squared(logits: _Outputs, wanted: _Outputs) -> Float[Array, " documents"]:
    return ((logits - wanted) ** 2).sum(-1)


def _log_odds(shares: Float[np.ndarray, " outputs"]) -> Float[np.ndarray, " outputs"]:
    shares = np.clip(shares, 1e-4, 1 - 1e-4)
    return np.log(shares / (1 - shares))


LOSSES = {
    "softmax": Loss(
        of=_softmax,
        constant=lambda shares: np.log(np.maximum(shares, 1e-6)),
        nats=lambda target, scores, labels: -log_softmax(scores)[np.arange(len(scores)), labels],
    ),
    "sigmoid": Loss(
        of=_sigmoid,
        constant=_log_odds,
        nats=lambda target, scores, labels: (np.logaddexp(0, scores) - labels * scores).sum(-1),
    ),
    "squared": Loss(
        of=_squared,
        constant=lambda mean: mean,
        nats=lambda target, scores, labels: ((scores - labels).sum(-1) / (_TYPICAL_ERROR * target.spread)) ** 2 / 2,
    ),
}


def for_batches(target: Target, labels: Labels) -> tuple[Int[np.ndarray, " documents"], Scores | None]:
    """A batch's `labels` and `targets`: the classes' numbers and None, or else zeros and what the scores should be."""
    if target.has_one_class:
        return labels, None
    return np.zeros(len(labels), np.int32), target.raw_matrix(labels).astype(np.float32)


def class_weights(target: Target, labels: Labels, setting: str) -> Float[np.ndarray, " outputs"]:
    """Ones, or with the `setting` "balanced", the weights that make rare classes count as much as common ones."""
    if setting != "balanced" or not target.has_one_class:
        return np.ones(len(target.names), np.float32)
    counts = np.maximum(np.bincount(labels[target.labelled(labels)], minlength=len(target.names)), 1)
    return (counts.mean() / counts).astype(np.float32)


def document_weights(
    target: Target, labels: Labels, weights: Float[np.ndarray, " outputs"]
) -> Float[np.ndarray, " documents"]:
    """The weight of each document's class, or ones where labels are not classes."""
    return weights[labels] if target.has_one_class else np.ones(len(labels), np.float32)
