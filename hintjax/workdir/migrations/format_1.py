"""What hintjax 0.1.0 saved. It listed no files and kept no digests, so both are worked out here."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import traverse_util
from ml_collections import ConfigDict

from hintjax.config.keys import flatten, from_saved
from hintjax.config.recipes import RECIPES
from hintjax.data.targets import Calibration, Classes, saved_target
from hintjax.data.targets.order import better_classes
from hintjax.families.trained import TrainedModel
from hintjax.files import Blob
from hintjax.model.batching.packing import pack

_RECIPES = ("lstm", "paper")
_PAIR = 2**31  # the linear model's keys below this are words


def later_fields(path: Path, manifest: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that format 2 added. Listed are just the files that 0.1.0 wrote for this kind of model."""
    files, results = ["config.json", "vocabulary.json", "trained_on.npy"], ["metrics.json", "report.html"]
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):  # opening the model reports this damage
        model = json.loads((path / "config.json").read_bytes())["model"]
        if model["name"] == "bert" or model["encoder"] == "transformer":
            files += ["transformer.json", "tokenizer.json"]
        if model["name"] in ("hint", "scholar"):
            results.append("topics.json")
        if model["name"] == "linear" or model["mask"] != "none":
            results.append("words.json")
    # A finished run that 0.1.0 was training further is marked unfinished, and still has its earlier files.
    if manifest["finished"] or (path / "weights.safetensors").exists():
        files.append("weights.safetensors")
    else:
        results = []
    return {
        "target": saved_target(target_of(manifest)),
        "paths": {},
        "files": dict.fromkeys(files),
        "results": {name: None for name in results if (path / name).exists()},
    }


def target_of(saved: Mapping[str, Any]) -> Classes:
    names = tuple(saved["classes"])
    calibration = Calibration((float(saved["temperature"]),))
    return Classes(names, tuple(saved["prior"]), calibration, better_classes(names, None))


def config_of(settings: Mapping[str, Any]) -> ConfigDict:
    """Named after the recipe from which it differs in the fewest keys."""
    flat = dict(flatten(settings))

    def differences(name: str) -> int:
        recipe: Any = RECIPES[name]
        return sum(recipe.get(key) != value for key, value in flat.items())

    return from_saved({"recipe": min(_RECIPES, key=differences)} | flat)


def is_readable(name: str, result: Blob) -> bool:
    try:
        return result.json() is not None if name.endswith(".json") else bool(result.text())
    except ValueError:
        return False


def last_step(path: Path) -> int | None:
    """That of the checkpoint which a finished run's weights came from."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        return json.loads((path / "metrics.json").read_bytes())["train"]["steps"]
    return None


def is_in_checkpoint(arrays: Mapping[str, np.ndarray], checkpoint: Path) -> bool:
    """Whether it has just these weights. Orbax would take a second, to start and to read the optimiser's state too."""
    import tensorstore

    def stored(name: str) -> np.ndarray:
        key = name if name.startswith("constants/") else f"best/{name}"
        place = {"driver": "ocdbt", "base": {"driver": "file", "path": f"{checkpoint.resolve()}/state/"}, "path": key}
        return tensorstore.open({"driver": "zarr", "kvstore": place}, context=context).result().read().result()

    context = tensorstore.Context()
    try:
        return all(np.array_equal(array, stored(name)) for name, array in arrays.items())
    except ValueError:
        return False


def check_weights(model: TrainedModel) -> None:
    """Raises ValueError unless they could be those of a model with this config, vocabulary and classes."""
    arrays = traverse_util.flatten_dict(model.variables, sep="/")
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("some weights are not finite")
    fits = _linear_fits if model.name == "linear" else _network_fits  # release 0.1.0 had no other kind
    if not fits(model, arrays):
        raise ValueError("the weights do not fit config.json, vocabulary.json or the classes")


def _linear_fits(model: TrainedModel, arrays: Mapping[str, np.ndarray]) -> bool:
    if (arrays["constants/idf"] < 1).any():
        raise ValueError("some word weights are zero")
    keys = arrays["constants/keys"]
    unseen = len(model.vocabulary) - 1 - keys[keys < _PAIR].max(initial=0)
    saw_all = model.config.data.max_unknown_share >= 1
    return (unseen == 0 if saw_all else unseen >= 0) and len(arrays["params/bias"]) == len(model.target.names)


def _network_fits(model: TrainedModel, arrays: Mapping[str, np.ndarray]) -> bool:
    family: Any = model.family
    vectors = arrays["params/vectors"]
    may_be_zero = len(vectors) // 4 if family.transformer else 1  # padding's, and a checkpoint's spare rows
    if np.count_nonzero(~vectors.any(axis=1)) > may_be_zero:
        raise ValueError("some word vectors are zero")
    by_word = arrays.get("constants/word_weights", None if family.transformer else vectors)
    if by_word is not None and len(by_word) != len(model.vocabulary):
        return False
    nothing = pack(model.encode([model.reader("a")]).select(np.arange(0)))
    drawn = jax.eval_shape(lambda: family.network.init(jax.random.key(0), nothing))
    shapes = {name: array.shape for name, array in traverse_util.flatten_dict(drawn, sep="/").items()}
    return shapes == {name: array.shape for name, array in arrays.items()}
