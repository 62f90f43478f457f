"""HINT's Flax modules and losses, for use in your own loop. Nothing here reads a file or knows of training.

The examples in their docstrings take `jax`, `jax.numpy as jnp`, these names, and `key = jax.random.key(0)` as given.
"""

from hintjax.model.autoencoder import Autoencoder
from hintjax.model.batching.packing import Batch
from hintjax.model.context import ContextEncoder
from hintjax.model.graph import DocumentHead, GraphLayer
from hintjax.model.hint import Hint, Output
from hintjax.model.holding import held
from hintjax.model.inputs import make_batch
from hintjax.model.losses import loss_term, sentence_mean, total_loss
from hintjax.model.lstm import BiLSTM
from hintjax.model.regularisers import combined, discrepancy, orthogonality, uniqueness
from hintjax.model.settings import HintSettings, TransformerSettings
from hintjax.model.topic_attention import TopicAttention
from hintjax.model.transformer import Transformer

__all__ = [
    "Autoencoder",
    "Batch",
    "BiLSTM",
    "ContextEncoder",
    "DocumentHead",
    "GraphLayer",
    "Hint",
    "HintSettings",
    "Output",
    "TopicAttention",
    "Transformer",
    "TransformerSettings",
    "combined",
    "discrepancy",
    "held",
    "loss_term",
    "make_batch",
    "orthogonality",
    "sentence_mean",
    "total_loss",
    "uniqueness",
]
