"""The sizes and switches of a baseline. docs/commands.md describes them, as the `model.*` config keys."""

import dataclasses

from hintjax.model.settings import TransformerSettings

SCHOLAR_WORDS = 5_000


@dataclasses.dataclass(frozen=True, kw_only=True)
class BaselineSettings:
    reader: type | None = None  # the module that reads a document; None for a transformer, and for Scholar
    mask: str
    vocabulary: int  # the rows of the table of vectors: words, or for BERT pieces
    vector_width: int
    classes: int
    topics: int
    lstm_units: int
    attention_units: int
    filters: int
    pooling: str  # "max", "mean" or "attention"
    mask_words: int
    word_dropout: float
    vector_dropout: float
    sentence_dropout: float
    dtype: str
    chunk_pieces: int | None = None
    transformer: TransformerSettings | None = None
