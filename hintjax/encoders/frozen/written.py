"""The vectors of short texts that no user wrote, such as the shipped clauses and the classes' names."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from hintjax.config import recipe
from hintjax.encoders.frozen.group import Encoders
from hintjax.text.ragged import owners
from hintjax.text.reader import TextReader
from hintjax.text.vectors import sums_by
from hintjax.text.vocabulary import Vocabulary
from hintjax.training.compute.process import user_cache

_shipped: dict[tuple[str, tuple[str, ...]], np.ndarray] = {}


def embed(encoders: Encoders, texts: Sequence[str], keep: bool = False) -> Float[np.ndarray, "texts width"]:
    """The mean of each text's sentences, which are not cut into clauses. With `keep`, they go in the user's cache."""
    reader = TextReader(recipe("pretrained"), encoders.tokenizer, encoders.positions)
    documents = Vocabulary(("", "")).encode_all(map(reader, texts))
    vectors = encoders.sentences(documents, user_cache() / "written" if keep else None)
    counts = documents.sentence_counts
    return sums_by(owners(counts), vectors, len(texts)) / np.maximum(counts, 1)[:, None].astype(np.float32)


def shipped_for_tone(encoders: Encoders, texts: Sequence[str]) -> Float[np.ndarray, "texts width"]:
    """The `tone_columns` of texts that come with the package."""
    return _embed_shipped(encoders.alone(0), texts)


def shipped_for_topics(encoders: Encoders, texts: Sequence[str]) -> Float[np.ndarray, "texts width"]:
    """The `topic_columns` of texts that come with the package."""
    alone = encoders.alone(-1)
    return _embed_shipped(alone, texts)[:, alone.topic_columns]


def _embed_shipped(encoders: Encoders, texts: Sequence[str]) -> Float[np.ndarray, "texts width"]:
    """Each is encoded once on a machine, and read once a process."""
    key = encoders.identity, tuple(texts)
    if key not in _shipped:
        _shipped[key] = embed(encoders, texts, keep=True)
    return _shipped[key]
