"""The settings of a run: their defaults, the paper's recipe, and the values that each may take."""

import difflib
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict
from ml_collections.config_dict import placeholder

from hintjax.errors import InputError

__all__ = ["recipe"]

DEFAULT_VECTORS = "hf:sentence-transformers/all-MiniLM-L6-v2"
LIMITS = ("data.max_words", "data.max_sentences", "data.max_classes", "data.max_cell_characters", "data.max_expansion")
"""Keys that only refuse input. They change no result, so any command may set them."""


def default_config() -> ConfigDict:
    """The default recipe. docs/commands.md describes every key."""
    return ConfigDict(
        {
            "seed": 0,
            "data": {
                "source": placeholder(str),
                "vectors": DEFAULT_VECTORS,
                "max_documents": placeholder(int),
                "max_test_documents": placeholder(int),
                "vocabulary": 30_000,
                "read_sentences": placeholder(int),
                "read_words": placeholder(int),
                "max_unknown_share": 1.0,
                "max_words": 100_000,
                "max_sentences": 8_000,
                "max_classes": 1_000,
                "max_cell_characters": 5_000_000,
                "max_expansion": 500,
            },
            "model": {
                "name": "hint",
                "mask": "none",
                "encoder": "lstm",
                "pretrained": "google-bert/bert-base-uncased",
                "topics": 50,
                "topic_vectors": "corpus",
                "lstm_units": 150,
                "attention_units": 200,
                "node_units": 50,
                "graph_layers": 1,
                "edge_sharpness": 5.0,
                "topic_sharpness": 25.0,
                "topic_form": "cosine",
                "topic_attention": "sampled",
                "word_weights": "tfidf",
                "head": "attention",
                "dropout": 0.0,
                "word_dropout": 0.15,
                "vector_dropout": 0.3,
                "sentence_dropout": 0.2,
                "topic_noise": 1.0,
                "filters": 100,
                "pooling": "max",
                "mask_words": 10,
                "dtype": "float32",
            },
            "loss": {
                "cross_entropy": 1.0,
                "reconstruction": 1.0,
                "kl": 1.0,
                "orthogonality": 0.05,
                "uniqueness": 0.005,
                "discrepancy": 0.5,
                "combined": 0.0,
                "mask": 0.3,
            },
            "train": {
                "epochs": placeholder(int),
                "max_steps": placeholder(int),
                "batch_size": 32,
                "learning_rate": 2e-3,
                "vector_learning_rate": 2e-3,
                "pretrained_learning_rate": 4e-5,
                "weight_decay": 0.0,
                "mask_annealing": 200,
                "averaging": 0.2,
                "patience": 3,
                "class_weights": "none",
                "calibrate": True,
                "checkpoint_every": 500,
                "log_every": 20,
            },
            "report": {"examples": 12},
        }
    )


