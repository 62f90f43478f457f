"""Whether a command asks for the same run as the one in a workdir."""

import logging
import math
from collections.abc import Mapping
from pathlib import Path

from ml_collections import ConfigDict

from hintjax.config.keys import LIMITS, flatten
from hintjax.errors import InputError
from hintjax.workdir import sources, storage
from hintjax.workdir.manifest import read_manifest

Length = dict[str, int | None]
"""The settings that say how long a run may be."""

_log = logging.getLogger(__name__)
_MAY_GROW = ("train.epochs", "train.max_steps", "train.patience")
_MAY_DIFFER = ("recipe", "data.source", *LIMITS)  # the data is compared by its content, so it may move
_DATES = "data.dates"  # changes no weight, only what is made with them
_ADVICE = "Use a new --workdir, or --overwrite."


def length_of(config: ConfigDict) -> Length:
    return {key: config[key] for key in _MAY_GROW}


def check_data(folder: Path, fingerprints: Mapping[str, str], shown: Path) -> None:
    """`shown` is the workdir as the user knows it."""
    before = read_manifest(folder)["data"]
    if before is None:
        raise InputError(f"{shown} holds a saved model, not a run to resume. {_ADVICE}")
    changed = [name for name, now in fingerprints.items() if before.get(name, now) != now]
    if terms := [name for name in changed if name.startswith("loss.")]:
        raise InputError(f"{shown} holds a run that was trained with other code for {', '.join(terms)}. {_ADVICE}")
    if changed:
        differences = "; ".join(f"{name} was {before[name]} and is now {fingerprints[name]}" for name in changed)
        raise InputError(f"{shown} holds a run on other data: {differences}. {_ADVICE}")


def check_config(folder: Path, config: ConfigDict, default_epochs: int, shown: Path) -> bool:
    """Refuses a config other than the run's own. Returns whether it asks for more than the run has done."""
    stored, manifest, resolved = storage.load_config(folder), read_manifest(folder), {}
    if sources.SOURCES in manifest["files"]:
        resolved = storage.checked_file(folder, manifest, sources.SOURCES).json()
    before, now = dict(flatten(stored.to_dict())), dict(flatten(config.to_dict()))
    differences = []
    for key in before | now:
        if key in (*_MAY_DIFFER, *_MAY_GROW, _DATES):
            continue
        if key in sources.PATH_KEYS:
            differences.append(sources.difference(key, before[key], now[key], resolved.get(key, {})))
        elif before.get(key) != now.get(key):
            differences.append(f"{key} was {before.get(key)!r} and is now {now.get(key)!r}")
    _refuse([*differences, *_shorter(length_of(stored), config, default_epochs)], shown)
    raised = [key for key in _MAY_GROW if before[key] != now[key]]
    if raised and now.get("train.decay", "none") == "none":
        message = "The learning rate is constant, so the run goes on as if this had been asked from the start."
        _log.info("Raising %s. %s", " and ".join(raised), message)
    elif raised:
        _log.info("Raising %s. The learning rate rises again, to fall to zero at the new end.", " and ".join(raised))
    return bool(raised) or before.get(_DATES) != now.get(_DATES)


def check_length(reached: Length, config: ConfigDict, default_epochs: int, shown: Path) -> None:
    """Refuses a shorter run than a checkpoint was part of, which it may already be past the end of."""
    _refuse(_shorter(reached, config, default_epochs), shown)


def _shorter(before: Length, config: ConfigDict, default_epochs: int) -> list[str | None]:
    def limit(key: str, value: int | None) -> float:
        return value or (default_epochs if key == "train.epochs" else math.inf)

    shorter = [key for key in before if limit(key, config[key]) < limit(key, before[key])]
    return [f"{key} was {before[key]!r} and is now {config[key]!r}" for key in shorter]


def _refuse(differences: list[str | None], shown: Path) -> None:
    if any(differences):
        raise InputError(f"{shown} holds a run with other settings: {'; '.join(filter(None, differences))}. {_ADVICE}")
