"""Tiny BERT checkpoints, in the layout of the hub's, with tokenizers for the made-up reviews."""

import collections
import json
import re
import string
import zlib

import numpy as np
import safetensors.numpy
from tokenizers import BertWordPieceTokenizer

from hintjax.analysis.tone import written_clauses
from tests.reviews import OPINIONS, THEMES

WIDTH, ENCODER_WIDTH, POSITIONS = 16, 64, 100
MARKS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
PRAISE = [*OPINIONS["pos"], "excellent", "great", "loved", "best", "fine", "pleased", "friendly"]
CRITICISM = [*OPINIONS["neg"], "terrible", "bad", "hated", "worst", "disgrace", "disappointed", "rude"]


def write_tiny_bert(folder, layers=1, seed=0):
    """Its weights are random, and it spells most words letter by letter."""
    whole = ["the", "and", "were", "there", "was", "wait", "##er", *OPINIONS["neg"], *OPINIONS["pos"]]
    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase), *".,!"]
    return _write(folder, [*MARKS, *whole, *letters], layers, seed)


def _write(folder, pieces, layers, seed, width=WIDTH):
    folder.mkdir(exist_ok=True)
    BertWordPieceTokenizer({piece: number for number, piece in enumerate(pieces)}).save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "bert",
        "vocab_size": len(pieces),
        "max_position_embeddings": POSITIONS,
        "hidden_size": width,
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
        "intermediate_size": width,
    }
    (folder / "config.json").write_text(json.dumps(config))
    rng = np.random.default_rng(seed)
    tables = {"word": len(pieces), "position": POSITIONS, "token_type": 2}
    arrays = {
        f"embeddings.{k}_embeddings.weight": rng.normal(0, 1 if k == "word" else 0.1, (n, width))
        for k, n in tables.items()
    }
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        for name in ("query", "key", "value", "attention.output", "intermediate", "output"):
            name = f"attention.self.{name}" if name in ("query", "key", "value") else f"{name}.dense"
            arrays |= {
                f"{layer}.{name}.weight": rng.normal(0, 0.2, (width, width)),
                f"{layer}.{name}.bias": np.zeros(width),
            }
    for name in norms:
        arrays |= {f"{name}.LayerNorm.gamma": np.ones(width), f"{name}.LayerNorm.beta": np.zeros(width)}
    safetensors.numpy.save_file({f"bert.{k}": np.float32(v) for k, v in arrays.items()}, folder / "model.safetensors")
    return folder


def write_tiny_encoder(folder):
    """Stands in for a pretrained encoder: a theme's words lie together, and praise lies opposite criticism.

    Every word is one piece, so that any text is quick to read. Those that it does not know are all alike. So that
    tone can be learned, the shipped clauses' telling words have their tone, and a theme by chance.
    """
    plain = ["the", "and", "by", "were", "there", "was", "a", "with", *".,!"]
    axes = np.eye(ENCODER_WIDTH)
    *subjects, grammar, unknown = axes[0:12:2] - axes[1:12:2]  # each sums to zero, as the layer norm leaves it
    # Tone is learned with a penalty that suits a real encoder, where it shows in many dimensions.
    opinion, tone = (0.1 * (own[::2] - own[1::2]).sum(0) for own in np.split(axes[12:], 2))
    tones = np.array([opinion + tone, opinion - tone, 0 * tone])
    meanings = dict.fromkeys([*MARKS, *plain], grammar) | {"[UNK]": unknown}
    for words, subject in zip(THEMES.values(), subjects, strict=True):
        meanings |= dict.fromkeys(words, subject)
    meanings |= dict.fromkeys(PRAISE, unknown + 1.5 * tones[0]) | dict.fromkeys(CRITICISM, unknown + 1.5 * tones[1])
    for word, own in _words_of_one_tone().items():
        meanings.setdefault(word, 0.3 * tones[own] + subjects[zlib.crc32(word.encode()) % len(subjects)])
    table = np.array([meaning + _noise(word) for word, meaning in meanings.items()])

    arrays = safetensors.numpy.load_file(_write(folder, list(meanings), 1, 0, ENCODER_WIDTH) / "model.safetensors")
    arrays = {name: array / 20 if name.endswith("weight") else array for name, array in arrays.items()}
    arrays["bert.embeddings.word_embeddings.weight"] = np.float32(4 * table)
    safetensors.numpy.save_file(arrays, folder / "model.safetensors")
    return folder


def _words_of_one_tone():
    """The words that the shipped clauses use in one tone only, with that tone."""
    tones = collections.defaultdict(set)
    for text, tone in zip(*written_clauses(multilingual=False), strict=True):
        for word in re.findall("[a-z]+", text.lower()):
            tones[word].add(tone)
    return {word: own.pop() for word, own in tones.items() if len(own) == 1}


def _noise(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(
        0, np.where(np.arange(ENCODER_WIDTH) < 12, 0.06, 0.005)
    )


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
