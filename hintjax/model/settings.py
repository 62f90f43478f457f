"""The sizes and switches of one HINT model. docs/commands.md describes them, as the `model.*` config keys."""

import dataclasses


@dataclasses.dataclass(frozen=True, kw_only=True)
class TransformerSettings:
    """A BERT checkpoint's architecture. `pieces` is the size of its vocabulary.

    >>> sizes = {"pieces": 30_522, "positions": 512, "width": 384, "layers": 6, "heads": 12, "hidden_units": 1536}
    >>> minilm = TransformerSettings(**sizes, epsilon=1e-12, dropout=0.1)
    >>> HintSettings(vocabulary=30_000, classes=2, vector_width=384, transformer=minilm).transformer.layers
    6
    """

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
    """The defaults are the `lstm` recipe's, but with no word vectors of the topic module's own.

    >>> HintSettings(vocabulary=30_000, classes=2, graph_layers=0).topics
    50
    """

    vocabulary: int
    classes: int
    vector_width: int = 300
    topic_width: int | None = None  # None: the topic module reads the encoder's vectors
    topics: int = 50
    lstm_units: int = 150
    attention_units: int = 200
    node_units: int = 50
    graph_layers: int = 1
    edge_sharpness: float = 5.0
    topic_sharpness: float = 25.0
    topic_form: str = "cosine"
    topic_attention: str = "sampled"
    head: str = "attention"
    dropout: float = 0.0
    word_dropout: float = 0.15
    vector_dropout: float = 0.3
    sentence_dropout: float = 0.2
    topic_noise: float = 1.0
    topic_vector_dropout: float = 0.0
    chunk_pieces: int | None = None
    dtype: str = "float32"
    transformer: TransformerSettings | None = None  # in place of the biLSTM
