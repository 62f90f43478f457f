"""The files of a saved model. docs/workdir.md describes the format."""

import dataclasses
import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from flax import traverse_util

from hintjax import __version__
from hintjax.config import from_dict, uses_transformer
from hintjax.data import ReadOptions
from hintjax.errors import InputError
from hintjax.features.pretrained import Pretrained
from hintjax.files import replacing, write_json
from hintjax.model.settings import TransformerSettings
from hintjax.predictor import TrainedModel
from hintjax.text.vocabulary import Vocabulary

_log = logging.getLogger(__name__)

FORMAT = 1
MANIFEST = "hintjax.json"
_RESULTS = ("topics.json", "words.json", "metrics.json")
_COLUMN_KEYS = ("text_columns", "label_column", "id_column", "sheet", "encoding")


def save_model(path: Path, model: TrainedModel, finished: bool = True, data: dict[str, str] | None = None) -> None:
    """Writes the manifest last, so that a model counts as finished only when all of it is there.

    While a run is not `finished`, its weights are those of its checkpoints. `data` is its splits' fingerprints.
    """
    write_json(path / "config.json", model.config.to_dict())
    write_json(path / "vocabulary.json", model.vocabulary.words)
    with replacing(path / "trained_on.npy") as temporary, temporary.open("wb") as file:
        np.save(file, model.trained_on)
    if model.pretrained:
        write_json(path / "transformer.json", dataclasses.asdict(model.pretrained.settings))
        with replacing(path / "tokenizer.json") as temporary:
            temporary.write_text(model.pretrained.tokenizer, encoding="utf-8")
    if finished:
        arrays = traverse_util.flatten_dict(model.variables, sep="/")
        with replacing(path / "weights.safetensors") as temporary:
            temporary.write_bytes(safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()}))
        for name, value in zip(_RESULTS, (model.topics, model.words, model.metrics), strict=True):
            if value is not None:
                write_json(path / name, value)
        if model.report is not None:
            with replacing(path / "report.html") as temporary:
                temporary.write_text(model.report, encoding="utf-8")
    manifest = {
        "format": FORMAT,
        "hintjax": __version__,
        "finished": finished,
        "classes": model.classes,
        "class_values": model.class_values,
        "prior": model.prior,
        "temperature": model.temperature,
        "columns": {key: getattr(model.columns, key) for key in _COLUMN_KEYS},
        "data": data,
    }
    write_json(path / MANIFEST, manifest)


def read_manifest(path: Path) -> dict[str, Any]:
    if not (path / MANIFEST).is_file():
        problem = f"{path} is not a hintjax workdir: it has no {MANIFEST}" if path.exists() else f"There is no {path}"
        near = sorted(str(found.parent) for folder in (path, path.parent) for found in folder.glob(f"*/{MANIFEST}"))
        examples = f", such as {' or '.join(near[:3])}" if near else ""
        raise InputError(f"{problem}. Name the folder that `hintjax train` wrote{examples}.")
    manifest = read_json(path / MANIFEST)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
        raise InputError(f"{path / MANIFEST} is damaged: it names no format.")
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{path} has format {manifest['format']}, and hintjax {__version__} reads formats up to {FORMAT}. "
            "Upgrade hintjax."
        )
    return manifest


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Copy the whole workdir again.") from error


def load_pretrained(path: Path) -> Pretrained:
    read_json(path / "tokenizer.json")  # for its error
    settings = TransformerSettings(**read_json(path / "transformer.json"))
    return Pretrained(settings, (path / "tokenizer.json").read_text(encoding="utf-8"))


def load_model(path: Path) -> TrainedModel:
    """A finished model, or the best weights so far of a run that was stopped or is still going."""
    manifest = read_manifest(path)
    columns = manifest["columns"]
    try:
        trained_on = np.load(path / "trained_on.npy")
        arrays = safetensors.numpy.load_file(path / "weights.safetensors") if manifest["finished"] else {}
    except (OSError, ValueError, EOFError, safetensors.SafetensorError) as error:
        raise InputError(f"A file of {path} is missing or damaged ({error}). Copy the whole workdir again.") from error
    config = from_dict(read_json(path / "config.json"))
    model = TrainedModel(
        config=config,
        pretrained=load_pretrained(path) if uses_transformer(config) else None,
        vocabulary=Vocabulary(tuple(read_json(path / "vocabulary.json"))),
        classes=tuple(manifest["classes"]),
        prior=tuple(manifest["prior"]),
        variables=traverse_util.unflatten_dict(arrays, sep="/"),
        temperature=manifest["temperature"],
        columns=ReadOptions(**{**columns, "text_columns": tuple(columns["text_columns"])}),
        class_values=manifest["class_values"],
        trained_on=trained_on,
    )
    if not manifest["finished"]:
        return _from_checkpoint(path, model)
    model.topics, model.words, model.metrics = (
        read_json(path / name) if (path / name).exists() else None for name in _RESULTS
    )
    if (path / "report.html").exists():
        model.report = (path / "report.html").read_text(encoding="utf-8")
    return model


def _from_checkpoint(path: Path, model: TrainedModel) -> TrainedModel:
    from hintjax.workdir.checkpoints import load_checkpoint  # orbax is slow to import

    checkpoint = load_checkpoint(path / "checkpoints")
    if checkpoint is None:
        raise InputError(f"The run in {path} has saved no checkpoint yet. Run `hintjax train` again to finish it.")
    step = checkpoint.progress["best_step"]
    _log.warning("The run in %s has not finished. Using its best weights so far, from step %d.", path, step)
    return dataclasses.replace(
        model, variables=checkpoint.best_variables, temperature=checkpoint.progress["temperature"]
    )
