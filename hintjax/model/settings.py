"""The sizes and switches of one HINT model. docs/commands.md describes them, as the `model.*` config keys."""

import dataclasses


@dataclasses.dataclass(frozen=True, kw_only=True)
class TransformerSettings:
    """A BERT checkpoint's architecture. `pieces` is the size of its vocabulary."""

    pieces: int
    positions: int
    width: int
    layers: int
    heads: int
    hidden_units: int
    epsilon: float
    dropout: float


@dataclasses.dataclass(frozen=True, kw_only=True)
class HintSettings:
    vocabulary: int
    vector_width: int
    topic_width: int | None  # None: the topic module reads the encoder's vectors
    classes: int
    topics: int
    lstm_units: int
    attention_units: int
    node_units: int
    graph_layers: int
    edge_sharpness: float
    topic_sharpness: float
    topic_form: str
    topic_attention: str
    head: str
    dropout: float
    word_dropout: float
    vector_dropout: float
    sentence_dropout: float
    topic_noise: float
    dtype: str
    transformer: TransformerSettings | None = None  # in place of the biLSTM
