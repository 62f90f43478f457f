"""Makes what a model's workdir shows: its topics, its most important words and its report."""

import numpy as np
from jaxtyping import Float

from hintjax.features.corpus import Features
from hintjax.files import Blob
from hintjax.predictor import TrainedModel
from hintjax.report.training import HeldOut, training_report
from hintjax.results import RunMetrics
from hintjax.topics.describe import describe_training
from hintjax.training.history import Record


def publish(
    model: TrainedModel,
    features: Features,
    metrics: RunMetrics,
    held_out: Float[np.ndarray, "documents outputs"],
    history: list[Record],
) -> None:
    """Fills `model.results`. `held_out` is NaN for the rows whose label the model saw."""
    if model.family.has_topics:
        topics, metrics["topics"] = describe_training(model, features)
        model.results["topics.json"] = Blob.of_json(topics)
    counts = np.bincount(features.examples("train").documents.tokens, minlength=len(model.vocabulary))
    if (words := model.family.global_words(counts)) is not None:
        model.results["words.json"] = Blob.of_json(words)
    model.results["metrics.json"] = Blob.of_json(metrics)
    shown = None
    if (name := metrics.get("headline")) and model.target.has_one_class:
        own = np.flatnonzero(~np.isnan(held_out).any(-1) & model.target.labelled(features.labels))
        own = features.parts.get(name, own)
        shown = HeldOut(name, [features.rows[number] for number in own], features.labels[own], held_out[own])
    model.results["report.html"] = Blob(training_report(model, history, shown).encode())
