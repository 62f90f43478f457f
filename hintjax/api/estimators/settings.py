"""From an estimator's arguments to the config of its run."""

import os
from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict

from hintjax.api.estimators.inputs import native
from hintjax.config.files import load_config
from hintjax.config.keys import check_used, check_values, flatten, from_dict, update
from hintjax.config.recipes import implied_recipe
from hintjax.errors import InputError
from hintjax.families import family_of
from hintjax.families.protocol import DrawsWeights, HasTopics, TrainsBySteps

KEYS = {"topics": "model.topics", "vectors": "data.vectors", "epochs": "train.epochs", "seed": "seed"}
"""The config key that each argument sets."""


def plain(value: Any) -> Any:
    """An argument in Python's own types: a path as text, a config as a dictionary, a NumPy number as a number."""
    if isinstance(value, ConfigDict | Mapping):
        return {key: plain(one) for key, one in value.items()}
    return str(value) if isinstance(value, os.PathLike) else native(value)


def config_for(spec: Any, arguments: Mapping[str, Any], target: str) -> ConfigDict:
    """The argument `config`, with the others laid over it. Refuses whatever the run would have no use for."""
    given = {KEYS[name]: plain(value) for name, value in arguments.items() if value is not None}
    settings = {}
    if spec and isinstance(spec, str | os.PathLike):
        config = load_config(str(spec))
    else:
        settings = dict(flatten(plain(spec or {})))
        config = from_dict(settings, implied_recipe(settings | given))
    _set_data(config, {} if "recipe" in settings else settings, target)
    changed = [key for key, value in given.items() if value != config[key]]
    check_values(update(config, given))
    check_used(config)
    for name in _unused_arguments(config):
        if KEYS[name] in changed:
            raise InputError(f"A {config.model.name} model has no use for {name}. Leave it out.")
    return config


def _set_data(config: ConfigDict, named: Mapping[str, Any], target: str) -> None:
    """What `fit` is given replaces a whole config's source and default target, but not those `named` on purpose."""
    target = "nps" if (config.data.target, target) == ("nps", "rating") else target
    if config.data.target != target and (config.data.target != "class" or "data.target" in named):
        raise InputError(
            f"data.target is {config.data.target}, but this estimator and its y make it {target}. Leave it out: "
            "HintClassifier learns classes or tags, HintRegressor ratings, and HintTopics no labels."
        )
    if named.get("data.source"):
        raise InputError("An estimator learns from the X that fit is given. Leave data.source out.")
    update(config, {"data.target": target, "data.source": None})


def _unused_arguments(config: ConfigDict) -> list[str]:
    family = family_of(config)
    used = {
        "topics": issubclass(family, HasTopics),
        "vectors": issubclass(family, DrawsWeights) and "data.vectors" in family.sources(config),
        "epochs": issubclass(family, TrainsBySteps),
    }
    return [name for name in used if not used[name]]
