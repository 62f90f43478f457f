"""Frozen encoders of a checkpoint, and texts as they read them."""

from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.encoders.frozen.group import Encoders
from hintjax.text.reader import TextReader
from hintjax.text.vocabulary import Vocabulary


def choose(name, texts=(), **keys):
    keys = {"pretrained": str(name), "precision": "float32"} | keys
    return Encoders.choose(update(recipe("pretrained"), {f"model.{key}": value for key, value in keys.items()}), texts)


def read(encoders, texts):
    reader = TextReader(recipe("pretrained"), encoders.tokenizer, encoders.positions)
    return Vocabulary(("", "")).encode_all(map(reader, texts))
