"""The named recipes. `lstm` and `paper` never change: a seed gives the same weights in every release.

The others may improve in place. Their stored models keep their answers.

docs/commands.md describes every key.
"""

from collections.abc import Mapping
from typing import Any

Value = int | float | str | bool | None

DEFAULT_VECTORS = "hf:sentence-transformers/all-MiniLM-L6-v2"

_FIRST_KEYS: dict[str, Value] = {
    "data.max_cell_characters": 5_000_000,
    "data.max_classes": 1_000,
    "data.max_documents": None,
    "data.max_expansion": 500,
    "data.max_sentences": 8_000,
    "data.max_test_documents": None,
    "data.max_unknown_share": 1.0,
    "data.max_words": 100_000,
    "data.read_sentences": None,
    "data.read_words": None,
    "data.source": None,
    "data.vectors": DEFAULT_VECTORS,
    "data.vocabulary": 30_000,
    "loss.combined": 0.0,
    "loss.cross_entropy": 1.0,
    "loss.discrepancy": 0.5,
    "loss.kl": 1.0,
    "loss.mask": 0.3,
    "loss.orthogonality": 0.05,
    "loss.reconstruction": 1.0,
    "loss.uniqueness": 0.005,
    "model.attention_units": 200,
    "model.dropout": 0.0,
    "model.dtype": "float32",
    "model.edge_sharpness": 5.0,
    "model.encoder": "lstm",
    "model.filters": 100,
    "model.graph_layers": 1,
    "model.head": "attention",
    "model.lstm_units": 150,
    "model.mask": "none",
    "model.mask_words": 10,
    "model.name": "hint",
    "model.node_units": 50,
    "model.pooling": "max",
    "model.pretrained": "google-bert/bert-base-uncased",
    "model.sentence_dropout": 0.2,
    "model.topic_attention": "sampled",
    "model.topic_form": "cosine",
    "model.topic_noise": 1.0,
    "model.topic_sharpness": 25.0,
    "model.topic_vectors": "corpus",
    "model.topics": 50,
    "model.vector_dropout": 0.3,
    "model.word_dropout": 0.15,
    "model.word_weights": "tfidf",
    "report.examples": 12,
    "seed": 0,
    "train.averaging": 0.2,
    "train.batch_size": 32,
    "train.calibrate": True,
    "train.checkpoint_every": 500,
    "train.class_weights": "none",
    "train.epochs": None,
    "train.learning_rate": 0.002,
    "train.log_every": 20,
    "train.mask_annealing": 200,
    "train.max_steps": None,
    "train.patience": 3,
    "train.pretrained_learning_rate": 4e-05,
    "train.vector_learning_rate": 0.002,
    "train.weight_decay": 0.0,
}

ADDED_KEYS: dict[str, Value] = {
    "recipe": "lstm",
    "data.target": "class",
    "data.order": None,
    "data.text_rules": 1,
    "model.topic_encoder": "auto",
    "model.encoder_layers": None,
    "model.precision": "auto",
    "model.ngrams": False,
    "data.dates": None,
    "train.lazy_vectors": True,
    "train.balance_lengths": True,
    "data.rescale_vectors": True,
    "model.topic_vector_dropout": 0.0,
    "model.chunk_pieces": None,
    "train.step_words": None,
    "train.warm_up": 0.0,
    "train.decay": "none",
    "loss.scaled_discrepancy": 0.0,
    "loss.drift": 1.0,
}
"""Append only: each later key, with the value that does what was done before it existed. A saved config that lacks a
key gets this value."""

_LSTM = _FIRST_KEYS | ADDED_KEYS

_PAPER: dict[str, Value] = _LSTM | {
    "recipe": "paper",
    "data.vectors": "glove",
    "data.vocabulary": 15_000,
    "data.read_sentences": 10,
    "data.read_words": 60,
    "data.max_unknown_share": 0.3,
    "model.topic_vectors": "encoder",
    "model.topic_form": "printed",
    "model.edge_sharpness": 1.0,
    "model.head": "printed",
    "model.dropout": 0.4,
    "model.word_dropout": 0.0,
    "model.vector_dropout": 0.0,
    "model.sentence_dropout": 0.0,
    "loss.uniqueness": 0.0,
    "loss.discrepancy": 0.0,
    "loss.combined": 0.01,
    "train.epochs": 30,
    "train.learning_rate": 1e-4,
    "train.vector_learning_rate": 1e-4,
    "train.averaging": 0.0,
    "train.patience": 0,
    "train.calibrate": False,
}

