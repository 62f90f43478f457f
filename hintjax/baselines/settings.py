"""The sizes and switches of a baseline. docs/commands.md describes them, as the `model.*` config keys."""

import dataclasses

from hintjax.model.settings import TransformerSettings

SCHOLAR_WORDS = 5_000


@dataclasses.dataclass(frozen=True, kw_only=True)
class BaselineSettings:
    name: str
    mask: str
    vocabulary: int  # the rows of the table of vectors: words, or for BERT pieces
    vector_width: int
    classes: int
    topics: int
    lstm_units: int
    attention_units: int
    filters: int
    pooling: str
    mask_words: int
    word_dropout: float
    vector_dropout: float
    sentence_dropout: float
    dtype: str
    transformer: TransformerSettings | None = None

    @property
    def terms(self) -> tuple[str, ...]:
        """The loss terms that the model adds to the cross-entropy."""
        if self.name == "scholar":
            return ("reconstruction", "kl")
        return ("mask",) if self.mask in ("vmask", "iba") else ()
