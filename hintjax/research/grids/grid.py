"""A grid of data sets, variants and seeds, each cell of which is one training run with a small result file."""

import base64
import dataclasses
import logging
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import jax
import numpy as np
from ml_collections import ConfigDict

from hintjax.api import fit
from hintjax.api.evaluate import label_of
from hintjax.config.files import load_config, run_config_file, split_spec
from hintjax.config.keys import apply_overrides, check_used, check_values, flag_settings, flatten, unused_keys, update
from hintjax.config.recipes import RECIPES, Value
from hintjax.data import corpus_of
from hintjax.data.sources import resolve_source, source_stem
from hintjax.data.targets.metrics import Metrics
from hintjax.errors import InputError
from hintjax.families import family_of
from hintjax.families.features import fingerprints
from hintjax.files import write_json
from hintjax.research.grids.records import CellResult, Faithfulness
from hintjax.research.measures.run import Measures, Options
from hintjax.workdir.manifest import read_json

_log = logging.getLogger(__name__)
_NOT_SETTINGS = ("config", "source", "folder")
_FIGURES = ("documents", "accuracy", "macro_f1", "per_class")


@dataclasses.dataclass(frozen=True)
class Grid:
    """What a grid file's `get_config` returns, as a dictionary. docs/research.md describes the fields."""

    data: Mapping[str, Mapping[str, Value]]
    variants: Mapping[str, Mapping[str, Value]]
    seeds: Sequence[int] = (0, 1, 2, 3, 4)
    faithfulness: bool = False


class Cell(NamedTuple):
    data: str
    variant: str
    seed: int

    @property
    def name(self) -> str:
        data, variant = (re.sub(r"\W+", "-", part).strip("-").lower() for part in (self.data, self.variant))
        return f"{data}/{variant}-{self.seed}"


def load_grid(spec: str) -> Grid:
    found = run_config_file(spec, "grids")
    try:
        grid = Grid(**found)
        names = [cell.name for cell in cells(grid)]
    except (TypeError, AttributeError) as error:
        raise InputError(f"{spec} is not a grid: {error}. See configs/grids/hint_table4.py.") from error
    if not names or len(set(names)) < len(names):
        raise InputError(f"{spec} needs data, variants and seeds, each with a name of its own.")
    return grid


def cells(grid: Grid) -> Iterator[Cell]:
    """Seed by seed, so that a grid stopped early has every row."""
    return (Cell(data, variant, seed) for seed in grid.seeds for data in grid.data for variant in grid.variants)


def cell_config(grid: Grid, cell: Cell, folder: Path | None, overrides: Sequence[str]) -> ConfigDict:
    """A subfolder of `folder` comes before the set's own source. "{data}" in a setting stands for `folder`."""
    settings: Any = {**grid.data[cell.data], **grid.variants[cell.variant]}
    preset, recipe = split_spec(str(grid.data[cell.data].get("config") or ""))
    chosen = settings.get("config")
    recipe = chosen if chosen in RECIPES else split_spec(chosen)[1] or recipe
    config = load_config(f"{preset}:{recipe}" if recipe else preset)
    for key, value in settings.items():
        if isinstance(value, str) and "{data}" in value:
            if folder is None:
                raise InputError(f"{key} of {cell.name} is {value}. Name that folder with --data.")
            value = value.replace("{data}", str(folder))
        if key not in _NOT_SETTINGS:
            update(config, {key: value})
    subfolder = settings.get("folder", cell.data)
    source = str(folder / subfolder) if folder and (folder / subfolder).exists() else settings.get("source")
    if not (source := source or config.data.source):
        raise InputError(
            f"{cell.data} cannot be downloaded. Put its splits in FOLDER/{subfolder}, and give --data=FOLDER."
        )
    apply_overrides(config, overrides)
    if "seed" in settings:
        raise InputError(f"{cell.name} sets a seed, and the grid's seeds say which to run. Set those.")
    config.data.source, config.seed = resolve_source(source), cell.seed
    if config.data.target != "class":
        raise InputError(f"compare tests accuracy on classes, and data.target of {cell.name} is {config.data.target}.")
    check_values(config)
    family_of(config).check(config, resuming=True)  # a cell that has run no longer needs its vectors
    check_used(config, grid.variants[cell.variant])  # a set's own keys, like the command's, are for all variants
    return config


