"""Which rows a run trained on and which it held out, and finding them again."""

import collections
import dataclasses
import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
from jaxtyping import UInt64

from hintjax.data import Corpus, ReadOptions, Row, read_corpus
from hintjax.data.limits import with_limits
from hintjax.errors import InputError
from hintjax.families.features import PARTS, fingerprints
from hintjax.families.trained import TrainedModel
from hintjax.files import Blob
from hintjax.workdir.manifest import read_manifest
from hintjax.workdir.sources import Named

SPLIT = "split.safetensors"

_log = logging.getLogger(__name__)
_ADVICE = "Restore the data, or name labelled rows with --data."


def split_file(corpus: Corpus) -> Blob:
    return Blob(safetensors.numpy.save({name: _keys(getattr(corpus, name)) for name in PARTS}))


def own_corpus(path: Path, model: TrainedModel, options: ReadOptions | None = None) -> Corpus:
    """The run's data, read again and split as it was. Refuses data in which a held-out row has changed.

    `options` are `model.columns` unless given.
    """
    config, before = model.config, read_manifest(path)["data"]
    if not config.data.source:
        raise InputError("This model was fitted in Python, so it has no test split. Name labelled rows with --data.")
    source = found_source(config.data.source, path) if before or SPLIT in model.files else config.data.source

    def read(**sizes: int | None) -> Corpus:
        try:
            return read_corpus(source, with_limits(options or model.columns, config), seed=config.seed, **sizes)
        except InputError as error:
            raise InputError(
                f"Cannot read the run's own data again; name labelled rows with --data. {error}"
            ) from error

    sizes = {"max_documents": config.data.max_documents, "max_test_documents": config.data.max_test_documents}
    corpus = read(**sizes)
    if SPLIT not in model.files:
        now = fingerprints(corpus)
        if before and any(before[name] != now[name] for name in ("dev", "test")):
            raise InputError(
                f"{source} has changed since training, so the held-out rows cannot be found. If it was read with "
                f"--sheet or --encoding, give that again. Otherwise: {_ADVICE}"
            )
        return corpus
    keys = safetensors.numpy.load(bytes(model.files[SPLIT].data))
    if all(np.array_equal(keys[name], _keys(getattr(corpus, name))) for name in PARTS):
        return corpus
    return _split_by(read() if any(sizes.values()) else corpus, keys, source)


def _split_by(corpus: Corpus, keys: dict[str, np.ndarray], source: str) -> Corpus:
    rows = [row for name in PARTS for row in getattr(corpus, name)]
    copies = collections.defaultdict(list)
    for key, row in zip(_keys(rows).tolist(), rows, strict=True):
        copies[key].append(row)
    parts: dict[str, list[Row]] = {}
    for name in ("test", "dev", "train", "unlabelled"):
        parts[name] = [copies[key].pop() for key in keys[name].tolist() if copies[key]]
    if lost := len(keys["test"]) - len(parts["test"]):
        raise InputError(
            f"{source} has changed since training: {lost} of the {len(keys['test'])} test rows have gone, or have "
            f"another text or label. {_ADVICE}"
        )
    _log.warning("%s has changed since training. Using only the rows that it had then, split as they were.", source)
    return dataclasses.replace(corpus, **parts)  # type: ignore[arg-type]


def _keys(rows: Sequence[Row]) -> UInt64[np.ndarray, " rows"]:
    """A hash of each row's text and label."""
    contents = (f"{len(row.text)} {row.text}{row.label}".encode(errors="surrogatepass") for row in rows)
    return np.frombuffer(b"".join(hashlib.blake2b(content, digest_size=8).digest() for content in contents), "<u8")


def found_source(source: str, workdir: Path) -> str:
    """If the workdir has moved without its data, looks for the path's end in the folders around it and around here."""
    named = Named.of(source)
    if named.path is None or named.path.exists():
        return source
    folders = [workdir.resolve(), *workdir.resolve().parents, Path.cwd(), *Path.cwd().parents]
    for start in range(1, len(named.path.parts)):
        for folder in folders:
            if (candidate := folder.joinpath(*named.path.parts[start:])).exists():
                return f"{named.kind}{candidate}"
    return source
