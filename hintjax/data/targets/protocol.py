"""The target protocol: how labels are encoded, how raw scores become predictions, and how those are judged."""

import abc
import dataclasses
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self, TypedDict

import numpy as np
from jaxtyping import Array, Bool, Float, Int, Shaped

from hintjax.data import Label
from hintjax.data.targets.metrics import Metrics

Labels = Shaped[np.ndarray, "documents ..."]
"""Labels as a target encodes them. Only the target looks inside; others index them by document."""

Scores = Float[np.ndarray, "documents outputs"]


class Calibration(NamedTuple):
    """Scores are `raw / temperature + shift`. Each field has one value for all outputs, or one for each."""

    temperature: tuple[float, ...] = (1.0,)
    shift: tuple[float, ...] = (0.0,)
    thresholds: tuple[float, ...] = (0.5,)


_UNCALIBRATED = Calibration()


class Shares(NamedTuple):
    """A raw part of a document's scores, centred and times `gain`, is its contribution. With `base` they add up."""

    scores: Scores
    base: Scores
    gain: Scores


class Outcome(TypedDict, total=False):
    """The fields of a prediction that depend on the target."""

    label: str | float
    labels: list[str]
    rating: float
    probabilities: dict[str, float]


class SavedTarget(TypedDict):
    kind: str
    names: list[str]
    prior: list[float]
    calibration: list[list[float]]
    better: list[float] | None
    values: list[float]
    spread: float


