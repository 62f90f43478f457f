"""HINT over the sentence vectors of a frozen encoder.

A document's scores are those of a linear head, which has a closed form, plus what the graph adds. The graph's last
layer starts at zero, so the model starts as that head.
"""

from typing import Any, NamedTuple

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from hintjax.model.autoencoder import Autoencoder
from hintjax.model.batching.sentences import SentenceBatch
from hintjax.model.context import Context
from hintjax.model.graph import GraphLayer, edge_weights
from hintjax.model.hint import Output
from hintjax.model.layers import dropout
from hintjax.model.segments import segment_sum
from hintjax.model.settings import HintSettings
from hintjax.model.topic_attention import TopicWords


class SentenceGraph(nn.Module):
    """Eq. 19 over a document's sentences, then their weighted mean. It has no bias, so its parts add up exactly."""

    settings: HintSettings

    @nn.compact
    def __call__(
        self,
        nodes: Float[Array, "sentences units"],
        mixture: Float[Array, "sentences topics"],
        weights: Float[Array, " sentences"],
        sentence_document: Int[Array, " sentences"],
        documents: int,
    ) -> Float[Array, "documents units"]:
        chex.assert_equal_shape_prefix([nodes, mixture, weights, sentence_document], 1)
        linked = sentence_document[:, None] == sentence_document[None, :]
        edges = edge_weights(mixture, linked, self.settings.edge_sharpness)
        for layer in range(self.settings.graph_layers):
            nodes = GraphLayer(name=f"graph_{layer}")(nodes, edges)
        return segment_sum(weights[:, None] * nodes, sentence_document, documents)


class FrozenHint(nn.Module):
    """Its constants "centre" and "spread" standardise the encoder's vectors.

    A sentence's topic vector comes whole from the encoder, so there is no attention over words: those fields of its
    `Output` are empty.
    """

    settings: HintSettings
    axis_name: str | None = None

    @nn.compact
    def __call__(self, batch: SentenceBatch, train: bool = False) -> Output:
        settings = self.settings
        states, attended, has_topic, weights, sentence_document, start = map(jnp.asarray, batch[:6])
        centre = self.variable("constants", "centre", jnp.zeros, settings.vector_width).value
        spread = self.variable("constants", "spread", jnp.ones, settings.vector_width).value
        states = dropout((states - centre[None]) / spread[None], settings.sentence_dropout, train)
        nodes = nn.Dense(settings.node_units, use_bias=False, name="nodes")(states)
        topics = Autoencoder(settings, name="autoencoder")(attended, has_topic, train)
        pooled = SentenceGraph(settings, name="graph")(nodes, topics.mixture, weights, sentence_document, len(start))
        scores = start + pooled @ self.param("classes", nn.initializers.zeros, (settings.node_units, settings.classes))

        no_words, certain = jnp.zeros((0, 0)), jnp.zeros_like(attended)
        context = Context(jnp.zeros((0, 0, settings.node_units)), no_words, nodes)
        return Output(
            scores,
            scores,
            context,
            TopicWords(no_words, attended, attended, certain, certain, has_topic),
            topics,
            False,
        )


class GraphParts(NamedTuple):
    """What the graph adds to the raw scores.

    Attributes:
        alone: To each sentence's, if it were a whole document.
        slopes: Times a sentence's node, or a word's share of that, its part of `scores` (Euler's theorem), once
            multiplied by `slope_basis`.
    """

    scores: Float[Array, "documents outputs"]
    mixture: Float[Array, "sentences topics"]
    alone: Float[Array, "sentences outputs"]
    slopes: Float[Array, "sentences units basis"]


def slope_basis(classes: Any) -> Any:
    """None where slopes are by output. With more outputs than units they are by unit, and this gives the outputs."""
    return classes if classes.shape[0] < classes.shape[1] else None


def graph_parts(settings: HintSettings, variables: Any, batch: SentenceBatch) -> GraphParts:
    output: Any = FrozenHint(settings).apply(variables, batch)
    nodes, mixture, classes = output.context.sentence_states, output.topics.mixture, variables["params"]["classes"]
    graph, params = SentenceGraph(settings), {"params": variables["params"].get("graph", {})}
    placed = jnp.asarray(batch.weights), jnp.asarray(batch.sentence_document), len(batch.labels)
    pooled: Any
    pooled, pull_back = jax.vjp(lambda nodes: graph.apply(params, nodes, mixture, *placed), nodes)
    directions = classes.T if slope_basis(classes) is None else jnp.eye(len(classes))
    slopes = jax.lax.map(lambda direction: pull_back(jnp.broadcast_to(direction, pooled.shape))[0], directions)
    alone: Any = graph.apply(params, nodes, mixture, jnp.ones(len(nodes)), jnp.arange(len(nodes)), len(nodes))
    return GraphParts(pooled @ classes, mixture, alone @ classes, jnp.moveaxis(slopes, 0, -1))
