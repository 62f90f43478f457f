"""Builds a config from a recipe, sets its keys from flags or a dictionary, and checks their values."""

import difflib
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict
from ml_collections.config_dict import placeholder

from hintjax.config.recipes import NOT_FOR_PRETRAINED, RECIPES, UNSET_TYPES
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

LIMITS = ("data.max_words", "data.max_sentences", "data.max_classes", "data.max_cell_characters", "data.max_expansion")
"""Keys that only refuse input. They change no result, so any command may set them."""

CHOICES: dict[str, tuple[str | int, ...]] = {
    "data.target": ("class", "rating", "tags", "none"),
    "data.text_rules": (1, 2),
    "data.dates": ("dmy", "mdy"),
    "model.precision": ("auto", "float32", "bfloat16", "int8"),
    "model.mask": ("none", "vmask", "l2x", "iba"),
    "model.encoder": ("lstm", "transformer", "frozen"),
    "model.pooling": ("max", "mean"),
    "model.topic_form": ("cosine", "printed"),
    "model.topic_attention": ("sampled", "fixed"),
    "model.word_weights": ("tfidf", "uniform"),
    "model.head": ("attention", "printed"),
    "model.dtype": ("float32", "bfloat16"),
    "train.class_weights": ("none", "balanced"),
    "train.decay": ("none", "linear"),
}
_MAY_BE_ZERO = ("seed", "model.graph_layers", "train.patience", "train.mask_annealing", "report.examples")


def recipe(variant: str | None = None) -> ConfigDict:
    """A new config of the recipe "lstm" (also for None), "paper", "pretrained" or "finetuned".

    >>> config = recipe("paper")
    >>> config.model.topics = 30
    >>> config.recipe, config.model.topics, config.train.epochs
    ('paper', 30, 30)
    """
    if (name := variant or "lstm") not in RECIPES:
        raise InputError(f"There is no variant {variant!r}. The recipes are {', '.join(RECIPES)}.")
    config = ConfigDict({group: {} for group in ("data", "model", "loss", "train", "report")})
    for key, value in RECIPES[name].items():
        group, _, field = key.rpartition(".")
        (config[group] if group else config)[field] = placeholder(UNSET_TYPES[key]) if value is None else value
    return config


def flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def from_dict(settings: Mapping[str, Any], name: str = "lstm") -> ConfigDict:
    """Nested or dotted `settings`, laid over the recipe that they name, or else over the recipe `name`."""
    flat = dict(flatten(settings))
    return update(recipe(flat.get("recipe", name)), flat)


def from_saved(settings: Mapping[str, Any]) -> ConfigDict:
    """A whole config as any release wrote it. Keys that are newer than it do what was done then."""
    return update(recipe("lstm"), dict(flatten(settings)))


def moved_to(config: ConfigDict, name: str, changes: Mapping[str, Any]) -> ConfigDict:
    """The recipe `name`, with `changes`, and with whatever `config` changes in its own recipe."""
    own = RECIPES[config.recipe]
    chosen = {key: value for key, value in flatten(config.to_dict()) if key not in own or own[key] != value}
    return update(recipe(name), {**changes, **chosen})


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
        if key == "recipe" and text != config.recipe:
            raise InputError(f"A recipe is chosen with --config={text}, or --config=FILE:{text}.")
        group, name = _locate(config, key)
        group[name] = _parse(key, text, group.get_type(name) if name in group else float)
    return config


def flag_keys(flags: Sequence[str]) -> list[str]:
    """The keys that these flags set."""
    return [flag.partition("=")[0].removeprefix("--config.") for flag in flags if flag.startswith("--config.")]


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
        return "none" if "none" in CHOICES.get(key, ()) else None
    try:
        return {"true": True, "false": False, "1": True, "0": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {int: "a whole number", float: "a number", bool: "true or false"}[kind]
        raise InputError(f"{key} must be {wanted}, not {text!r}.") from None


def warn_of_ignored(config: ConfigDict) -> None:
    """Names the changed keys that a model on a frozen encoder has no use for."""
    if config.model.encoder != "frozen":
        return
    values, usual = dict(flatten(config.to_dict())), RECIPES["pretrained"]
    if ignored := [key for key in sorted(NOT_FOR_PRETRAINED) if values[key] != usual[key]]:
        _log.warning(
            "The pretrained recipe ignores %s. For a model that uses it, add --config=lstm.", ", ".join(ignored)
        )


def check_values(config: ConfigDict) -> None:
    """Refuses values that no run could use. A family checks what only it knows."""
    for key, value in flatten(config.to_dict()):
        if value is None:
            wanted = "" if key in UNSET_TYPES else "set"
        elif key in CHOICES:
            wanted = "" if value in CHOICES[key] else " or ".join(map(str, CHOICES[key]))
        elif key.startswith("loss.") and not isinstance(value, int | float):
            wanted = "a number"
        elif isinstance(value, bool | str):
            wanted = ""
        elif key.endswith(("dropout", "averaging", "warm_up")):
            wanted = "" if 0 <= value < 1 else "at least 0 and below 1"
        else:
            least = 0 if isinstance(value, float) or key in _MAY_BE_ZERO or key.startswith("loss.") else 1
            wanted = "" if math.isfinite(value) and value >= least else f"finite and at least {least}"
        if wanted:
            raise InputError(f"{key} must be {wanted}, not {value!r}.")
