"""Frozen encoders of a checkpoint, and texts as they read them."""

from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.encoders.frozen.group import Encoders
from hintjax.files import Blob
from hintjax.text.reader import TextReader
from hintjax.text.vocabulary import Vocabulary


def choose(name, texts=(), **keys):
    keys = {"pretrained": str(name), "precision": "float32"} | keys
    return Encoders.choose(update(recipe("pretrained"), {f"model.{key}": value for key, value in keys.items()}), texts)


def read(encoders, texts, cuts=False):
    reader = TextReader(recipe("pretrained"), encoders.tokenizer, encoders.positions, cuts=cuts)
    return Vocabulary(("", "")).encode_all(map(reader, texts))


def without_clauses(encoders):
    """As release 0.2.0 stored them."""
    manifest = encoders.files["encoders/encoders.json"].json()
    for record in manifest["encoders"]:
        del record["by_clause"]
    return Encoders.from_files(encoders.files | {"encoders/encoders.json": Blob.of_json(manifest)})
