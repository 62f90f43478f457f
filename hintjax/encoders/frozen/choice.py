"""Resolves a config's "auto" keys to checkpoints, layers and a precision, and gathers the checkpoints' files."""

import hashlib
import json
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

import jax
from ml_collections import ConfigDict

from hintjax.encoders import hub
from hintjax.encoders.checkpoints import read_settings
from hintjax.encoders.frozen.single import EncoderRecord
from hintjax.encoders.languages import identify
from hintjax.encoders.pooling import Pooling, read_pooling, refusal
from hintjax.errors import InputError
from hintjax.files import Blob
from hintjax.model.settings import TransformerSettings
from hintjax.text.splitter import tokenizer_of
from hintjax.training.compute.process import cpu_has_bfloat16

MANIFEST, TOKENIZER = "encoders/encoders.json", "encoders/tokenizer.json"

_log = logging.getLogger(__name__)
_TAPPED = {hub.E5: (6, 8), hub.MULTILINGUAL: (8, 12)}  # any other: its last layer, and the one two thirds up
_PREFIXES = {r"e5-(small|base|large)": "query: "}  # by a pattern in the checkpoint's name
_MINILM_PIECES = 30_522
_OWN_TOPICS = (
    "The topics come from the model's own encoder, not the usual all-MiniLM-L6-v2, because the model hub could not be "
    "reached to download that."
)


class Manifest(TypedDict):
    """encoders.json. The topics read the last tapped layer of the last encoder."""

    precision: str
    encoders: list[EncoderRecord]


class _Checkpoint(NamedTuple):
    source: str
    name: str
    revision: str
    settings: TransformerSettings
    pooling: Pooling
    config: Blob
    tokenizer: Blob
    weights: Blob


def choose_files(config: ConfigDict, texts: Sequence[str]) -> dict[str, Blob]:
    model, reason = config.model, "Reading the text"
    source = model.pretrained
    if source == "auto":
        languages = identify(texts)
        source = hub.E5 if languages.english else hub.MULTILINGUAL
        reason = f"The text is {languages.wording}, so it is read"
    main = _open(source)
    topics, topic_reason = _topic_checkpoint(model.topic_encoder, model.pretrained == "auto", main)
    layers = _tapped(main, model.encoder_layers)
    chosen = [(main, layers), (topics, [topics.settings.layers])] if topics else [(main, layers)]
    files, records = {TOKENIZER: main.tokenizer}, []
    for folder, (checkpoint, tapped) in zip(("encoders/main", "encoders/topics"), chosen, strict=False):
        files |= {f"{folder}/config.json": checkpoint.config, f"{folder}/model.safetensors": checkpoint.weights}
        records.append(_record(checkpoint, folder, tapped, by_clause=checkpoint is topics))
    if topic_reason == _OWN_TOPICS:
        files[hub.FALLBACK] = Blob.of_json(topic_reason)
    precision = fastest_precision() if model.precision == "auto" else model.precision
    _log.info("%s with %s, in %s. %s", reason, _wording(records[0], main), precision, topic_reason)
    return files | {MANIFEST: Blob.of_json(Manifest(precision=precision, encoders=records))}


def fastest_precision() -> str:
    """bfloat16 on a CPU that multiplies in it, at twice float32's speed. Elsewhere it would gain little or lose."""
    return "bfloat16" if jax.default_backend() == "cpu" and cpu_has_bfloat16() else "float32"


def _open(source: str) -> _Checkpoint:
    exact = hub.resolved(source)
    config = Blob.open(hub.pretrained_file(exact, "config.json"))
    settings, pooling = read_settings(source, config), read_pooling(source, exact)  # before the weights are downloaded
    tokenizer = Blob.open(hub.pretrained_file(exact, "tokenizer.json"))
    weights = Blob.open(hub.pretrained_file(exact, "model.safetensors"))
    files = [config, _lower_casing(source, tokenizer) if pooling.lower_case else tokenizer, weights]
    if not hub.is_folder(source):
        name, _, revision = exact.partition("@")
        return _Checkpoint(source, name, revision, settings, pooling, *files)
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.data)
    # With no origin they are copied, not linked: the folder's owner may write over them.
    copies = [Blob(file.data) for file in files]
    name = Path(source).expanduser().resolve().name
    return _Checkpoint(source, name, digest.hexdigest()[:40], settings, pooling, *copies)