_PRETRAINED: dict[str, Value] = _LSTM | {
    "recipe": "pretrained",
    "data.text_rules": 2,
    "model.encoder": "frozen",
    "model.pretrained": "auto",
    "model.ngrams": True,
    "model.topics": None,
    "loss.kl": 0.0,
    "loss.discrepancy": 0.0,
    "train.batch_size": 64,
    "model.sentence_dropout": 0.6,  # these two are not read. A stored run has them, and goes on only if they agree
    "train.patience": 2,
    "train.averaging": 0.5,
    "train.log_every": 50,
}

_FINETUNED: dict[str, Value] = _LSTM | {
    "recipe": "finetuned",
    "data.text_rules": 2,
    "model.encoder": "transformer",
    "model.chunk_pieces": 512,
    "loss.discrepancy": 0.0,
    "train.step_words": 8_000,
    "train.warm_up": 0.1,
    "train.decay": "linear",
    "train.averaging": 0.0,
    "train.weight_decay": 0.01,
}

RECIPES: dict[str, dict[str, Value]] = {
    "lstm": _LSTM,
    "paper": _PAPER,
    "pretrained": _PRETRAINED,
    "finetuned": _FINETUNED,
}

UNSET_TYPES: dict[str, type] = {
    "data.source": str,
    "data.order": str,
    "data.dates": str,
    "data.max_documents": int,
    "data.max_test_documents": int,
    "data.read_sentences": int,
    "data.read_words": int,
    "model.encoder_layers": int,
    "model.topics": int,
    "model.chunk_pieces": int,
    "train.step_words": int,
    "train.epochs": int,
    "train.max_steps": int,
}
"""The keys that may be left unset, with their types."""

RECIPE_OF_ENCODER = {"frozen": "pretrained", "lstm": "lstm", "transformer": "finetuned"}
BASELINES = "baselines"

_ONLY_IN: dict[tuple[str, ...], tuple[str, ...]] = {
    ("pretrained",): ("model.topic_encoder", "model.encoder_layers", "model.precision", "model.ngrams", "loss.drift"),
    ("finetuned", "pretrained", BASELINES): ("model.pretrained",),
    ("finetuned", BASELINES): ("model.chunk_pieces", "train.pretrained_learning_rate", "train.warm_up"),
    ("lstm", BASELINES): (
        "model.lstm_units",
        "model.word_dropout",
        "model.vector_dropout",
        "train.vector_learning_rate",
    ),
    ("lstm", "finetuned", BASELINES): (
        *("data.vectors", "data.rescale_vectors", "data.max_unknown_share", "model.topic_vectors", "model.head"),
        *("model.attention_units", "model.topic_form", "model.topic_attention", "model.word_weights", "model.dropout"),
        *("model.topic_noise", "model.topic_vector_dropout", "model.dtype", "loss.kl", "train.lazy_vectors"),
        *("train.balance_lengths", "train.step_words", "train.patience", "train.weight_decay"),
        *("model.node_units", "model.graph_layers", "model.edge_sharpness", "model.sentence_dropout"),
        *("loss.reconstruction", "loss.orthogonality", "loss.uniqueness", "loss.discrepancy"),
        *("loss.scaled_discrepancy", "loss.combined"),
    ),
    (BASELINES,): ("model.filters", "model.pooling", "model.mask_words", "loss.mask", "train.mask_annealing"),
}
OWNERS = {key: owners for owners, keys in _ONLY_IN.items() for key in keys}
"""For each key that not every model has: the recipes whose HINT has it, and whether the baselines take it."""


def implied_recipe(settings: Mapping[str, Any]) -> str:
    """The recipe of a call that sets these keys and has no other config. Only a key that names a model changes it."""
    parts = settings.keys() & {"model.encoder", "model.mask"}
    differs = any(str(settings[key]).lower() != _PRETRAINED[key] for key in parts)
    chooses = differs or "model.name" in settings or "data.vectors" in settings
    return settings.get("recipe", "lstm" if chooses else "pretrained")