_PAPER = {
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


def recipe(variant: str | None = None) -> ConfigDict:
    """The default recipe, or for "paper" the model as printed (HINT Appendix C and §5.3)."""
    if variant not in (None, "", "paper"):
        raise InputError(f"There is no variant {variant!r}. Use ':paper', or no variant for the default recipe.")
    config = default_config()
    return update(config, _PAPER) if variant else config


def flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def from_dict(settings: Mapping[str, Any]) -> ConfigDict:
    """The defaults with nested `settings` laid over them."""
    return update(default_config(), dict(flatten(settings)))


def update(config: ConfigDict, settings: Mapping[str, Any]) -> ConfigDict:
    """Sets dotted keys in place. Only `loss` takes new keys: those are checked against the registered terms."""
    for key, value in settings.items():
        group, name = _locate(config, key)
        try:
            group[name] = value
        except TypeError:
            raise InputError(f"{key} must be of type {group.get_type(name).__name__}, not {value!r}.") from None
    return config


def apply_overrides(config: ConfigDict, flags: Sequence[str]) -> ConfigDict:
    """Applies `--config.KEY=VALUE` and `--config.KEY VALUE` in place."""
    rest = list(flags)
    while rest:
        flag, equals, text = rest.pop(0).partition("=")
        if not flag.startswith("--config."):
            raise InputError(f"Unknown argument {flag}. See --help; settings are given as --config.KEY=VALUE.")
        key = flag.removeprefix("--config.")
        if not equals:
            if not rest or rest[0].startswith("--"):
                raise InputError(f"{flag} needs a value: {flag}=VALUE.")
            text = rest.pop(0)
        group, name = _locate(config, key)
        group[name] = _parse(key, text, group.get_type(name) if name in group else float)
    return config


def _locate(config: ConfigDict, key: str) -> tuple[ConfigDict, str]:
    known = [name for name, _ in flatten(config.to_dict())]
    group, _, name = key.rpartition(".")
    if key not in known and group != "loss":
        close = [other for other in known if other.endswith(f".{name}")] or difflib.get_close_matches(key, known, 1)
        advice = f"Did you mean {close[0]}?" if close else "docs/commands.md lists them."
        raise InputError(f"There is no config key {key}. {advice}")
    return (config[group] if group else config), name


def _parse(key: str, text: str, kind: type) -> Any:
    if text == "None":
        return "none" if "none" in _CHOICES.get(key, ()) else None
    try:
        return {"true": True, "false": False, "1": True, "0": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {int: "a whole number", float: "a number", bool: "true or false"}[kind]
        raise InputError(f"{key} must be {wanted}, not {text!r}.") from None


_CHOICES = {
    "model.name": ("hint", "cnn", "lstm", "lstm_attention", "han", "scholar", "bert", "linear"),
    "model.mask": ("none", "vmask", "l2x", "iba"),
    "model.encoder": ("lstm", "transformer"),
    "model.pooling": ("max", "mean"),
    "model.topic_form": ("cosine", "printed"),
    "model.topic_attention": ("sampled", "fixed"),
    "model.word_weights": ("tfidf", "uniform"),
    "model.head": ("attention", "printed"),
    "model.dtype": ("float32", "bfloat16"),
    "train.class_weights": ("none", "balanced"),
}
_MAY_BE_ZERO = ("seed", "model.graph_layers", "train.patience", "train.mask_annealing", "report.examples")


def check(config: ConfigDict) -> None:
    """Refuses values that no run could use."""
    defaults = dict(flatten(default_config().to_dict()))
    for key, value in flatten(config.to_dict()):
        if value is None:
            wanted = "set" if defaults.get(key, 0) is not None else ""
        elif key in _CHOICES:
            wanted = "" if value in _CHOICES[key] else " or ".join(_CHOICES[key])
        elif key.startswith("loss.") and not isinstance(value, int | float):
            wanted = "a number"
        elif isinstance(value, bool | str):
            wanted = ""
        elif key.endswith(("dropout", "averaging")):
            wanted = "" if 0 <= value < 1 else "at least 0 and below 1"
        else:
            least = 0 if isinstance(value, float) or key in _MAY_BE_ZERO or key.startswith("loss.") else 1
            wanted = "" if math.isfinite(value) and value >= least else f"finite and at least {least}"
        if wanted:
            raise InputError(f"{key} must be {wanted}, not {value!r}.")
    model = config.model
    if model.mask != "none" and model.name not in ("cnn", "lstm", "bert"):
        raise InputError(f"model.mask goes with model.name cnn, lstm or bert, not {model.name}.")
    if model.encoder == "transformer" and model.name != "hint":
        raise InputError(f"model.encoder is HINT's, and model.name is {model.name}. For plain BERT, name bert.")
    if model.encoder == "transformer" and model.topic_vectors == "encoder":
        raise InputError("A transformer has no word vectors to share. Set model.topic_vectors to corpus or a file.")


def uses_transformer(config: ConfigDict) -> bool:
    return config.model.name == "bert" or config.model.encoder == "transformer"
