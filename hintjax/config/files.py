"""Finds and runs what `--config=FILE[:VARIANT]` names: a preset, a grid or a file of the user's."""

import inspect
import logging
import runpy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from hintjax.config.keys import apply_overrides, flag_settings, from_dict, recipe
from hintjax.config.recipes import RECIPES, implied_recipe
from hintjax.errors import InputError

_log = logging.getLogger(__name__)


def load_config(spec: str | None) -> ConfigDict:
    """The config of `FILE[:VARIANT]`, where FILE may be the bare name of a preset or a recipe, or left out."""
    name, variant = split_spec(spec)
    if not spec or not name:
        return recipe(variant)
    if name in RECIPES and not Path(name).is_file():
        return recipe(variant or name)
    config = run_config_file(spec)
    if not isinstance(config, ConfigDict):
        raise InputError(f"The get_config of {name} must return a ConfigDict, such as hintjax.config.recipe().")
    return from_dict(config.to_dict())


def config_of(spec: str | None, flags: Sequence[str], begun: ConfigDict | None = None) -> ConfigDict:
    """The config of a command line. If that leaves the recipe to the default, the run `begun` keeps its own."""
    name, variant = split_spec(spec)
    config = load_config(spec) if spec else recipe(implied_recipe(flag_settings(flags)))
    is_default = config.recipe == "pretrained" and not variant and name not in RECIPES
    if is_default and begun and begun.recipe != "pretrained" and not is_stand_in(begun):
        _log.info("This run was begun with the %s recipe, and keeps it. --overwrite starts afresh.", begun.recipe)
        config = load_config(f"{name}:{begun.recipe}")
    return apply_overrides(config, flags)


def is_stand_in(config: ConfigDict) -> bool:
    """Whether a run asked for `pretrained`, and got `lstm` for want of the hub. It then keeps the text rules."""
    return (config.recipe, config.data.text_rules) == ("lstm", RECIPES["pretrained"]["data.text_rules"])


def _presets() -> Path:
    package = Path(__file__).resolve().parents[1]
    return package / "presets" if (package / "presets").is_dir() else package.parent / "configs"


def run_config_file(spec: str, subfolder: str = "") -> Any:
    """What the `get_config` of `FILE[:VARIANT]` returns. A bare name is looked for in `subfolder` of the presets."""
    name, variant = split_spec(spec)
    path = Path(name).expanduser()
    if not path.is_file():
        presets = {file.stem: file for file in sorted((_presets() / subfolder).glob("*.py"))}
        if name not in presets:
            names = ", ".join([*presets, *(() if subfolder else RECIPES)])
            raise InputError(f"--config={name}: no such file or preset. The presets are {names}.")
        path = presets[name]
    try:
        get_config = runpy.run_path(str(path)).get("get_config")
        if get_config is None:
            raise InputError(f"{path} must define get_config(variant=None). See configs/yelp.py.")
        if variant and not inspect.signature(get_config).parameters:
            raise InputError(f"The get_config of {path} takes no variant, so it has no {variant!r}.")
        return get_config(variant) if variant else get_config()
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} failed with {type(error).__name__}: {error}") from error


def split_spec(spec: str | None) -> tuple[str, str]:
    """The file and the variant of `FILE[:VARIANT]`; either may be empty."""
    name, colon, variant = (spec or "").rpartition(":")
    return (name, variant) if colon and variant.isidentifier() else (spec or "", "")
