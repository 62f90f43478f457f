"""What differs between the kinds of model: their settings, their module, and how they want documents packed."""

import dataclasses
from typing import Any

import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict

from hintjax.baselines.network import Baseline
from hintjax.baselines.settings import BaselineSettings
from hintjax.model.hint import Hint
from hintjax.model.settings import HintSettings, TransformerSettings
from hintjax.text.documents import Documents

Settings = HintSettings | BaselineSettings
WHOLE_DOCUMENTS = ("cnn", "lstm", "lstm_attention", "bert")


def settings_of(
    config: ConfigDict, classes: int, variables: Any, transformer: TransformerSettings | None = None
) -> Any:
    """The config's `model` keys, with the sizes of the word vectors in `variables`."""
    vocabulary, vector_width = variables["params"]["vectors"].shape
    kind = HintSettings if config.model.name == "hint" else BaselineSettings
    found = {key: config.model[key] for key in {f.name for f in dataclasses.fields(kind)} & set(config.model.keys())}
    if kind is HintSettings:
        constants = variables["constants"]
        vocabulary = len(constants["word_weights"])
        found["topic_width"] = constants["topic_vectors"].shape[1] if "topic_vectors" in constants else None
    return kind(vocabulary=vocabulary, vector_width=vector_width, classes=classes, transformer=transformer, **found)


def network_of(settings: Settings, axis_name: str | None = None) -> Hint | Baseline:
    return Hint(settings, axis_name) if isinstance(settings, HintSettings) else Baseline(settings, axis_name)


def as_read_by(settings: Settings, documents: Documents) -> Documents:
    """The documents to pack. Their words keep their order."""
    return (
        documents.merged() if isinstance(settings, BaselineSettings) and settings.name in WHOLE_DOCUMENTS else documents
    )


def logits_of(config: ConfigDict, scores: Float[np.ndarray, "n classes"]) -> Float[np.ndarray, "n classes"]:
    return np.tanh(scores) if (config.model.name, config.model.head) == ("hint", "printed") else scores
