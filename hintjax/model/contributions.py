"""Splits each class score exactly among the words.

With the attention weights and edges held fixed, the head is piecewise linear in its inputs and biases together. A
score therefore equals gradient times value, summed over the biLSTM's states and the biases (Euler's theorem).
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from hintjax.batching.packing import Batch
from hintjax.model.graph import DocumentHead
from hintjax.model.hint import Output
from hintjax.model.settings import HintSettings


class Contributions(NamedTuple):
    """A document's words plus its `base`, the biases' share, give its scores. Nothing here is centred or calibrated."""

    words: Float[Array, "length rows classes"]
    base: Float[Array, "documents classes"]


def contributions(settings: HintSettings, head_params: Any, output: Output, batch: Batch) -> Contributions:
    """`head_params` is `params["head"]`, and `output` the model's for `batch` at inference."""
    context = output.context

    def scores(params: Any, states: Float[Array, "sentences states"]) -> Any:
        inputs = (states, output.topics.mixture, jnp.asarray(batch.sentence_document), len(batch.labels))
        return DocumentHead(settings).apply({"params": params}, *inputs, hold_attention=True)

    def only_biases(path: tuple, value: Array) -> Array:
        return value if path[-1].key == "bias" else jnp.zeros_like(value)

    biases = jax.tree.map_with_path(only_biases, head_params)
    _, base = jax.jvp(lambda params: scores(params, context.sentence_states), (head_params,), (biases,))

    # Documents do not meet, so one backward pass for each class serves the whole batch.
    _, pull_back = jax.vjp(lambda states: scores(head_params, states), context.sentence_states)
    sentence = jnp.minimum(batch.slot_sentence, len(batch.sentence_document) - 1)

    def share_out(one_class: Float[Array, " classes"]) -> Float[Array, "length rows"]:
        (slope,) = pull_back(jnp.broadcast_to(one_class, base.shape))
        return context.label_attention * jnp.sum(slope[sentence] * context.word_states, axis=-1)

    words = jax.lax.map(share_out, jnp.eye(settings.classes, dtype=base.dtype))
    return Contributions(jnp.moveaxis(words, 0, -1), base)


def sentence_scores(
    settings: HintSettings, head_params: Any, states: Float[Array, "sentences states"]
) -> Float[Array, "sentences classes"]:
    """The scores of each state as a document of one sentence (HINT §4)."""
    no_topics = jnp.zeros((1, settings.topics), states.dtype)

    def alone(state: Float[Array, " states"]) -> Any:
        return DocumentHead(settings).apply({"params": head_params}, state[None], no_topics, jnp.zeros(1, int), 1)

    return jax.vmap(alone)(states)[:, 0]
