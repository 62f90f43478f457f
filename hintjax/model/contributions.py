"""Splits each class score exactly among the words.

With the attention weights and edges held fixed, the head is piecewise linear in its inputs and biases together. A
score therefore equals gradient times value, summed over the biLSTM's states and the biases (Euler's theorem).
"""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from hintjax.model.batching.packing import Batch
from hintjax.model.graph import DocumentHead
from hintjax.model.hint import Output
from hintjax.model.settings import HintSettings


class Contributions(NamedTuple):
    """A document's words, or its sentences, and its `base`, the biases' share, add up to its raw scores."""

    words: Float[Array, "length rows classes"]
    sentences: Float[Array, "sentences classes"]
    base: Float[Array, "documents classes"]


def contributions(settings: HintSettings, head_params: Any, output: Output, batch: Batch) -> Contributions:
    """`head_params` is `params["head"]`, and `output` the model's for `batch` at inference."""
    context = output.context

    def scores(params: Any, states: Float[Array, "sentences states"]) -> Any:
        inputs = (states, output.topics.mixture, jnp.asarray(batch.sentence_document), len(batch.labels))
        head = DocumentHead(dataclasses.replace(settings, classes=len(params["classes"]["bias"])))
        return head.apply({"params": params}, *inputs, hold_attention=True)

    def only_biases(path: tuple, value: Array) -> Array:
        return value if path[-1].key == "bias" else jnp.zeros_like(value)

    biases = jax.tree.map_with_path(only_biases, head_params)
    _, base = jax.jvp(lambda params: scores(params, context.sentence_states), (head_params,), (biases,))

    # Documents do not meet, so one backward pass serves the whole batch. There is one for each class, or, if those are
    # more, for each input of the last layer.
    kernel, passed = head_params["classes"]["kernel"], head_params
    by_input = kernel.shape[0] < kernel.shape[1]
    if by_input:
        passed = {**head_params, "classes": {"kernel": jnp.eye(len(kernel)), "bias": jnp.zeros(len(kernel))}}
    found, pull_back = jax.vjp(lambda states: scores(passed, states), context.sentence_states)
    sentence = jnp.minimum(batch.slot_sentence, len(batch.sentence_document) - 1)

    def share_out(
        one_output: Float[Array, " outputs"],
    ) -> tuple[Float[Array, "length rows"], Float[Array, " sentences"]]:
        (slope,) = pull_back(jnp.broadcast_to(one_output, found.shape))
        by_word = context.label_attention * jnp.sum(slope[sentence] * context.word_states, axis=-1)
        return by_word, jnp.sum(slope * context.sentence_states, axis=-1)

    shares = jax.lax.map(share_out, jnp.eye(found.shape[1], dtype=base.dtype))
    words, sentences = (jnp.moveaxis(part, 0, -1) for part in shares)
    return (
        Contributions(words @ kernel, sentences @ kernel, base) if by_input else Contributions(words, sentences, base)
    )


def sentence_scores(
    settings: HintSettings, head_params: Any, states: Float[Array, "sentences states"]
) -> Float[Array, "sentences classes"]:
    """The scores of each state as a document of one sentence (HINT §4)."""
    no_topics = jnp.zeros((1, settings.topics), states.dtype)

    def alone(state: Float[Array, " states"]) -> Any:
        return DocumentHead(settings).apply({"params": head_params}, state[None], no_topics, jnp.zeros(1, int), 1)

    return jax.vmap(alone)(states)[:, 0]
