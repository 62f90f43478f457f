"""Tiny BERT checkpoints, in the layout of the hub's, with tokenizers for the made-up reviews."""

import json
import string

import numpy as np
import safetensors.numpy
from tokenizers import BertWordPieceTokenizer

from tests.reviews import OPINIONS, THEMES

WIDTH, POSITIONS = 16, 100
MARKS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
PRAISE = [*OPINIONS["pos"], "excellent", "great", "loved", "best", "fine", "pleased", "friendly"]
CRITICISM = [*OPINIONS["neg"], "terrible", "bad", "hated", "worst", "disgrace", "disappointed", "rude"]


def write_tiny_bert(folder, layers=1, seed=0):
    """Its weights are random, and it spells most words letter by letter."""
    whole = ["the", "and", "were", "there", "was", "wait", "##er", *OPINIONS["neg"], *OPINIONS["pos"]]
    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase), *".,!"]
    return _write(folder, [*MARKS, *whole, *letters], layers, seed)


def _write(folder, pieces, layers, seed):
    folder.mkdir(exist_ok=True)
    BertWordPieceTokenizer({piece: number for number, piece in enumerate(pieces)}).save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "bert",
        "vocab_size": len(pieces),
        "max_position_embeddings": POSITIONS,
        "hidden_size": WIDTH,
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
        "intermediate_size": WIDTH,
    }
    (folder / "config.json").write_text(json.dumps(config))
    rng = np.random.default_rng(seed)
    tables = {"word": len(pieces), "position": POSITIONS, "token_type": 2}
    arrays = {
        f"embeddings.{k}_embeddings.weight": rng.normal(0, 1 if k == "word" else 0.1, (n, WIDTH))
        for k, n in tables.items()
    }
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        for name in ("query", "key", "value", "attention.output", "intermediate", "output"):
            name = f"attention.self.{name}" if name in ("query", "key", "value") else f"{name}.dense"
            arrays |= {
                f"{layer}.{name}.weight": rng.normal(0, 0.2, (WIDTH, WIDTH)),
                f"{layer}.{name}.bias": np.zeros(WIDTH),
            }
    for name in norms:
        arrays |= {f"{name}.LayerNorm.gamma": np.ones(WIDTH), f"{name}.LayerNorm.beta": np.zeros(WIDTH)}
    safetensors.numpy.save_file({f"bert.{k}": np.float32(v) for k, v in arrays.items()}, folder / "model.safetensors")
    return folder


def write_tiny_encoder(folder):
    """Stands in for a pretrained encoder: a theme's words lie together, and praise lies opposite criticism.

    Every word is one piece, so that any text is quick to read. Those that it does not know are all alike.
    """
    plain = ["the", "and", "by", "were", "there", "was", "a", "with", *".,!"]
    *subjects, opinion, tone, grammar, unknown = np.eye(WIDTH)[: len(THEMES) + 4]
    meanings = dict.fromkeys([*MARKS, *plain], grammar) | {"[UNK]": unknown}
    for words, subject in zip(THEMES.values(), subjects, strict=True):
        meanings |= dict.fromkeys(words, subject)
    meanings |= dict.fromkeys(PRAISE, opinion + 0.3 * tone) | dict.fromkeys(CRITICISM, opinion - 0.3 * tone)
    table = np.array(list(meanings.values())) + np.random.default_rng(0).normal(0, 0.04, (len(meanings), WIDTH))

    arrays = safetensors.numpy.load_file(_write(folder, list(meanings), 1, 0) / "model.safetensors")
    arrays = {name: array / 4 if name.endswith("weight") else array for name, array in arrays.items()}
    arrays["bert.embeddings.word_embeddings.weight"] = np.float32(4 * table)
    safetensors.numpy.save_file(arrays, folder / "model.safetensors")
    return folder


def write_sentence_bert(
    folder, modules=("Transformer", "Pooling"), pooling=(), model=(), reading=(), tokenizer=(), cased=False
):
    """One of three layers, with the files of sentence-transformers. Each dict has the settings of one of them."""
    write_tiny_bert(folder, layers=3)
    arrays, rng = safetensors.numpy.load_file(folder / "model.safetensors"), np.random.default_rng(1)
    for name in sorted(arrays):  # so that the biases and norms matter too
        arrays[name] = np.float32(arrays[name] + rng.normal(0, 0.1, arrays[name].shape))
    safetensors.numpy.save_file(arrays, folder / "model.safetensors")
    pieces = json.loads((folder / "tokenizer.json").read_text())
    pieces["normalizer"]["lowercase"] = not cased
    listed = [
        {"idx": n, "name": str(n), "path": f"{n}_{kind}" if n else "", "type": f"sentence_transformers.models.{kind}"}
        for n, kind in enumerate(modules)
    ]
    marks = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]", "sep_token": "[SEP]"}
    files = {
        "modules.json": listed,
        "1_Pooling/config.json": {"word_embedding_dimension": WIDTH, **dict(pooling)},
        "config_sentence_transformers.json": dict(model),
        "sentence_bert_config.json": dict(reading),
        "tokenizer_config.json": marks | dict(tokenizer),
        "tokenizer.json": pieces,
    }
    (folder / "1_Pooling").mkdir()
    for name, settings in files.items():
        if settings:
            (folder / name).write_text(json.dumps(settings))
    return folder
