"""BERT's encoder (Devlin et al., 2019), over rows in which several sequences lie end to end."""

import math

import chex
import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from hintjax.model.batching.packing import Batch, PieceBatch
from hintjax.model.layers import dropout
from hintjax.model.segments import segment_mean
from hintjax.model.settings import TransformerSettings

_States = Float[Array, "piece_rows piece_length width"]
_Slots = Int[Array, "piece_rows piece_length"]
# A batch of single sentences fits in one chunk, and is not computed twice.
_CHUNK_PIECES = 4096


class _Layer(nn.Module):
    settings: TransformerSettings
    dtype: str

    @nn.compact
    def __call__(self, states: _States, visible: Bool[Array, "piece_rows 1 query key"], train: bool) -> _States:
        settings = self.settings

        def dense(name: str, inputs: Array, units: int = settings.width) -> Array:
            dtype = None if self.dtype == "float32" else self.dtype
            return nn.Dense(units, dtype=dtype, name=name)(inputs).astype(states.dtype)

        def add_and_norm(name: str, before: Array, change: Array) -> Array:
            return nn.LayerNorm(settings.epsilon, name=name)(before + dropout(change, settings.dropout, train))

        by_head = (*states.shape[:2], settings.heads, -1)
        query, key, value = (dense(name, states).reshape(by_head) for name in ("query", "key", "value"))
        # Each matrix product is over a flat list of slots, which is the form that XLA runs fastest on a CPU.
        flat = states.reshape(-1, settings.width)
        attended = nn.dot_product_attention(query, key, value, mask=visible).reshape(flat.shape)
        flat = add_and_norm("attention_norm", flat, dense("attended", attended))
        hidden = nn.gelu(dense("hidden", flat, settings.hidden_units), approximate=False)
        return add_and_norm("output_norm", flat, dense("output", hidden)).reshape(states.shape)


class Transformer(nn.Module):
    """Takes each slot's word-piece vector. A slot attends within its own sequence alone.

    Dropout is on the states only: BERT's dropout of attention weights would cost more than the attention does.

    Rows go through in turn, about `chunk_pieces` slots at a time. Where that makes several chunks, the backward pass
    computes each again and adds up their gradients, so only one chunk's activations are ever held.

    >>> from hintjax.model.batching.packing import PieceBatch
    >>> sizes = {"pieces": 50, "positions": 16, "width": 8, "layers": 1, "heads": 2, "hidden_units": 16}
    >>> module, zeros = Transformer(TransformerSettings(**sizes, epsilon=1e-12, dropout=0.1)), jnp.zeros((1, 4), int)
    >>> pieces = PieceBatch(zeros[0], zeros, jnp.arange(4)[None], zeros, zeros)
    >>> found, _ = jax.eval_shape(lambda: module.init_with_output(key, jnp.ones((1, 4, 8)), pieces))
    >>> found.shape
    (1, 4, 8)
    """

    settings: TransformerSettings
    dtype: str = "float32"
    chunk_pieces: int | None = None

    @nn.compact
    def __call__(self, vectors: _States, pieces: PieceBatch, train: bool = False) -> _States:
        chex.assert_shape([pieces.position, pieces.sentence], vectors.shape[:2])
        rows, length = vectors.shape[:2]
        inputs = vectors, jnp.asarray(pieces.position), jnp.asarray(pieces.sentence)
        chunks = math.ceil(rows / max((self.chunk_pieces or _CHUNK_PIECES) // length, 1))
        if chunks <= 1:
            return self._encode(*inputs, train)

        def cut(array: Array) -> Array:
            padding = [(0, -rows % chunks)] + [(0, 0)] * (array.ndim - 1)
            return jnp.pad(array, padding).reshape(chunks, -1, *array.shape[1:])

        def encode(module: Transformer, carry: None, chunk: tuple[Array, ...]) -> tuple[None, Array]:
            return None, module._encode(chunk[0], chunk[1], chunk[2], train)

        in_turn = nn.scan(
            nn.remat(encode, prevent_cse=False),
            variable_broadcast="params",
            split_rngs={"params": False, "noise": True},
        )
        _, states = in_turn(self, None, tuple(map(cut, inputs)))
        return states.reshape(-1, *vectors.shape[1:])[:rows]

    @nn.nowrap
    def _encode(self, vectors: _States, position: _Slots, sentence: _Slots, train: bool) -> _States:
        settings = self.settings
        positions = self.param("positions", nn.initializers.normal(0.02), (settings.positions, settings.width))
        first_segment = self.param("segment", nn.initializers.zeros, (settings.width,))
        states = vectors + jnp.asarray(positions)[position] + first_segment[None, None]
        states = dropout(nn.LayerNorm(settings.epsilon, name="input_norm")(states), settings.dropout, train)
        visible = sentence[:, None, :, None] == sentence[:, None, None, :]
        for layer in range(settings.layers):
            states = _Layer(settings, self.dtype, name=f"layer_{layer}")(states, visible, train)
        return states


def word_means(values: Float[Array, "piece_rows piece_length ..."], batch: Batch) -> Float[Array, "length rows ..."]:
    """Pools the pieces' values back into the user's words. Marks and punctuation belong to no word."""
    assert batch.pieces is not None
    means = segment_mean(values, batch.pieces.word, batch.slot_word.size)
    return means.reshape(*batch.slot_word.shape, *values.shape[2:])