def _lower_casing(source: str, tokenizer: Blob) -> Blob:
    """A tokenizer.json that first puts the text in lower case."""
    try:
        found = tokenizer.json()
        steps = filter(None, [{"type": "Lowercase"}, found["normalizer"]])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The tokenizer.json of {source} cannot be read ({error!r}).") from error
    return Blob(json.dumps(found | {"normalizer": {"type": "Sequence", "normalizers": list(steps)}}).encode())


def _topic_checkpoint(source: str, by_default: bool, main: _Checkpoint) -> tuple[_Checkpoint | None, str]:
    """A second checkpoint for the topics, or None if they read the main one, and a sentence that says which."""
    own = "The topics come from the same encoder"
    if source == "auto" and main.settings.pieces != _MINILM_PIECES:
        return None, f"{own}."
    try:
        topics = _open(hub.MINILM if source == "auto" else source)
    except hub.HubError as error:
        if by_default or source != "auto":
            raise
        if not isinstance(error, hub.HubUnreachableError):
            raise hub.HubError(f"{error} Or set model.topic_encoder to {main.source}, to do without it.") from error
        _log.warning("%s The topics will do without it.", error)
        return None, _OWN_TOPICS
    if (topics.name, topics.revision, topics.pooling) == (main.name, main.revision, main.pooling):
        return None, f"{own}."
    if _vocabulary(topics) == _vocabulary(main):
        return topics, f"The topics come from {topics.name}."
    if source == "auto":
        return None, f"{own}."
    raise InputError(
        f"model.topic_encoder must cut text into the same pieces as {main.name}, and {topics.name} has another "
        "vocabulary, or treats capitals otherwise. Leave it at auto, or set model.pretrained to a model of the same "
        "family."
    )


def _vocabulary(checkpoint: _Checkpoint) -> object:
    """Its pieces, and those that it makes of a capital."""
    try:
        return checkpoint.tokenizer.json()["model"]["vocab"], _pieces(checkpoint, "The")
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
        raise InputError(f"The tokenizer.json of {checkpoint.name} cannot be read ({error!r}).") from error


def _pieces(checkpoint: _Checkpoint, text: str) -> list[int]:
    return tokenizer_of(checkpoint.tokenizer.text()).encode(text, add_special_tokens=False).ids


def _tapped(checkpoint: _Checkpoint, depth: int | None) -> list[int]:
    layers = checkpoint.settings.layers
    if depth is not None and not 1 <= depth <= layers:
        raise InputError(f"model.encoder_layers must be from 1 to {layers} for {checkpoint.name}, not {depth}.")
    usual = _TAPPED.get(checkpoint.name)
    if usual and depth in (None, usual[-1]):
        return list(usual)
    depth = depth or layers
    if checkpoint.pooling.first_token:  # nothing trained that token to sum up the sentence on the way
        return [depth]
    return sorted({round(depth * 2 / 3), depth})


def _record(checkpoint: _Checkpoint, folder: str, layers: list[int], by_clause: bool) -> EncoderRecord:
    """Of the pooling, holds only what departs from a plain mean, since the cache of sentences is named after it."""
    pooling = checkpoint.pooling
    by_name = next((text for pattern, text in _PREFIXES.items() if re.search(pattern, checkpoint.source)), "")
    prefix = pooling.prompt or by_name
    ids = _pieces(checkpoint, prefix.strip()) if prefix else []
    if pooling.prompt and _pieces(checkpoint, prefix + "the") != ids + _pieces(checkpoint, "the"):
        raise refusal(checkpoint.source, f"its prompt {prefix!r} changes the pieces of the word after it")
    record = EncoderRecord(
        name=checkpoint.name, revision=checkpoint.revision, folder=folder, layers=layers, prefix=prefix, prefix_ids=ids
    )
    record["by_clause"] = by_clause
    if pooling.first_token:
        record["first_token"] = True
    if pooling.normalised:
        record["normalised"] = True
    if pooling.longest and pooling.longest < checkpoint.settings.positions:
        record["positions"] = pooling.longest
    if prefix and not pooling.includes_prompt:
        if pooling.first_token:
            raise refusal(checkpoint.source, "it pools by the first token, which include_prompt leaves out")
        record["skipped"] = 1 + len(ids)
    return record


def _wording(record: EncoderRecord, checkpoint: _Checkpoint) -> str:
    depth, layers = record["layers"][-1], checkpoint.settings.layers
    notes = [f"{depth} of its {layers} layers"] * (depth < layers) + ["by its first token"] * ("first_token" in record)
    return record["name"] + (f" ({', '.join(notes)})" if notes else "")
