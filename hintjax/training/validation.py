"""Scores the dev split between epochs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Float, Int, Shaped
from ml_collections import ConfigDict

from hintjax.data.targets import Calibration, Labels, Target
from hintjax.training.compute.devices import sum_over_hosts
from hintjax.training.labels import LOSSES, class_weights, document_weights

_OtherLabels = Shaped[np.ndarray, "others ..."]
DevLogits = Callable[[Any, Int[np.ndarray, " chosen"]], Float[np.ndarray, "chosen outputs"]]


class Validation(NamedTuple):
    """`logits` takes variables that are on the devices, and the numbers of some dev documents."""

    target: Target
    labels: Labels
    logits: DevLogits
    class_weights: Float[np.ndarray, " outputs"]
    calibrate: bool

    @classmethod
    def of(
        cls, config: ConfigDict, target: Target, train: _OtherLabels, dev: Labels, logits: DevLogits
    ) -> "Validation":
        return cls(
            target, dev, logits, class_weights(target, train, config.train.class_weights), config.train.calibrate
        )

    def score(self, variables: Any) -> tuple[dict[str, float], Calibration]:
        """The target's own figure and "log_loss", and the calibration at which they are taken. Hosts share the work.

        The loss after calibration picks the best epoch: it is steadier than accuracy on a small split, and unlike the
        raw loss it does not punish a model for being right but overconfident.
        """
        target, labels = self.target, self.labels
        own = np.arange(jax.process_index(), len(labels), jax.process_count())
        logits = np.zeros((len(labels), len(target.names)), np.float32)
        logits[own] = self.logits(variables, own)
        logits = sum_over_hosts(logits)
        if not np.isfinite(logits).all():
            return {"log_loss": np.nan}, target.calibration
        if self.calibrate:
            target = target.calibrated(target.fit_calibration(logits, labels))
        scores, weights = target.calibrate(logits), document_weights(target, labels, self.class_weights)
        loss = np.average(LOSSES[target.loss].nats(target, scores, labels), weights=weights)
        headline = target.metrics(target.link(scores), labels).get("intervals", {})
        figures = {name: estimate["value"] for name, estimate in headline.items()}
        return figures | {"log_loss": float(loss)}, target.calibration
