"""BERT-architecture checkpoints, from the hub or a folder."""

import json
from typing import Any, NamedTuple

import numpy as np
import safetensors
from flax import traverse_util

from hintjax.errors import InputError
from hintjax.features.hub import pretrained_file
from hintjax.model.settings import TransformerSettings

_LAYER = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attended": "attention.output.dense",
    "hidden": "intermediate.dense",
    "output": "output.dense",
}
_NORMS = {"attention_norm": "attention.output.LayerNorm", "output_norm": "output.LayerNorm"}
_EXPECTED = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}


class Pretrained(NamedTuple):
    """What a saved model keeps of a checkpoint besides its weights. `tokenizer` is the text of tokenizer.json."""

    settings: TransformerSettings
    tokenizer: str


def describe(name: str) -> Pretrained:
    path = pretrained_file(name, "config.json")
    try:
        found = json.loads(path.read_text(encoding="utf-8"))
        for key, expected in _EXPECTED.items():
            if found.get(key, expected) != expected:
                raise InputError(
                    f"{name} is not of BERT's architecture: its {key} is {found[key]!r}, not {expected!r}."
                )
        settings = TransformerSettings(
            pieces=found["vocab_size"],
            positions=found["max_position_embeddings"],
            width=found["hidden_size"],
            layers=found["num_hidden_layers"],
            heads=found["num_attention_heads"],
            hidden_units=found["intermediate_size"],
            epsilon=found.get("layer_norm_eps", 1e-12),
            dropout=found.get("hidden_dropout_prob", 0.1),
        )
    except (json.JSONDecodeError, KeyError, AttributeError) as error:
        raise InputError(f"The config.json of {name} does not describe a BERT model ({error!r}).") from error
    return Pretrained(settings, pretrained_file(name, "tokenizer.json").read_text(encoding="utf-8"))


def read_weights(name: str, settings: TransformerSettings) -> tuple[np.ndarray, dict[str, Any]]:
    """The table of word-piece vectors, and the parameters of `Transformer`."""
    try:
        with safetensors.safe_open(pretrained_file(name, "model.safetensors"), "numpy") as file:
            stored = {_modern(key): key for key in list(file.keys())}

            def read(key: str) -> np.ndarray:
                return file.get_tensor(stored[key]).astype(np.float32)

            params = {
                "positions": read("embeddings.position_embeddings.weight"),
                "segment": read("embeddings.token_type_embeddings.weight")[0],
            }
            norms = {"input_norm": "embeddings.LayerNorm"}
            for layer in range(settings.layers):
                norms |= {f"layer_{layer}/{ours}": f"encoder.layer.{layer}.{theirs}" for ours, theirs in _NORMS.items()}
                for ours, theirs in _LAYER.items():
                    params[f"layer_{layer}/{ours}/kernel"] = read(f"encoder.layer.{layer}.{theirs}.weight").T.copy()
                    params[f"layer_{layer}/{ours}/bias"] = read(f"encoder.layer.{layer}.{theirs}.bias")
            for ours, theirs in norms.items():
                params |= {f"{ours}/scale": read(f"{theirs}.weight"), f"{ours}/bias": read(f"{theirs}.bias")}
            return read("embeddings.word_embeddings.weight"), traverse_util.unflatten_dict(params, sep="/")
    except KeyError as error:
        raise InputError(f"The model.safetensors of {name} has no {error}, which a BERT model needs.") from error
    except safetensors.SafetensorError as error:
        raise InputError(f"The model.safetensors of {name} is damaged ({error}).") from error


def _modern(key: str) -> str:
    """Checkpoints with a task head prefix their names, and early ones call a norm's parameters gamma and beta."""
    return key.removeprefix("bert.").replace("LayerNorm.gamma", "LayerNorm.weight").replace("Norm.beta", "Norm.bias")
