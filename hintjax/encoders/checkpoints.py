"""BERT, RoBERTa and XLM-R checkpoints, from the hub or a folder."""

import json
import math
import re
from typing import Any, NamedTuple

import jax
import ml_dtypes
import numpy as np
from jaxtyping import Float

from hintjax.encoders.hub import pretrained_file
from hintjax.errors import InputError
from hintjax.files import Blob
from hintjax.model.settings import TransformerSettings

_DENSE = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attended": "attention.output.dense",
    "hidden": "intermediate.dense",
    "output": "output.dense",
}
_NORMS = {"attention_norm": "attention.output.LayerNorm", "output_norm": "output.LayerNorm"}
_EXPECTED = {
    "model_type": ("bert", "roberta", "xlm-roberta", "camembert"),
    "hidden_act": ("gelu",),
    "position_embedding_type": ("absolute",),
}
_DTYPES = {"F64": np.float64, "F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}


class Pretrained(NamedTuple):
    """What a saved model keeps of a checkpoint besides its weights. `tokenizer` is the text of tokenizer.json."""

    settings: TransformerSettings
    tokenizer: str


def describe(name: str) -> Pretrained:
    settings = read_settings(name, Blob.open(pretrained_file(name, "config.json")))
    return Pretrained(settings, pretrained_file(name, "tokenizer.json").read_text(encoding="utf-8"))


def read_settings(name: str, config: Blob) -> TransformerSettings:
    try:
        found = config.json()
        for key, expected in _EXPECTED.items():
            if found.get(key, expected[0]) not in expected:
                raise InputError(
                    f"{name} is not of BERT's architecture: its {key} is {found[key]!r}, not {' or '.join(expected)}."
                )
        # RoBERTa and its descendants count positions from one past their padding id.
        unused = 0 if found.get("model_type", "bert") == "bert" else found.get("pad_token_id", 1) + 1
        return TransformerSettings(
            pieces=found["vocab_size"],
            positions=found["max_position_embeddings"] - unused,
            width=found["hidden_size"],
            layers=found["num_hidden_layers"],
            heads=found["num_attention_heads"],
            hidden_units=found["intermediate_size"],
            epsilon=found.get("layer_norm_eps", 1e-12),
            dropout=found.get("hidden_dropout_prob", 0.1),
        )
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, AttributeError, TypeError) as error:
        raise InputError(f"The config.json of {name} does not describe a BERT model ({error!r}).") from error


class Weights:
    """The arrays of a model.safetensors, as views of its bytes: one that is never used is never read.

    The safetensors library copies every array that it returns, and opens only paths.
    """

    def __init__(self, name: str, file: Blob, settings: TransformerSettings) -> None:
        self._name, self._settings, self._arrays = name, settings, {}
        start = 8 + int.from_bytes(file.data[:8], "little")
        try:
            for key, entry in json.loads(file.data[8:start]).items():
                if key != "__metadata__" and entry["dtype"] in _DTYPES:
                    count, offset = math.prod(entry["shape"]), start + entry["data_offsets"][0]
                    flat = np.frombuffer(file.data, _DTYPES[entry["dtype"]], count, offset)
                    self._arrays[_modern(key)] = flat.reshape(entry["shape"])
        except (ValueError, KeyError, AttributeError, TypeError) as error:
            raise InputError(f"The model.safetensors of {name} is damaged ({error}).") from error

    @property
    def pieces(self) -> np.ndarray:
        """The table of word-piece vectors, in the type that it is stored in."""
        return self._stored("embeddings.word_embeddings.weight")

    def embedding(self) -> dict[str, Any]:
        """The parameters of `Transformer` that come before its layers."""
        return {
            "positions": self._read("embeddings.position_embeddings.weight")[-self._settings.positions :],
            "segment": self._read("embeddings.token_type_embeddings.weight")[0],
            "input_norm": self._norm("embeddings.LayerNorm"),
        }

    def layer(self, number: int) -> dict[str, dict[str, np.ndarray]]:
        """The parameters of one layer of `Transformer`, counted from 0."""
        path = f"encoder.layer.{number}"
        params = {ours: self._norm(f"{path}.{theirs}") for ours, theirs in _NORMS.items()}
        for ours, theirs in _DENSE.items():
            params[ours] = {
                "kernel": self._read(f"{path}.{theirs}.weight").T,
                "bias": self._read(f"{path}.{theirs}.bias"),
            }
        return params

    def _norm(self, key: str) -> dict[str, np.ndarray]:
        return {"scale": self._read(f"{key}.weight"), "bias": self._read(f"{key}.bias")}

    def _read(self, key: str) -> Float[np.ndarray, "..."]:
        return self._stored(key).astype(np.float32, copy=False)

    def _stored(self, key: str) -> np.ndarray:
        if key not in self._arrays:
            raise InputError(f"The model.safetensors of {self._name} has no {key!r}, which a BERT model needs.")
        return self._arrays[key]


def read_weights(name: str, settings: TransformerSettings) -> tuple[np.ndarray, dict[str, Any]]:
    """The table of word-piece vectors, and the parameters of `Transformer`."""
    weights = Weights(name, Blob.open(pretrained_file(name, "model.safetensors")), settings)
    params = weights.embedding() | {f"layer_{number}": weights.layer(number) for number in range(settings.layers)}
    return weights.pieces.astype(np.float32), jax.tree.map(np.ndarray.copy, params)


def _modern(key: str) -> str:
    """Checkpoints with a task head prefix their names, and early ones call a norm's parameters gamma and beta."""
    key = re.sub(r"^(bert|roberta)\.", "", key)
    return key.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