@dataclasses.dataclass(frozen=True)
class Target(abc.ABC):
    """Raw scores are the network's. `calibrate` makes them scores, and `link` makes those predictions.

    Attributes:
        names: The outputs, which are the keys of every `{class: x}` field.
        prior: The mean training label, as a prediction. A document with no words gets it.
        better: Where outcomes have an order, `predictions @ better` is how good each is. For classes it runs from 0
            for the worst to 1 for the best; for a rating it is the rating.
        values: The ratings that training saw, in order.
        spread: Their standard deviation.
    """

    names: tuple[str, ...]
    prior: tuple[float, ...]
    calibration: Calibration = _UNCALIBRATED
    better: tuple[float, ...] | None = None
    values: tuple[float, ...] = ()
    spread: float = 1.0

    kind: ClassVar[str]
    in_shares: ClassVar[bool] = True
    """Whether a mean of predictions is a share of documents. If not, it is in the label's own units."""
    tolerance: ClassVar[float] = 0.0
    """The `doubt` up to which a prediction counts as right, though it is not the label."""
    has_one_class: ClassVar[bool] = False
    """Whether each document belongs to exactly one output."""
    prior_in_words: ClassVar[str] = "the probabilities are the classes' shares in training"

    @classmethod
    @abc.abstractmethod
    def fit(cls, names: tuple[str, ...], labels: Sequence[Label], order: str | None) -> Self: ...

    def refitted(self, labels: Labels) -> Self:
        """The target that these labels alone would give."""
        return self.fit(self.names, self.decode(labels), "none")

    @abc.abstractmethod
    def encode(self, labels: Sequence[Label]) -> Labels:
        """Every label must be one that this target knows, or None."""

    @abc.abstractmethod
    def decode(self, labels: Labels) -> list[Label]: ...

    def labelled(self, labels: Labels) -> Bool[np.ndarray, " documents"]:
        return ~np.isnan(labels).any(-1)

    def matrix(self, labels: Labels) -> Scores:
        """The predictions that would be exactly right. Only for labelled documents."""
        return labels

    def raw_matrix(self, labels: Labels) -> Scores:
        """What raw scores are fitted to by least squares."""
        return self.matrix(labels)

    def raw_prior(self, mean: Float[np.ndarray, " outputs"]) -> Float[np.ndarray, " outputs"]:
        """The constant logits with the least `training_loss`, given the mean of `raw_matrix`."""
        return mean

    def for_training(self, labels: Labels) -> tuple[Int[np.ndarray, " documents"], Scores | None]:
        """A batch's `labels` and `targets`."""
        return np.zeros(len(labels), np.int32), self.raw_matrix(labels).astype(np.float32)

    @staticmethod
    @abc.abstractmethod
    def training_loss(
        logits: Float[Array, "documents outputs"], targets: Float[Array, "documents outputs"]
    ) -> Float[Array, " documents"]:
        """In JAX. It takes the place of Eq. 20 in a batch that has `targets`."""

    @abc.abstractmethod
    def fit_linear(
        self, tfidf: Any, labels: Labels, balanced: bool, seed: int
    ) -> tuple[Float[np.ndarray, "features outputs"], Float[np.ndarray, " outputs"]]:
        """The weights and biases of the usual linear model for this target, from a sparse matrix."""

    def balance(self, labels: Labels) -> Float[np.ndarray, " outputs"]:
        """The weights that make rare classes count as much as common ones."""
        return np.ones(len(self.names), np.float32)

    def document_weights(
        self, labels: Labels, weights: Float[np.ndarray, " outputs"]
    ) -> Float[np.ndarray, " documents"]:
        return np.ones(len(labels), np.float32)

    def centre(self, raw: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, "n outputs"]:
        """Takes out what cannot change a prediction. It is linear, so parts still add up."""
        return raw.astype(np.float64)

    def calibrate(self, raw: Scores) -> Scores:
        return self.centre(raw) / np.array(self.calibration.temperature) + np.array(self.calibration.shift)

    def share_out(self, raw: Scores, raw_base: Scores) -> Shares:
        gain = np.broadcast_to(1 / np.array(self.calibration.temperature), raw.shape)
        return Shares(self.calibrate(raw), self.calibrate(raw_base), gain)

    @abc.abstractmethod
    def link(self, scores: Scores) -> Scores:
        """Probabilities, or the rating."""

    @property
    @abc.abstractmethod
    def prior_scores(self) -> Float[np.ndarray, " outputs"]:
        """The scores whose link is the prior."""

    @abc.abstractmethod
    def fit_calibration(self, raw: Scores, labels: Labels, least_temperature: float = 0.2) -> Calibration:
        """From held-out raw scores."""

    def calibrated(self, calibration: Calibration) -> Self:
        return dataclasses.replace(self, calibration=calibration)

    @abc.abstractmethod
    def losses(self, scores: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        """In nats, up to a constant, so that one rule can choose among models for every target."""

    @abc.abstractmethod
    def decide(self, predictions: Scores) -> Labels:
        """The predicted labels."""

    def right(self, predictions: Scores, labels: Labels) -> Bool[np.ndarray, " documents"]:
        return (self.decide(predictions) == labels).reshape(len(labels), -1).all(-1)

    @abc.abstractmethod
    def doubt(self, predictions: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        """From 0 to 1: how strongly held-out predictions speak against these labels."""

    @abc.abstractmethod
    def uncertainty(self, predictions: Scores) -> Float[np.ndarray, " documents"]:
        """From 0 to 1: how near each prediction is to another label."""

    @abc.abstractmethod
    def outcomes(self, predictions: Scores) -> list[Outcome]: ...

    def focus(self, predictions: Scores) -> Int[np.ndarray, " documents"]:
        """The output that each document's explanation is told by: the likeliest."""
        return predictions.argmax(-1)

    @abc.abstractmethod
    def metrics(self, predictions: Scores, labels: Labels) -> Metrics: ...

    @abc.abstractmethod
    def progress(self, predictions: Scores, labels: Labels) -> dict[str, float]:
        """The figure to follow between epochs, under its name."""

    def by_output(self, values: Float[np.ndarray, "n outputs"]) -> list[dict[str, float]]:
        return [dict(zip(self.names, line, strict=True)) for line in values.tolist()]

    def saved(self) -> SavedTarget:
        return {
            "kind": self.kind,
            "names": list(self.names),
            "prior": list(self.prior),
            "calibration": [list(values) for values in self.calibration],
            "better": None if self.better is None else list(self.better),
            "values": list(self.values),
            "spread": self.spread,
        }
