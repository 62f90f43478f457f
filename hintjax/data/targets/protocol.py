"""The target protocol: how labels are encoded, how raw scores become predictions, and how those are judged."""

import abc
import dataclasses
from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple, Self, TypedDict

import numpy as np
from jaxtyping import Bool, Float, Shaped

from hintjax.data.records import Label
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


class Outcome(TypedDict, total=False):
    """The fields of a prediction that depend on the target."""

    label: str | float
    labels: list[str]
    rating: float
    probabilities: dict[str, float]


@dataclasses.dataclass(frozen=True)
class Target(abc.ABC):
    """Raw scores are the network's. `calibrate` makes them scores, and `link` makes those predictions.

    A target writes the abstract members. The others have defaults that suit labels which are rows of numbers.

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
    """Its name in `--target`, and in a manifest."""
    read_as: ClassVar[Literal["class", "rating", "tags", "none"]]
    """How a table's label cells are read."""
    loss: ClassVar[Literal["softmax", "sigmoid", "squared"]]
    """What training minimises. It chooses the linear model too."""
    in_shares: ClassVar[bool] = True
    """Whether a mean of predictions is a share of documents. If not, it is in the label's own units."""
    tolerance: ClassVar[float] = 0.0
    """The `doubt` up to which a prediction counts as right, though it is not the label."""
    has_one_class: ClassVar[bool] = False
    """Whether each document belongs to exactly one output."""
    prior_in_words: ClassVar[str] = "the probabilities are the classes' shares in training"

    @classmethod
    @abc.abstractmethod
    def fit(cls, names: tuple[str, ...], labels: Sequence[Label], order: str | None) -> Self:
        """The uncalibrated target of these training labels."""

    @abc.abstractmethod
    def encode(self, labels: Sequence[Label]) -> Labels:
        """The labels as an array. Each must be one that this target knows, or None."""

    @abc.abstractmethod
    def decode(self, labels: Labels) -> list[Label]:
        """The inverse of `encode`."""

    @abc.abstractmethod
    def fit_calibration(self, raw: Scores, labels: Labels, least_temperature: float = 0.2) -> Calibration:
        """The calibration under which these held-out raw scores best predict their labels."""

    @abc.abstractmethod
    def link(self, scores: Scores) -> Scores:
        """The predictions that calibrated scores give: probabilities, or the rating."""

    @abc.abstractmethod
    def decide(self, predictions: Scores) -> Labels:
        """The predicted labels."""

    @abc.abstractmethod
    def outcomes(self, predictions: Scores) -> list[Outcome]:
        """Each prediction as the fields of a record."""

    @abc.abstractmethod
    def doubt(self, predictions: Scores, labels: Labels) -> Float[np.ndarray, " documents"]:
        """From 0 to 1: how strongly held-out predictions speak against these labels."""

    @abc.abstractmethod
    def uncertainty(self, predictions: Scores) -> Float[np.ndarray, " documents"]:
        """From 0 to 1: how near each prediction is to another label."""

    @abc.abstractmethod
    def metrics(self, predictions: Scores, labels: Labels) -> Metrics:
        """How well the predictions match. Training follows the figure that has an interval."""

    @property
    def prior_scores(self) -> Float[np.ndarray, " outputs"]:
        """The scores whose link is the prior."""
        return np.array(self.prior)

    def labelled(self, labels: Labels) -> Bool[np.ndarray, " documents"]:
        return ~np.isnan(labels).any(-1)

    def matrix(self, labels: Labels) -> Scores:
        """The predictions that would be exactly right. Only for labelled documents."""
        return labels

    def outcome(self, labels: Labels) -> Float[np.ndarray, " documents"]:
        """How good each label is, in the units of `predictions @ better`. NaN without a label. Only with an order."""
        assert self.better is not None
        found, labelled = np.full(len(labels), np.nan), self.labelled(labels)
        found[labelled] = self.matrix(labels[labelled]) @ np.array(self.better)
        return found

    def raw_matrix(self, labels: Labels) -> Scores:
        """What raw scores are fitted to."""
        return self.matrix(labels)

    def centre(self, raw: Float[np.ndarray, "n outputs"]) -> Float[np.ndarray, "n outputs"]:
        """Takes out what cannot change a prediction. It is linear, so parts still add up."""
        return raw.astype(np.float64)

    def calibrate(self, raw: Scores) -> Scores:
        return self.centre(raw) / np.array(self.calibration.temperature) + np.array(self.calibration.shift)

    def calibrated(self, calibration: Calibration) -> Self:
        return dataclasses.replace(self, calibration=calibration)

    def right(self, predictions: Scores, labels: Labels) -> Bool[np.ndarray, " documents"]:
        return (self.decide(predictions) == labels).reshape(len(labels), -1).all(-1)

    def by_output(self, values: Float[np.ndarray, "n outputs"]) -> list[dict[str, float]]:
        return [dict(zip(self.names, line, strict=True)) for line in values.tolist()]
