"""Scores the dev split between epochs."""

from typing import Any

import jax
import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict

from hintjax.compute import inference
from hintjax.compute.devices import sum_over_hosts
from hintjax.families.networks import Settings, logits_of
from hintjax.features.corpus import Split
from hintjax.targets.metrics import fit_temperature, log_softmax


def validate(
    config: ConfigDict, model: Settings, variables: Any, dev: Split, class_weights: Float[np.ndarray, " classes"]
) -> tuple[dict[str, float], float]:
    """Accuracy and log loss, and the temperature at which that loss is taken. Each host scores its share.

    The loss after calibration picks the best epoch: it is steadier than accuracy on a small split, and unlike the
    raw loss it does not punish a model for being right but overconfident.
    """
    own = np.arange(jax.process_index(), len(dev.labels), jax.process_count())
    scores = np.zeros((len(dev.labels), model.classes), np.float32)
    scores[own] = inference.run(inference.batch_scores, model, variables, dev.documents.select(own)).documents["scores"]
    logits = logits_of(config, sum_over_hosts(scores))
    temperature = fit_temperature(logits, dev.labels) if config.train.calibrate and np.isfinite(logits).all() else 1.0
    losses = -log_softmax(logits / temperature)[np.arange(len(logits)), dev.labels]
    accuracy, loss = np.mean(logits.argmax(-1) == dev.labels), np.average(losses, weights=class_weights[dev.labels])
    return {"accuracy": float(accuracy), "log_loss": float(loss)}, temperature