def check_folder(grid: Grid, folder: Path) -> None:
    """Refuses a `--data` from which no cell would read anything."""
    if not folder.is_dir():
        raise InputError(f"--data={folder} is not a folder.")
    subfolders = [str(settings.get("folder", name)) for name, settings in grid.data.items()]
    if "{data}" not in repr(grid) and not any((folder / name).exists() for name in subfolders):
        raise InputError(f"--data={folder} holds none of the grid's sets: {', '.join(subfolders)}.")


def check_overrides(configs: Sequence[ConfigDict], overrides: Sequence[str]) -> None:
    """Refuses a `--config.KEY` that none of these cells would obey."""
    keys = set(flag_settings(overrides))
    if fixed := sorted(keys & {"seed", "data.source"}):
        raise InputError(f"--config.{fixed[0]}: the grid gives each cell its seed and data. See --only and --data.")
    check_used(configs[0], keys.intersection(*map(unused_keys, configs)))


def _portable(config: ConfigDict) -> dict[str, Value]:
    """Every key, with paths cut to their last part, so that a result can travel."""
    values = dict(flatten(config.to_dict()))
    for key, value in values.items():
        if isinstance(value, str) and Path(value).is_absolute():
            values[key] = Path(value).name
    return values | {"data.source": source_stem(config.data.source)}


def config_in(result: CellResult) -> dict[str, Value]:
    """Every key of the run. Those that its release lacked do what was done then."""
    return RECIPES["lstm"] | result.get("config", result["settings"])


def finished(path: Path, config: ConfigDict) -> bool:
    if not path.exists():
        return False
    before, now = config_in(read_json(path)), _portable(config)
    if differing := [key for key in before | now if before.get(key) != now.get(key) and key != "recipe"]:
        raise InputError(
            f"{path} is the result of other settings ({', '.join(differing)}). Move it, or use another --out."
        )
    return True


def run_cell(grid: Grid, cell: Cell, config: ConfigDict, workdir: Path, path: Path) -> None:
    _log.info("Running %s.", cell.name)
    started = time.monotonic()
    corpus = corpus_of(config)
    if not corpus.test:
        raise InputError(f"{cell.data} has no test rows to compare on.")
    # No recipe may learn from the test rows, even where they were cut from one table.
    corpus = dataclasses.replace(corpus, own_splits=tuple(sorted({*corpus.own_splits, "test"})))
    fitted = fit.train(config, corpus, workdir)
    assert fitted is not None
    model, metrics = fitted.model, fitted.results.metrics
    if "fallback" in metrics:
        raise InputError(f"{cell.name} is not recorded. {metrics['fallback']} Delete {workdir} to try again.")
    seconds = round(time.monotonic() - started, 1)
    _log.info("Trained %s in %.0f s.", cell.name, seconds)
    predictions = np.array([found for _, found, _ in model.predict(corpus.test)])
    right = model.target.right(predictions, model.target.encode([label_of(model, row) for row in corpus.test]))
    keys, test = _portable(config), metrics["test"]
    result: CellResult = {
        "data": cell.data,
        "variant": cell.variant,
        "seed": cell.seed,
        "config": keys,
        "settings": {key: value for key, value in keys.items() if value != RECIPES["lstm"].get(key)},
        "hardware": {"cores": os.cpu_count(), "devices": [device.device_kind for device in jax.devices()]},
        "seconds": seconds,
        "dev_accuracy": metrics.get("dev", {}).get("accuracy"),
        "test": cast(Metrics, {key: value for key, value in test.items() if key in _FIGURES}),
        "test_rows": fingerprints(corpus)["test"],
        "right": base64.b64encode(np.packbits(right).tobytes()).decode(),
    }
    if grid.faithfulness and (methods := model.methods[:2]):
        measures = Measures(fitted, corpus.test, Options(methods=methods))
        result["faithfulness"] = cast(Faithfulness, measures.faithfulness())
    write_json(path, result)
