"""Fits the linear baseline, which needs no loop."""

import dataclasses

from hintjax.baselines import linear
from hintjax.config import from_dict, update
from hintjax.features.corpus import Split
from hintjax.predictor import TrainedModel
from hintjax.targets.metrics import fit_temperature


def fit_linear(like: TrainedModel, train: Split, dev: Split) -> TrainedModel:
    """A linear model with the vocabulary, classes and settings of `like`."""
    config = update(from_dict(like.config.to_dict()), {"model.name": "linear"})
    variables = linear.fit(*train, len(like.classes), config.train.class_weights == "balanced", config.seed)
    temperature = 1.0
    if config.train.calibrate and len(dev.labels):
        temperature = fit_temperature(linear.scores(variables, dev.documents), dev.labels, least=0.02)
    return dataclasses.replace(like, config=config, variables=variables, temperature=temperature)


def sample(train: Split, max_words: int, seed: int) -> Split:
    chosen = train.documents.sample_indices(max_words, seed)
    return train if len(chosen) == len(train.labels) else Split(train.documents.select(chosen), train.labels[chosen])
