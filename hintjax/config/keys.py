"""Builds a config from a recipe, sets its keys from flags or a dictionary, and checks their values."""

import difflib
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict
from ml_collections.config_dict import placeholder

from hintjax.config.recipes import BASELINES, OWNERS, RECIPE_OF_ENCODER, RECIPES, UNSET_TYPES
from hintjax.errors import InputError

LIMITS = ("data.max_words", "data.max_sentences", "data.max_classes", "data.max_cell_characters", "data.max_expansion")
"""Keys that only refuse input. They change no result, so a trained model's may be changed."""

CHOICES: dict[str, tuple[str | int, ...]] = {
    "data.text_rules": (1, 2),
    "data.dates": ("dmy", "mdy", "ymd"),
    "model.precision": ("auto", "float32", "bfloat16"),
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
    config = update(recipe("lstm"), dict(flatten(settings)))
    config.model.precision = saved_precision(config.model.precision)
    return config


def saved_precision(precision: str) -> str:
    """A model that 0.2.0 stored in int8 runs in float32, of whose vectors its own were a rounding."""
    return "float32" if precision == "int8" else precision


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
    for key, text in flag_settings(flags).items():
        if key == "recipe" and text != config.recipe:
            raise InputError(f"A recipe is chosen with --config={text}, or --config=FILE:{text}.")
        group, name = _locate(config, key)
        group[name] = _parse(key, text, group.get_type(name) if name in group else float)
    return config


def flag_settings(flags: Sequence[str]) -> dict[str, str]:
    """The text that these flags give for each key. Each overrides those before it, as it does the config."""
    settings, rest = {}, list(flags)
    while rest:
        flag, equals, text = rest.pop(0).partition("=")
        if not flag.startswith("--config."):
            raise InputError(f"Unknown argument {flag}. See --help; settings are given as --config.KEY=VALUE.")
        if not equals:
            if not rest or rest[0].startswith("--"):
                raise InputError(f"{flag} needs a value: {flag}=VALUE.")
            text = rest.pop(0)
        settings[flag.removeprefix("--config.")] = text
    return settings


def _locate(config: ConfigDict, key: str) -> tuple[ConfigDict, str]:
    group, _, name = key.rpartition(".")
    own = config.get(group) if group else config
    is_known = isinstance(own, ConfigDict) and name in own and not isinstance(own[name], ConfigDict)
    if not is_known and group != "loss":
        known = [name for name, _ in flatten(config.to_dict())]
        close = [other for other in known if other.endswith(f".{name}")] or difflib.get_close_matches(key, known, 1)
        advice = f"Did you mean {close[0]}?" if close else "docs/commands.md lists them."
        raise InputError(f"There is no config key {key}. {advice}")
    return (config[group] if group else config), name


def _parse(key: str, text: str, kind: type) -> Any:
    if text == "None":
        return "none" if key == "data.target" or "none" in CHOICES.get(key, ()) else None
    try:
        return {"true": True, "false": False, "1": True, "0": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {int: "a whole number", float: "a number", bool: "true or false"}[kind]
        raise InputError(f"{key} must be {wanted}, not {text!r}.") from None


def unused_keys(config: ConfigDict) -> list[str]:
    """The keys that `config` changes in its recipe, and that its model does not have."""
    model = RECIPE_OF_ENCODER.get(config.model.encoder) if config.model.name == "hint" else BASELINES
    usual = recipe(config.recipe)
    changed = [key for key, owners in OWNERS.items() if model not in owners and config[key] != usual[key]]
    return [key for key in changed if config[key] or not key.startswith("loss.")]  # an absent term does weigh nothing


def check_used(config: ConfigDict, keys: Collection[str] = OWNERS) -> None:
    """Refuses a setting that would change nothing, and says which recipe has it. `keys` limits the search."""
    if config.data.order and config.data.target not in ("class", "rating"):
        raise InputError(f"--order (data.order) is for classes and ratings, and the target is {config.data.target}.")
    key = next((key for key in unused_keys(config) if key in keys), None)
    if key is None:
        return
    model, owner = f"The {config.recipe} recipe", OWNERS[key][0]
    for choice in ("model.name", "model.encoder"):
        if config[choice] != RECIPES[config.recipe][choice]:
            model += f" with {choice}={config[choice]}"
    if owner == BASELINES:
        advice = "It is for the baselines of the lstm recipe: choose one with --config=lstm and model.name"
    else:
        advice = (
            f"The {owner} recipe has it: choose that with --config={owner} (or --config=PRESET:{owner}; in Python, "
            f'put "recipe": "{owner}" in config)'
        )
    raise InputError(f"{model} has no {key}. {advice}, or leave the key out.")


def check_values(config: ConfigDict) -> None:
    """Refuses values that no run could use. The target and the family check their own names."""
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
